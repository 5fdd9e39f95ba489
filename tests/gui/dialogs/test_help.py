from PySide6.QtCore import QObject, QPoint, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices

from foldwise_gui.dialogs.help import PAGES, Help


def test_a_link_opens_its_page_at_its_section(qtbot):
    window = Help(None, "first-run.md")
    window.show()
    qtbot.waitExposed(window)
    window.page.setSource(QUrl("models.md#against-catboost"))
    assert PAGES[window.contents.currentRow()] == "models.md"
    assert window.page.cursorForPosition(QPoint(30, 8)).block().text() == "Against CatBoost"
    window.close()


class Browser(QObject):
    opened = None

    @Slot(QUrl)
    def open(self, link):
        self.opened = link


def test_a_web_link_goes_to_the_browser_and_the_page_stays(qtbot):
    window, browser = Help(None, "cluster.md"), Browser()
    window.show()
    qtbot.waitExposed(window)
    before = window.page.toPlainText()
    QDesktopServices.setUrlHandler("https", browser, "open")
    qtbot.keyClick(window.page, Qt.Key.Key_Tab)
    qtbot.keyClick(window.page, Qt.Key.Key_Return)
    QDesktopServices.unsetUrlHandler("https")
    assert browser.opened.scheme() == "https" and window.page.toPlainText() == before
    window.close()
