"""Users' text made safe for a label or a tooltip."""

from __future__ import annotations

import html
import textwrap


def one_line(text: str) -> str:
    return " ".join(text.split())


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it always gets markup, with the text escaped."""
    lines = (part for line in text.splitlines() for part in textwrap.wrap(line, 80) or [""])
    body = "<br>".join(map(html.escape, lines))
    return f'<p style="white-space:pre">{body}</p>' if body else ""
