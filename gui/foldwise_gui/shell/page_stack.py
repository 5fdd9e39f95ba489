"""The row of pages, and the one in view."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from foldwise_gui.shell.page import Page
from foldwise_gui.shell.pages import ROWS
from foldwise_gui.widgets.basic import set_accessible_name


class PageStack(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pages: dict[str, Page] = {}
        self.tabs = set_accessible_name(QTabBar(expanding=False), "Pages")
        self.tabs.setObjectName("pages")
        self._stack = QStackedWidget()
        self.more = QToolButton()
        self.more.setText("Panels ▾")
        self.more.setToolTip("Open or close this page's panels")
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(QMenu(self.more))
        head = QHBoxLayout()
        head.addWidget(self.tabs, 1)
        head.addWidget(self.more)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addLayout(head)
        column.addWidget(self._stack, 1)

    def build(self, pages: Iterable[Page]) -> Iterator[None]:
        """In short steps, between which the window goes on answering."""
        for page in pages:
            self.pages[page.spec.key] = page
            self.tabs.addTab(page.spec.title)
            self._stack.addWidget(page)
            yield from page.build()
            yield
        self.tabs.currentChanged.connect(self._turn_to)
        self._turn_to(0)

    @property
    def current(self) -> Page:
        return list(self.pages.values())[self._stack.currentIndex()]

    def has_page(self, key: str) -> bool:
        return self.tabs.isTabVisible(list(self.pages).index(key))

    def refresh(self, things_to_check: int) -> None:
        """A page with nothing to show is absent."""
        wanted = self.tabs.currentIndex()
        for index, page in enumerate(self.pages.values()):
            if self.tabs.isTabVisible(index) != (present := page.refresh()):
                self.tabs.setTabVisible(index, present)
            count = f" ({things_to_check})" if page.spec.key == "trust" and things_to_check else ""
            self.tabs.setTabText(index, page.spec.title + count)
        self.tabs.setCurrentIndex(
            wanted if self.tabs.isTabVisible(wanted) else list(self.pages).index("data")
        )

    def show_page(self, key: str) -> None:
        if self.has_page(key):
            self.tabs.setCurrentIndex(list(self.pages).index(key))

    def page_of(self, key: str) -> Page:
        """The page in view if it has that dock, else the first that does."""
        return next(
            page for page in (self.current, *self.pages.values()) if key in page.docks.by_key
        )

    def bring_up(self, key: str) -> None:
        page = self.page_of(key)
        self.show_page(page.spec.key)
        page.docks.bring_up(key)

    def _turn_to(self, index: int) -> None:
        self._stack.setCurrentIndex(max(index, 0))
        menu = self.more.menu()
        menu.clear()
        menu.addActions(
            [dock.listed for key, dock in self.current.docks.by_key.items() if key != ROWS]
        )
        self.current.compute_if_due()
