"""The row of pages, and the one in view."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from PySide6.QtCore import QSignalBlocker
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
from foldwise_gui.shell.pages import DATA_PAGE, ROWS, PageSpec
from foldwise_gui.widgets.basic import set_accessible_name


class PageStack(QWidget):
    """`pages` are those of the job on display. `head` stands over the first of them."""

    def __init__(self, make_page: Callable[[PageSpec], Page], head: QWidget) -> None:
        super().__init__()
        self._make_page, self._head = make_page, head
        self.built: dict[str, Page] = {}
        self.pages: dict[str, Page] = {}
        self.tabs = set_accessible_name(QTabBar(expanding=False), "Pages")
        self.tabs.setObjectName("pages")
        self.tabs.currentChanged.connect(self._turn_to)
        self._stack = QStackedWidget()
        self.more = QToolButton()
        self.more.setText("Panels ▾")
        self.more.setToolTip("Open or close this page's panels")
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(QMenu(self.more))
        top = QHBoxLayout()
        top.addWidget(self.tabs, 1)
        top.addWidget(self.more)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(head)
        column.addWidget(self._stack, 1)

    def build(self, specs: Iterable[PageSpec]) -> Iterator[None]:
        """Make any that are lacking, in short steps between which the window can answer."""
        for spec in (spec for spec in specs if spec.key not in self.built):
            page = self.built[spec.key] = self._make_page(spec)
            self._stack.addWidget(page)
            yield from page.build()
            yield

    @property
    def current(self) -> Page:
        return list(self.pages.values())[self.tabs.currentIndex()]

    def has_page(self, key: str) -> bool:
        return key in self.pages and self.tabs.isTabVisible(list(self.pages).index(key))

    def refresh(self, specs: Sequence[PageSpec], things_to_check: int) -> None:
        """Show these pages, which have been built. One with nothing to show is absent."""
        wanted = self.current.spec if self.pages else DATA_PAGE
        if list(self.pages) != [spec.key for spec in specs]:
            wanted = specs[0] if wanted.is_first else wanted
            self._list(specs)
        with QSignalBlocker(self.tabs):
            for index, page in enumerate(self.pages.values()):
                if self.tabs.isTabVisible(index) != (present := page.refresh()):
                    self.tabs.setTabVisible(index, present)
                counted = things_to_check and "checks" in page.spec.keys
                count = f" ({things_to_check})" if counted else ""
                self.tabs.setTabText(index, page.spec.title + count)
            key = wanted.key if self.has_page(wanted.key) else DATA_PAGE.key
            self.tabs.setCurrentIndex(list(self.pages).index(key))
        self._turn_to()

    def show_page(self, key: str) -> None:
        if self.has_page(key):
            self.tabs.setCurrentIndex(list(self.pages).index(key))

    def show_first(self) -> None:
        self.show_page(next(iter(self.pages)))

    def page_of(self, key: str) -> Page:
        """The page in view if it has that dock, else the first that does."""
        pages = (self.current, *self.pages.values(), *self.built.values())
        return next(page for page in pages if key in page.docks.by_key)

    def bring_up(self, key: str) -> None:
        page = self.page_of(key)
        self.show_page(page.spec.key)
        page.docks.bring_up(key)

    def _list(self, specs: Sequence[PageSpec]) -> None:
        for page in self.pages.values():
            if page.spec not in specs:
                page.docks.offer(())  # or a floating one would stay
        self.pages = {spec.key: self.built[spec.key] for spec in specs}
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for spec in specs:
                self.tabs.addTab(spec.title)

    def _turn_to(self) -> None:
        page, menu = self.current, self.more.menu()
        listed = [dock.listed for key, dock in page.docks.by_key.items() if key != ROWS]
        if menu.actions() != listed:
            menu.clear()
            menu.addActions(listed)
        self._head.setVisible(page.spec.is_first)
        self._stack.setCurrentWidget(page)
        page.compute_if_due()
