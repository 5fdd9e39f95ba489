"""The brief as a Word document: real text in Word's own styles, tables and a picture."""

from __future__ import annotations

import io
import re
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from foldwise_core.answer import LEVEL_WORDS, Answer
from foldwise_core.export.brief import Brief
from foldwise_core.export.renderer import Renderer
from foldwise_core.figure import Figure

_A4, _MARGIN, _TALLEST_CHART = (Mm(210), Mm(297)), Mm(17), Mm(72)
_WIDTH = _A4[0] - 2 * _MARGIN
_INK, _MUTED, _BLUE = "1C2430", "5A6575", "1769B5"
_WARNINGS = {"caution": "8F5700", "bad": "B3261E"}
# Size, bold, colour, and the space before and after, in points. The last three are our own.
_STYLES = {
    "Normal": (10, False, _INK, 0, 3),
    "Title": (18, True, _INK, 0, 0),
    "Subtitle": (10, False, _MUTED, 0, 6),
    "Heading 1": (11, True, _BLUE, 7, 2),
    "Caption": (9, False, _MUTED, 0, 2),
    "Headline": (13, True, _INK, 5, 2),
    "Key figure": (18, True, _INK, 0, 0),
    "Key label": (9, False, _MUTED, 2, 2),
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def make_word_document(brief: Brief, renderer: Renderer) -> bytes:
    document = _blank(brief.title)
    _paragraph(document, brief.title, "Title")
    _paragraph(document, brief.subtitle, "Subtitle")
    for line in filter(str.strip, brief.note.splitlines()):
        _paragraph(document, line)
    _opening(document, brief)
    for section in brief.sections:
        if section.heading:
            _paragraph(document, section.heading, "Heading 1")
        for answer in section.answers:
            line = _with_warning(document.add_paragraph(), answer)
            _run(line, f"{answer.headline}.").bold = True
            _run(line, f" {answer.text}")
        if section.sentences:
            _paragraph(document, " ".join(section.sentences))
        if section.chart:
            _picture(document, section.chart, renderer)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _blank(title: str) -> Any:
    document: Any = docx.Document()
    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = _A4
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    about.title, about.author, about.comments = _NOT_IN_XML.sub("", title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    for name, (size, bold, colour, before, after) in _STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        for own in style.element.xpath("w:rPr | w:pPr/w:pBdr"):  # the template's fonts and rules
            own.getparent().remove(own)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = "Calibri", Pt(size), bold
        font.color.rgb = RGBColor.from_string(colour)
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    return document


def _opening(document: Any, brief: Brief) -> None:
    """One table: the lead in a shaded cell, and under it a column for each key figure."""
    lead, figures = brief.lead, brief.key_figures
    table = document.add_table(rows=2 if figures else 1, cols=len(figures) or 1)
    box = table.cell(0, 0).merge(table.rows[0].cells[-1])
    fill = "FDECEA" if lead.level == "bad" else "EDF4FB"
    shading = parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="{fill}"/>')
    box._tc.get_or_add_tcPr().append(shading)
    box.paragraphs[0].style = "Headline"
    _run(_with_warning(box.paragraphs[0], lead), lead.headline)
    _paragraph(box, lead.text).paragraph_format.space_after = Pt(6)
    for cell, figure in zip(table.rows[-1].cells, figures, strict=False):
        cell.paragraphs[0].style = "Key label"
        cell.paragraphs[0].paragraph_format.space_before = Pt(6)
        _run(cell.paragraphs[0], figure.label)
        _paragraph(cell, figure.value, "Key figure")
        _paragraph(cell, figure.remark, "Key label").paragraph_format.space_after = Pt(6)


def _picture(document: Any, figure: Figure, renderer: Renderer) -> None:
    picture = document.add_picture(io.BytesIO(renderer.png(figure, low=True)), width=_WIDTH)
    if picture.height > _TALLEST_CHART:
        picture.width, picture.height = _WIDTH * _TALLEST_CHART // picture.height, _TALLEST_CHART
    picture._inline.docPr.set("descr", _NOT_IN_XML.sub("", figure.title))
    if figure.caption:
        _paragraph(document, figure.caption, "Caption")


def _with_warning(paragraph: Any, answer: Answer) -> Any:
    if answer.level in _WARNINGS:
        font = _run(paragraph, f"{LEVEL_WORDS[answer.level]}: ").font
        font.bold, font.color.rgb = True, RGBColor.from_string(_WARNINGS[answer.level])
    return paragraph


def _paragraph(parent: Any, text: str, style: str = "Normal") -> Any:
    return parent.add_paragraph(_NOT_IN_XML.sub("", text), style)


def _run(paragraph: Any, text: str) -> Any:
    return paragraph.add_run(_NOT_IN_XML.sub("", text))
