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
        self.session, self.views = self.workspace.session, self.workspace.views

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

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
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
        return next(each for each in found if each.accessibleName() == name and each.isVisible())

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
        self.workspace.docks.bring_up(key)
        self.wait()
        return self.views.get(key) or self.workspace.docks.by_key[key].widget()

    def text(self, within):
        return "\n".join(each.text() for each in within.findChildren(QLabel) if each.isVisible())

    @property
    def verdict(self):
        return self.text(self.workspace.verdict)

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
