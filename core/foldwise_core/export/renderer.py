"""What the export needs from a front end that can draw."""

from typing import Protocol

from foldwise_core.figure import Figure


class Renderer(Protocol):
    def png(self, figure: Figure) -> bytes:
        """A chart that stands alone. The figure is not empty, and is not a table."""

    def pdf(self, html: str, images: dict[str, bytes]) -> bytes:
        """Pages from Qt's rich-text HTML, whose <img src=NAME> are PNGs in `images`."""
