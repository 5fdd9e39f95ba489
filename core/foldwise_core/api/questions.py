"""Record what only the user knows: answers to the three questions, and the order of classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.preflight import Preflight
from foldwise_core.questions.trust.declared_answers import BALANCED, KNOWN, PICKED
from foldwise_core.recipe import Balancing, Recipe
from foldwise_core.scoring.metrics.ordinal import MOST_ORDERED, match_order
from foldwise_core.scoring.primary_metric import lacks_real_share
from foldwise_core.study.scales import guess_order
from foldwise_core.tasks import Task

__all__ = [
    "BALANCED",
    "KNOWN",
    "PICKED",
    "awaited_share",
    "is_known_input",
    "orderable_classes",
    "suggested_order",
    "with_balancing",
    "with_known_input",
    "with_order",
    "with_positive",
    "with_real_share",
]


def is_known_input(recipe: Recipe, column: str) -> bool | None:
    """Whether the user would have the column when predicting; None if they have not said."""
    if column in recipe.judging.late_inputs:
        return False
    return True if column in recipe.judging.known_inputs else None


def with_known_input(recipe: Recipe, column: str, known: bool | None) -> Recipe:
    lists = {"known_inputs": known is True, "late_inputs": known is False}
    changes = {}
    for field, belongs in lists.items():
        others = tuple(name for name in getattr(recipe.judging, field) if name != column)
        changes[field] = (*others, column) if belongs else others
    if known is not True:
        recipe = replace(recipe, known=tuple(name for name in recipe.known if name != column))
    return recipe.with_scoring(**changes)


def with_balancing(recipe: Recipe, balancing: Balancing | None) -> Recipe:
    """Where the mix of classes is the real one, no other share applies."""
    prevalence = None if balancing == "no" else recipe.judging.prevalence
    return recipe.with_scoring(balancing=balancing, prevalence=prevalence)


def with_real_share(recipe: Recipe, percent: float) -> Recipe:
    """0 takes it back. A share that is given anew holds everywhere, in an older project too."""
    return recipe.with_scoring(prevalence=percent / 100 or None, heed_real_share=True)


def awaited_share(analysis: Analysis) -> str | None:
    """The class whose real share must be given before there can be a profit, if any."""
    return analysis.scoring.positive if lacks_real_share(analysis.study) else None


def with_positive(recipe: Recipe, before: str | None, after: str, classes: int) -> Recipe:
    """Look for another class. The real share was that of the one before, so it must follow."""
    share = recipe.judging.prevalence
    if share is not None and before != after:
        share = 1 - share if classes == 2 else None
    return recipe.with_scoring(positive=after, prevalence=share)


def orderable_classes(preflight: Preflight | None) -> tuple[str, ...]:
    """The target's classes, where they are enough, and few enough, to be given an order."""
    study = preflight.study if preflight else None
    if study is None or study.task != Task.CLASSIFICATION:
        return ()
    return study.classes if 3 <= len(study.classes) <= MOST_ORDERED else ()


def suggested_order(recipe: Recipe, classes: Sequence[str]) -> tuple[str, ...]:
    """The order in use, else that of a known scale, else the classes as they stand."""
    if set(classes) <= set(recipe.judging.order):
        return recipe.judging.order
    return guess_order(classes, next(iter(recipe.targets), "rating")) or tuple(classes)


def with_order(recipe: Recipe, order: Sequence[str], classes: Sequence[str]) -> Recipe:
    """An empty order takes it back. Either way, the headline score returns to its default."""
    return recipe.with_scoring(order=match_order(order, classes) if order else (), metric=None)
