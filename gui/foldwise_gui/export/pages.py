"""Rich text as a PDF. Any thread may call it: the slow calls here let other threads run."""

from __future__ import annotations

from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QByteArray, QEventLoop, QMarginsF, QSizeF, QUrl
from PySide6.QtGui import (
    QGuiApplication,
    QImageReader,
    QPageSize,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
)

_MARGIN_INCHES = 2 / 2.54  # what Qt leaves around a document whose pages it numbers
_PICTURE = "\ufffc"


def pdf_bytes(html: str, images: dict[str, bytes]) -> bytes:
    QEventLoop()  # gives a plain thread the dispatcher that Qt's layout timers need
    document = QTextDocument()
    font = QGuiApplication.font()
    font.setPointSizeF(9)
    document.setDefaultFont(font)
    wrapping = document.defaultTextOption()
    wrapping.setWrapMode(QTextOption.WrapMode.WordWrap)  # or a tight table splits its headings
    document.setDefaultTextOption(wrapping)
    for name, content in images.items():
        source = QBuffer()
        source.setData(QByteArray(content))
        image = QImageReader(source, b"png").read()
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    document.setHtml(html)

    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(1, 1, 1, 1))
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    writer.setCreator("Foldwise")
    _keep_together(document, writer)
    document.print_(writer)
    return bytes(buffer.data().data())


def _keep_together(document: QTextDocument, writer: QPdfWriter) -> None:
    """Start a new page where one would end under a heading, or between a picture and its caption.

    Qt has no style for that, so the pages are tried out as `print_` will make them.
    """
    layout = document.documentLayout()
    layout.setPaintDevice(writer)
    frame = document.rootFrame().frameFormat()
    frame.setMargin(int(_MARGIN_INCHES * QGuiApplication.primaryScreen().logicalDotsPerInch()))
    document.rootFrame().setFrameFormat(frame)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    for first, last in list(_groups(document, writer.height())):
        top, bottom = (
            layout.blockBoundingRect(first).bottom(),
            layout.blockBoundingRect(last).bottom(),
        )
        if top // writer.height() != bottom // writer.height():
            style = first.blockFormat()
            style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(first).setBlockFormat(style)
    document.setPageSize(QSizeF(-1, -1))


def _groups(document: QTextDocument, page: float) -> Iterator[tuple[QTextBlock, QTextBlock]]:
    """The first and last block of each run that belongs on one page."""
    block = document.begin()
    while block.isValid():
        first = block
        while block.next().isValid() and (
            block.blockFormat().headingLevel() or _PICTURE in block.text()
        ):
            block = block.next()
        if block != first:
            # A table's heading takes a short table with it, or the first rows of a long one.
            after = block if QTextCursor(block).currentTable() else block.next()
            while after.isValid() and not after.text():
                after = after.next()
            if after.isValid() and (table := QTextCursor(after).currentTable()):
                short = document.documentLayout().frameBoundingRect(table).height() < 0.7 * page
                row = table.rows() - 1 if short else min(3, table.rows() - 1)
                block = table.cellAt(row, 0).lastCursorPosition().block()
            yield first, block
        block = block.next()
