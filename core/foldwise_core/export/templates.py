"""Fill a page's template, and cut the result into the groups of a printed document."""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib.resources import files

import jinja2

import foldwise_resources
from foldwise_core.answer import LEVEL_WORDS
from foldwise_core.export.renderer import Document
from foldwise_core.figure import Figure

# Marks that the templates leave. Users' text is escaped, so it cannot hold one.
_GROUP = "<!--group-->"
_CHART = re.compile(r"<!--chart (\w+)-->")


def fill_template(name: str, **values: object) -> str:
    templates = files(foldwise_resources)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (templates / name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name).render(level_words=LEVEL_WORDS, **values)


def to_document(
    title: str, html: str, charts: Mapping[str, Figure], one_page: bool = False
) -> Document:
    groups = []
    for group in html.split(_GROUP):
        pieces = enumerate(_CHART.split(group))  # text and the stems of charts, in turn
        items = tuple(
            charts[piece] if index % 2 else piece for index, piece in pieces if piece.strip()
        )
        groups += [items] if items else []
    return Document(title, fill_template("report.css", paged=True), tuple(groups), one_page)
