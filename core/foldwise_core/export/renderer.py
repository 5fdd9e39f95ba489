"""What the export needs from a front end that can draw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from foldwise_core.figure import Figure


@dataclass(frozen=True, eq=False)
class Document:
    """Pages to print. The items of a group stay on one page; each is a chart, or rich-text HTML."""

    title: str
    style: str  # CSS, with every length in pixels of 1/96 inch
    groups: tuple[tuple[str | Figure, ...], ...]
    one_page: bool = False  # the charts get the room that the text leaves


class Renderer(Protocol):
    def png(self, figure: Figure, low: bool = False) -> bytes:
        """A chart that stands alone. The figure is not empty, and is not a table.

        A `low` one is shaped to share a page with text.
        """

    def pdf(self, document: Document) -> bytes:
        """A4 pages, with vector charts and real text."""
