"""Every command and button, used as a click would, raises nothing. pytest-qt catches what does."""

from random import Random

import pytest
import shiboken6
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QFileDialog, QMenu

ENDS_THE_TEST = ("Quit", "Close")


@pytest.fixture(autouse=True)
def cancelled_dialogs(monkeypatch):
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: ("", ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    monkeypatch.setattr(QDialog, "exec", lambda _: 0)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)


def menu_actions(menu):
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    for action in menu.actions():
        # Not action.menu(), after which PySide 6.9 deletes the menu along with the wrapper.
        if submenu := QMenu.menuInAction(action):
            yield from menu_actions(submenu)
        elif (
            action.isVisible()
            and action.text()
            and action.text().replace("&", "") not in ENDS_THE_TEST
        ):
            yield action


def buttons(widget):
    """Those that can be clicked now. One that opens a menu stands for the menu's lines."""
    for button in widget.findChildren(QAbstractButton):
        if button.isVisible() and button.isEnabled():
            menu = getattr(button, "menu", lambda: None)()
            yield from menu_actions(menu) if isinstance(menu, QMenu) else [button]


def use(user, control):
    if not shiboken6.isValid(control) or not (control.isEnabled() and control.isVisible()):
        return 0
    control.click() if isinstance(control, QAbstractButton) else control.trigger()
    user.session.stop()  # whatever long job it started
    user.wait()
    while dialog := user.dialog():
        dialog.reject()
    return 1


def reach(user, state, data_file):
    if state != "empty":
        user.drop(data_file)
        user.session.edit(folds=2, learning_curve=False, models=user.session.recipe.models[:1])
    if state in ("results", "stale"):
        user.click("Run")
    if state == "stale":
        user.session.edit(seed=1)
    user.wait()


@pytest.mark.parametrize("state", ["empty", "data", "results", "stale"])
def test_every_menu_line_and_button(user, data_file, state):
    reach(user, state, data_file)
    setup, used = user.session.project and user.session.setup, 0

    def use_all(controls):
        nonlocal used
        for control in list(controls):
            used += use(user, control)
            if setup and user.session.setup is not setup:
                user.session.use_setup(setup)
                user.wait()

    for key, page in list(user.stack.pages.items()) if setup else ():
        if user.stack.has_page(key):
            user.turn_to(key)
            use_all(control for control in buttons(page) if "picture" not in control.text().lower())
            user.stack.show_page(key)
            use_all(dock.listed for dock in page.docks.by_key.values())
    if state == "data":
        use_all(buttons(user.workspace.setup))
        use_all(buttons(user.workspace.options))
    use_all(menu_actions(user.window.menuBar()))
    assert used >= (8 if state == "empty" else 30)


def test_a_random_walk(user, data_file):
    reach(user, "results", data_file)
    random = Random(0)
    for _ in range(60):
        lists = [
            box for box in user.window.findChildren(QComboBox) if box.isVisible() and box.count()
        ]
        if random.random() < 0.3 and lists:
            box = random.choice(lists)
            user.pick(box, box.itemText(random.randrange(box.count())))
            while dialog := user.dialog():
                dialog.reject()
        else:
            use(user, random.choice([*buttons(user.window), *menu_actions(user.window.menuBar())]))
    assert user.window.isVisible() and user.session.activity is None
