"""The guide and the glossary, shown from the same Markdown as the manual."""

from __future__ import annotations

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from foldwise_gui.widgets.basic import fit_screen, set_accessible_name

PAGES = (
    *("first-run.md", "predict.md", "forecast.md", "groups.md", "existing-predictions.md"),
    "raters.md",
    *("compare.md", "trust.md", "why.md", "decide.md", "where-it-fails.md", "keep-and-share.md"),
    *("recheck.md", "several-files.md", "text.md", "probabilities.md", "weights-and-time.md"),
    *("glossary.md", "files.md", "checks.md", "models.md", "methods.md", "exports.md"),
    *("command-line.md", "cluster.md"),
)
_PICTURE_WIDTH = 680


def manual_folder() -> Path:
    """An install carries a copy of docs/; a clone has the folder itself."""
    resources = Path(str(files("foldwise_resources")))
    return resources / "docs" if (resources / "docs").is_dir() else resources.parents[1] / "docs"


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(str(manual_folder() / "images" / QUrl(name).fileName()))
        ratio = self.devicePixelRatio()
        width = round(min(image.width(), _PICTURE_WIDTH) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Help(QDialog):
    def __init__(self, parent: QWidget, page: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Foldwise help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.contents = set_accessible_name(QListWidget(), "Pages")
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(230)
        for name in PAGES:
            title = (manual_folder() / name).read_text(encoding="utf-8").partition("\n")[0]
            self.contents.addItem(title.lstrip("# "))
        self.page = set_accessible_name(_Page(), "Help page")
        self.page.setOpenExternalLinks(True)
        self.page.document().setDocumentMargin(16)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.page.sourceChanged.connect(self._followed)
        self.contents.setCurrentRow(PAGES.index(page))
        layout = QHBoxLayout(self)
        layout.addWidget(self.contents)
        layout.addWidget(self.page, 1)
        self.resize(1000, 640)
        fit_screen(self)

    def _turn_to(self, place: int) -> None:
        self.page.setSource(QUrl.fromLocalFile(manual_folder() / PAGES[place]))

    def _followed(self, link: QUrl) -> None:
        """Qt's Markdown gives headings no anchors, so a link's section is found by its words."""
        with QSignalBlocker(self.contents):
            name = link.fileName() or self.page.source().fileName()
            self.contents.setCurrentRow(PAGES.index(name) if name in PAGES else -1)
        document = self.page.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == link.fragment():
                top = document.documentLayout().blockBoundingRect(block).top()
                document.pageCount()  # finishes the layout, so that the scroll bar reaches that far
                self.page.verticalScrollBar().setValue(round(top))
                return
