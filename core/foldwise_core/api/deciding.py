"""The amounts behind a decision: reading them, putting them in a recipe, and trying them out."""

from __future__ import annotations

from dataclasses import asdict, replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.checks.guessed_class import class_is_guessed
from foldwise_core.figure import Figure, View
from foldwise_core.figures.common import Undrawable
from foldwise_core.figures.decision import profit
from foldwise_core.recipe import Recipe
from foldwise_core.scoring.amounts import Amounts, parse_amount
from foldwise_core.scoring.format_money import format_rate

__all__ = ["Amounts", "amount_text", "class_is_guessed", "parse_amount", "preview_profit", "with_amounts"]


def with_amounts(recipe: Recipe, amounts: Amounts) -> Recipe:
    """Amounts that amount to a plan choose the rows to flag, in place of any other rule."""
    rule = recipe.judging.rule
    if amounts.priced or amounts.budget is not None:
        rule = "profit"
    elif rule == "profit":
        rule = "default"
    return recipe.with_scoring(rule=rule, **asdict(amounts))


def preview_profit(analysis: Analysis, amounts: Amounts) -> Figure:
    """The profit chart under amounts that are being typed. The rows are not sorted again."""
    try:
        figure = profit(analysis, View(), amounts)
    except Undrawable as reason:
        figure = Figure.blank("profit", "Profit", str(reason))
    return replace(figure, source=analysis.source)


def amount_text(name: str, amount: float | None, decimal: str = ".") -> str:
    """What `parse_amount` reads back as the same amount."""
    if amount is None:
        return ""
    text = format_rate(amount) if name in ("success_rate", "auto_accuracy") else f"{amount:.15g}"
    return text.replace(".", decimal)
