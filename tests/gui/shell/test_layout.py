from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QTabBar


def test_a_tab_can_be_dragged_out_but_floating_docks_cannot_join(user, data_file, qtbot):
    def grouping():
        return bool(docks.dockOptions() & QMainWindow.DockOption.GroupedDragging)

    user.drop(data_file)
    docks = user.stack.current.docks
    first, second = [dock for dock in docks.by_key.values() if dock.isVisible()][:2]
    docks.tabifyDockWidget(first, second)
    user.wait()
    bar = next(each for each in docks.findChildren(QTabBar) if each.isVisible())
    qtbot.mouseClick(bar, Qt.MouseButton.LeftButton)
    assert not grouping()
    qtbot.mousePress(bar, Qt.MouseButton.LeftButton)
    assert grouping()
    second.setFloating(True)
    assert not grouping()
    qtbot.mouseRelease(bar, Qt.MouseButton.LeftButton)
    docks.reset()
    assert second.isVisible() and not second.isFloating()
