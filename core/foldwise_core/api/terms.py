"""The user's own words: what a row is, their currency, and the brief's title and note."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from foldwise_core.api.option_types import read_options
from foldwise_core.api.options import WordingOptions
from foldwise_core.api.projects import OpenProject
from foldwise_core.project.project import Setup
from foldwise_core.recipe import WORDING
from foldwise_core.study.terms import currency_in, guess_row_name, row_noun

__all__ = ["currency_in", "guess_row_name", "reworded", "row_noun", "with_wording"]


def with_wording(setup: Setup, given: Mapping[str, Any]) -> Setup:
    """Take any of the `WordingOptions` among the given options."""
    words = vars(read_options(WordingOptions, {name: given.get(name) for name in WORDING}))
    words = {name: text for name, text in words.items() if text is not None}
    return replace(setup, recipe=setup.recipe.with_scoring(**words))


def reworded(opened: OpenProject, given: Mapping[str, Any]) -> OpenProject:
    """The same results in other words. Only `WordingOptions` may be given."""
    read_options(WordingOptions, given)
    project = opened.project
    return replace(opened, project=project.with_setup(with_wording(project.setup, given)))
