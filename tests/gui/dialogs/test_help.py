from PySide6.QtCore import QPoint, QUrl

from foldwise_gui.dialogs.help import PAGES, Help


def test_a_link_opens_its_page_at_its_section(qtbot):
    window = Help(None, "first-run.md")
    window.show()
    qtbot.waitExposed(window)
    window.page.setSource(QUrl("models.md#against-catboost"))
    assert PAGES[window.contents.currentRow()] == "models.md"
    assert window.page.cursorForPosition(QPoint(30, 8)).block().text() == "Against CatBoost"
    window.close()
