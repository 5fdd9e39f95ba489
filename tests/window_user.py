"""Works the real window as a person does: by dropping, clicking and typing."""

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QLabel, QWidget

from foldwise_gui.shell.window import Window

PATIENCE_MS = 120_000


class User:
    def __init__(self, qtbot):
        self.qtbot, self.left = qtbot, False
        self.window = Window()
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.wait_until(lambda: self.window.workspace is not None)
        self.workspace = self.window.workspace
        self.session, self.stack = self.workspace.session, self.workspace.stack
        self.wait()

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait(self):
        """Until nothing is being worked out or drawn."""
        for _ in range(2):
            self.wait_until(
                lambda: (
                    self.workspace.results_model.settled
                    and not any(x.busy for x in self.session.queues)
                )
            )
            self.qtbot.wait(10)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        place = QPointF(400, 300)
        QApplication.sendEvent(self.window, QDragEnterEvent(place, *how))
        QApplication.sendEvent(self.window, QDropEvent(place, *how))
        self.wait()

    def button(self, text, within=None):
        for found in (within or self.dialog() or self.window).findChildren(QAbstractButton):
            names = found.text().replace("&", ""), found.accessibleName()
            if found.isVisible() and any(name.startswith(text) for name in names):
                return found
        if within is None and self._unfold():
            return self.button(text)
        raise LookupError(f"no button {text!r}")

    def click(self, text, within=None, wait=True):
        found = self.button(text, within)
        assert found.isEnabled(), found.toolTip()
        self.qtbot.mouseClick(found, Qt.MouseButton.LeftButton, pos=_grip(found))
        if wait:
            self.wait()

    def menu(self, key):
        action = self.window.commands[key]
        assert action.isEnabled(), action.toolTip()
        action.trigger()
        self.wait()

    def field(self, name, kind=QWidget, within=None):
        found = (within or self.dialog() or self.window).findChildren(kind)
        for each in found:
            if each.accessibleName() == name and each.isVisible():
                return each
        if within is None and self._unfold():
            return self.field(name, kind)
        raise LookupError(f"no field {name!r}")

    def _unfold(self):
        """Open the set-up or else More options, if either is folded away."""
        space = self.workspace
        if self.dialog() or self.session.project is None or space.options.isVisible():
            return False
        if space.setup.isVisible():
            self.click("More options", space.setup, wait=False)
        else:
            self.click("Set-up", space.toolbar, wait=False)
        self.qtbot.wait(10)
        return True

    def choose(self, name, wording, within=None):
        self.pick(self.field(name, QComboBox, within), wording)

    def pick(self, box, wording):
        place = box.findText(wording, Qt.MatchFlag.MatchStartsWith)
        assert place >= 0, [box.itemText(i) for i in range(box.count())]
        box.setCurrentIndex(place)
        box.activated.emit(place)
        self.wait()

    def type_into(self, field, text, leave=True):
        field.activateWindow()
        field.setFocus()
        self.wait_until(field.hasFocus)
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        if leave:
            self.qtbot.keyClick(field, Qt.Key.Key_Tab)
        self.wait()

    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    def look_at(self, key):
        """Turn to a dock. Returns its figure's view, or else its panel."""
        self.stack.bring_up(key)
        self.wait()
        return self.stack.current.views.get(key) or self.panel(key)

    def panel(self, key):
        return self.stack.page_of(key).docks.by_key[key].panel

    def turn_to(self, page):
        """Returns the page's answers."""
        assert self.stack.has_page(page)
        self.stack.show_page(page)
        self.wait()
        current = self.stack.current
        return (self.workspace.answers if current.spec.is_first else current).strip.answers

    @property
    def views(self):
        """By figure. Of several, the one on the page in view."""
        pages = (*reversed(self.stack.pages.values()), self.stack.current)
        return {key: view for page in pages for key, view in page.views.items()}

    def text(self, within):
        return "\n".join(each.text() for each in within.findChildren(QLabel) if each.isVisible())

    @property
    def verdict(self):
        """The banner, and the technical verdict behind the first answer."""
        return (
            f"{self.text(self.workspace.banner)}\n{self.workspace.answers.verdict.text()}".strip()
        )

    def leave(self):
        while dialog := self.dialog():
            dialog.reject()
        self.window.close_without_asking()
        self.wait_until(lambda: not self.window.isVisible())
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.left = True


def _grip(button):
    """A tick box answers only on its mark and its text."""
    centre = button.rect().center()
    centre.setX(min(centre.x(), 10))
    return centre
