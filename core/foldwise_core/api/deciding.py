"""The amounts behind a decision: reading them, putting them in a recipe, and trying them out."""

from __future__ import annotations

from dataclasses import asdict, replace
from types import SimpleNamespace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.errors import UserError
from foldwise_core.figure import Figure, View
from foldwise_core.questions.action.profit_figure import profit
from foldwise_core.questions.drawing import Undrawable
from foldwise_core.recipe import Recipe
from foldwise_core.scoring.thresholds.amounts import Amounts, check_amount, parse_amount
from foldwise_core.tasks import Task

__all__ = [
    "Amounts",
    "amount_text",
    "parse_amount",
    "preview_plan",
    "preview_profit",
    "with_amount_options",
    "with_amounts",
]


def with_amounts(recipe: Recipe, amounts: Amounts) -> Recipe:
    """Once the amounts can choose the rows to flag, they do, in place of any other rule."""
    rule = recipe.judging.rule
    if amounts.chooses_rows:
        rule = "profit"
    elif rule == "profit":
        rule = "default"
    return recipe.with_scoring(rule=rule, **asdict(amounts))


def with_amount_options(recipe: Recipe, options: SimpleNamespace) -> Recipe:
    """Apply the options of `evaluate` and `score` that are about deciding."""
    names = (*asdict(Amounts()), "auto_accuracy")
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    for name, value in given.items():
        option = f"--{name.replace('_', '-')}"
        if recipe.task != Task.CLASSIFICATION:
            raise UserError(f"{option} applies only to predicting a category. Leave it out.")
        try:
            check_amount(name, value)
        except UserError as error:
            raise UserError(f"{option} cannot be {value:g}. {error}") from None
    recipe = recipe.with_scoring(auto_accuracy=given.pop("auto_accuracy", None))
    amounts = Amounts(**given)
    if given.keys() - {"budget"} and not amounts.priced:
        raise UserError("A profit needs both --action-cost and --success-value. Give the two.")
    return with_amounts(recipe, amounts)


def preview_profit(analysis: Analysis, amounts: Amounts, view: View | None = None) -> Figure:
    """The profit chart under amounts that are being typed. The rows are not sorted again."""
    try:
        figure = profit(analysis, view or View(), amounts)
    except Undrawable as reason:
        figure = Figure.blank("profit", "Profit", str(reason))
    return replace(figure, source=analysis.source)


def preview_plan(analysis: Analysis, amounts: Amounts) -> tuple[Answer, ...]:
    """What to do under amounts that are being typed, with the model and findings as they stand."""
    if amounts == Amounts.of(analysis.scoring):
        return analysis.further_answers(Heading.ACTION)
    results = analysis.results
    scoring = with_amounts(results.recipe, amounts).with_scoring(model=analysis.chosen).judging
    typed = Analysis(results.with_scoring(scoring), questions=analysis.questions)
    typed.findings, typed.people = analysis.findings, analysis.people
    return typed.further_answers(Heading.ACTION)


def amount_text(name: str, amount: float | None, decimal: str = ".") -> str:
    """What `parse_amount` reads back as the same amount."""
    if amount is None:
        return ""
    is_share = name in ("success_rate", "auto_accuracy")
    text = f"{100 * amount:.10g}%" if is_share else f"{amount:.15g}"
    return text.replace(".", decimal)
