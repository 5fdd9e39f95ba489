"""The colours of the window and its charts, in light and dark."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

import foldwise_resources

# Lengths of dash and gap, in line widths. They tell series apart where colour cannot.
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.6), (5, 1.6, 1, 1.6), (8, 3))


@dataclass(frozen=True)
class Theme:
    dark: bool
    window: str
    surface: str  # the ground of charts, tables and fields
    stripe: str
    grid: str
    border: str
    handle: str
    text: str
    muted: str
    disabled: str
    accent: str  # carries white text
    pressed: str
    link: str
    highlight: str
    serious: str
    warning: str
    good: str
    neutral: str
    series: tuple[str, ...]  # after Okabe and Ito, and Tol: safe for colour-blind readers
    shades: tuple[str, ...]  # a heatmap, from nothing to most; `text` reads on every one
    below: str  # the far end of a heatmap's negative side

    def colour(self, place: int) -> str:
        """The colour of a series. A negative place is the baseline's."""
        return self.neutral if place < 0 else self.series[place % len(self.series)]


LIGHT = Theme(
    dark=False,
    window="#f2f4f7",
    surface="#ffffff",
    stripe="#f8f9fb",
    grid="#e8ebf0",
    border="#d0d6df",
    handle="#c2c9d3",
    text="#1c2430",
    muted="#5a6575",
    disabled="#929baa",
    accent="#1769b5",
    pressed="#12579a",
    link="#1463ad",
    highlight="#e2edf9",
    serious="#b3261e",
    warning="#8f5700",
    good="#13734d",
    neutral="#868f9c",
    series=(
        *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"),
        *("#45a9e0", "#4b3a9e", "#8f8f24", "#882255"),
    ),
    shades=("#f6f9fd", "#b3d4f2", "#549fe0"),
    below="#ee9147",
)
DARK = Theme(
    dark=True,
    window="#181b21",
    surface="#22262e",
    stripe="#262b34",
    grid="#2f3540",
    border="#414957",
    handle="#525b6a",
    text="#e5e9ef",
    muted="#a3adbb",
    disabled="#6f7988",
    accent="#2b76c4",
    pressed="#2265ab",
    link="#7ab8f5",
    highlight="#2a3b52",
    serious="#ff9088",
    warning="#f0b85a",
    good="#62cf9f",
    neutral="#8d96a4",
    series=(
        *("#4a9fe3", "#f0b030", "#2fc195", "#e08fbd", "#f07c35"),
        *("#9ad8f7", "#a394f0", "#c8c85a", "#e0607e"),
    ),
    shades=("#272d38", "#264668", "#2266b3"),
    below="#9a4e12",
)

_SCHEMES = {
    "system": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}


def apply_theme(app: QApplication, choice: str = "system") -> Theme:
    """Call it again when the style hints' `colorSchemeChanged` says that the system has changed."""
    hints = app.styleHints()
    hints.setColorScheme(_SCHEMES[choice])  # also colours the title bar, where Qt can
    scheme = hints.colorScheme() if choice == "system" else _SCHEMES[choice]
    theme = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    resources = files(foldwise_resources)
    sheet = Template((resources / "theme.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme), marks=Path(str(resources / "marks")).as_posix()
    )
    if sheet != app.styleSheet():
        if not app.styleSheet():
            app.setStyle("Fusion")
        app.setPalette(_palette(theme))
        app.setStyleSheet(sheet)
    return theme


def current_theme() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.stripe, (role.AlternateBase,)),
        (theme.text, texts),
        (theme.muted, (role.PlaceholderText,)),
        (theme.border, (role.Mid,)),
        (theme.accent, (role.Highlight, role.Accent)),
        ("#ffffff", (role.HighlightedText,)),
        (theme.link, (role.Link, role.LinkVisited)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.disabled))
    return palette
