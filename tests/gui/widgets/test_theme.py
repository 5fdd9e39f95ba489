import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton

from foldwise_gui.widgets.theme import DARK, LIGHT, apply_theme, current_theme


def contrast(*colours):
    def luminance(colour):
        parts = QColor(colour).getRgbF()[:3]
        r, g, b = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_all_text_meets_the_usual_contrast(theme):
    for ground in (theme.window, theme.surface, theme.highlight):
        for ink in (theme.text, theme.muted, theme.link, theme.serious, theme.warning, theme.good):
            assert contrast(ground, ink) >= 4.5, (ground, ink)
    assert min(contrast(shade, theme.text) for shade in (*theme.shades, theme.below)) >= 4.5
    assert contrast(theme.accent, "white") >= 4.5


def test_a_theme_colours_the_widgets(qapp, qtbot):
    button = QPushButton("Run")
    button.setProperty("primary", True)
    qtbot.addWidget(button)
    for choice, theme in (("dark", DARK), ("light", LIGHT)):
        assert apply_theme(qapp, choice) is current_theme() is theme
        assert button.grab().toImage().pixelColor(8, 8) == QColor(theme.accent)
