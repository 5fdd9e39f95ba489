"""A document as a PDF, in steps so short that the window stays alive between them.

Everything is measured in pixels of 1/96 inch, so the screen's resolution has no say in the page.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPicture,
    QTextDocument,
    QTextOption,
)

from foldwise_core.api.exporting import Document
from foldwise_core.figure import Figure
from foldwise_gui.charts.painting import plain_font
from foldwise_gui.export.picture import LOW_PLOT, Picture

_DOTS_AN_INCH = 96
_LEFT, _TOP, _WIDTH, _HEIGHT = 57, 52, 680, 1010  # of the text, on an A4 page of 794 by 1123
_TEXT_PIXELS = 12
_TALLEST_CHART = 860
_BRIEF_CHART = (190, 300)  # the least and the most height of a chart on a page of its own


@dataclass(frozen=True, eq=False)
class _Chart:
    drawing: QPicture
    size: QSize

    @property
    def scale(self) -> float:
        return min(_WIDTH / self.size.width(), _TALLEST_CHART / self.size.height())


_Item = QTextDocument | _Chart


def pdf_steps(document: Document) -> Generator[bytes | None]:
    """None after each step, and at last the file. Run it, and close it, on the GUI thread."""
    yield (yield from _write(document))


def _write(document: Document) -> Generator[None, None, bytes]:
    groups = yield from _lay_out(document)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(document.title)
    writer.setCreator("Foldwise")
    with QPainter(writer) as painter:
        painter.translate(_LEFT, _TOP)
        if document.one_page:
            yield from _paint_one_page(painter, [item for group in groups for item in group])
        else:
            yield from _paint_pages(painter, writer, groups)
    return bytes(buffer.data().data())


def _lay_out(document: Document) -> Generator[None, None, list[list[_Item]]]:
    items = [item for group in document.groups for item in group]
    made: dict[str | Figure, _Item] = {}
    for html in (item for item in items if isinstance(item, str)):
        made[html] = _text(html, document.style)
        yield
    figures = [item for item in items if isinstance(item, Figure)]
    height = None
    if document.one_page:
        spare = _HEIGHT - sum(_height(made[item]) for item in items if isinstance(item, str))
        height = int(min(max(spare / max(len(figures), 1), _BRIEF_CHART[0]), _BRIEF_CHART[1]))
    for figure in figures:
        made[figure] = _chart(figure, height)
        yield
    return [[made[item] for item in group] for group in document.groups]


def _chart(figure: Figure, height: int | None) -> _Chart:
    with Picture(figure) as picture:
        size = picture.natural_size()
        if height is not None:
            size = picture.low_size(height)
        elif picture.is_plot:
            size = LOW_PLOT
        return _Chart(picture.drawing(size), size)


def _font(pixels: int) -> QFont:
    font = plain_font(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _text(html: str, style: str) -> QTextDocument:
    text = QTextDocument()
    text.setDefaultFont(_font(_TEXT_PIXELS))
    text.setDefaultStyleSheet(style)
    text.setDocumentMargin(3)
    option = text.defaultTextOption()
    option.setWrapMode(QTextOption.WrapMode.WordWrap)  # or a tight table splits its headings
    option.setUseDesignMetrics(True)
    text.setDefaultTextOption(option)
    text.setHtml(html)
    text.setTextWidth(_WIDTH)
    if text.size().width() > _WIDTH + 1:  # one word is wider than its room
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        text.setDefaultTextOption(option)
    return text


def _height(item: _Item) -> float:
    if isinstance(item, _Chart):
        return item.size.height() * item.scale
    return item.size().height()


def _paint(painter: QPainter, item: _Item, top: float, part: QRectF | None = None) -> None:
    painter.save()
    painter.translate(0, top)
    if isinstance(item, _Chart):
        # Qt scales a picture from the screen's resolution to the page's, and that is undone here.
        scale = item.scale * item.drawing.logicalDpiX() / _DOTS_AN_INCH
        painter.scale(scale, scale)
        painter.drawPicture(0, 0, item.drawing)
    else:
        item.drawContents(painter, part or QRectF())
    painter.restore()


def _paint_one_page(painter: QPainter, items: list[_Item]) -> Iterator[None]:
    shrink = min(1.0, _HEIGHT / sum(map(_height, items)))
    painter.scale(shrink, shrink)
    top = 0.0
    for item in items:
        _paint(painter, item, top)
        top += _height(item)
        yield


def _paint_pages(
    painter: QPainter, writer: QPdfWriter, groups: list[list[_Item]]
) -> Iterator[None]:
    top, page = 0.0, 1

    def number_page() -> None:
        painter.setFont(_font(10))
        painter.setPen(QColor("#5a6575"))
        painter.drawText(
            QRectF(0, _HEIGHT + 12, _WIDTH, 20), Qt.AlignmentFlag.AlignRight, str(page)
        )

    def turn_page() -> None:
        nonlocal top, page
        number_page()
        writer.newPage()
        top, page = 0.0, page + 1

    for group in groups:
        if top and top + sum(map(_height, group)) > _HEIGHT:
            turn_page()
        for item in group:
            if isinstance(item, QTextDocument) and top + _height(item) > _HEIGHT:
                room = math.floor(_HEIGHT - top)
                item.setPageSize(QSizeF(_WIDTH, room))
                for index in range(item.pageCount()):
                    _paint(painter, item, top - index * room, QRectF(0, index * room, _WIDTH, room))
                    if index + 1 < item.pageCount():
                        turn_page()
                        yield
                top = _HEIGHT
            else:
                _paint(painter, item, top)
                top += _height(item)
            yield
        top += 8
    number_page()
