"""A document as a PDF. Any thread may call it.

Everything is measured in pixels of 1/96 inch, so the screen's resolution has no say in the page.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QGuiApplication,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPicture,
    QTextDocument,
    QTextOption,
)

from foldwise_core.api.exporting import Document
from foldwise_core.figure import Figure

_DOTS_AN_INCH = 96
_LEFT, _TOP, _WIDTH, _HEIGHT = 57, 52, 680, 1010  # of the text, on an A4 page of 794 by 1123
_TEXT_PIXELS = 12
_TALLEST_CHART = 860
_ROW_CHART = (110, 28)  # the height of a brief's chart of named rows, and of each row
_BRIEF_CHART = (190, 300)  # the least and the most height of a chart on a page of its own

# Given a chart and any height that it must have: its drawing, and the size that it was drawn at.
DrawChart = Callable[[Figure, int | None], tuple[QPicture, QSize]]


@dataclass(frozen=True, eq=False)
class _Chart:
    drawing: QPicture
    size: QSize

    @property
    def scale(self) -> float:
        return min(_WIDTH / self.size.width(), _TALLEST_CHART / self.size.height())


_Item = QTextDocument | _Chart


def pdf_bytes(document: Document, draw: DrawChart) -> bytes:
    QEventLoop()  # gives a plain thread the dispatcher that Qt's layout timers need
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(document.title)
    writer.setCreator("Foldwise")
    groups = _lay_out(document, draw)
    with QPainter(writer) as painter:
        painter.translate(_LEFT, _TOP)
        if document.one_page:
            _paint_one_page(painter, [item for group in groups for item in group])
        else:
            _paint_pages(painter, writer, groups)
    return bytes(buffer.data().data())


def _lay_out(document: Document, draw: DrawChart) -> list[list[_Item]]:
    items = [item for group in document.groups for item in group]
    texts = {item: _text(item, document.style) for item in items if isinstance(item, str)}
    height = None
    if document.one_page:
        spare = _HEIGHT - sum(_height(texts[item]) for item in items if isinstance(item, str))
        charts = sum(isinstance(item, Figure) for item in items)
        height = int(min(max(spare / max(charts, 1), _BRIEF_CHART[0]), _BRIEF_CHART[1]))

    def chart(figure: Figure) -> _Chart:
        needed = _ROW_CHART[0] + _ROW_CHART[1] * len(figure.table)
        return _Chart(*draw(figure, needed if height and figure.shape == "ranges" else height))

    return [
        [texts[item] if isinstance(item, str) else chart(item) for item in group]
        for group in document.groups
    ]


def _font(pixels: int) -> QFont:
    font = QFont(QGuiApplication.font())
    font.setPixelSize(pixels)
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


def _paint_one_page(painter: QPainter, items: list[_Item]) -> None:
    shrink = min(1.0, _HEIGHT / sum(map(_height, items)))
    painter.scale(shrink, shrink)
    top = 0.0
    for item in items:
        _paint(painter, item, top)
        top += _height(item)


def _paint_pages(painter: QPainter, writer: QPdfWriter, groups: list[list[_Item]]) -> None:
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
                top = _HEIGHT
            else:
                _paint(painter, item, top)
                top += _height(item)
        top += 8
    number_page()
