"""Apply the options that ask about a test of two classes: its cut-off, its grades, an input."""

from __future__ import annotations

from types import SimpleNamespace

from foldwise_core.errors import UserError
from foldwise_core.questions.grades.backtest import make_grades
from foldwise_core.questions.odds.terms import usable_inputs
from foldwise_core.recipe import Recipe
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import quote, suggest_name

__all__ = ["usable_inputs", "with_diagnostic_options"]


def with_diagnostic_options(recipe: Recipe, study: Study, options: SimpleNamespace) -> Recipe:
    asked = {name: getattr(options, name, None) for name in ("cut_off", "grade", "adds")}
    unscored = recipe.given and not any(model.score or model.class_scores for model in recipe.given)
    for flag in (f"--{name.replace('_', '-')}" for name, value in asked.items() if value):
        if study.task != Task.CLASSIFICATION or len(study.classes) > 2:
            raise UserError(f"{flag} is for an outcome of two classes. Leave it out.")
        if unscored:
            raise UserError(f"{flag} needs a score or a probability. Name its column with --score.")
    if cut_off := asked["cut_off"]:
        if options.threshold is not None or recipe.judging.rule == "profit":
            raise UserError(
                "--cut-off picks the threshold, and so would --threshold, a budget or costs. Give "
                "only one of them."
            )
        rule, _, level = cut_off.replace("sensitivity", "recall").partition("=")
        recipe = recipe.with_scoring(rule=rule, level=float(level or 0.5))
    if grade := asked["grade"]:
        make_grades(study.table[grade], study.rows)  # refuses a column that cannot hold any
        if grade in recipe.targets:
            raise UserError(f"{quote(grade)} is the outcome. Give --grade the column of grades.")
    if (added := asked["adds"]) and added not in (usable := usable_inputs(study)):
        why = "is not an input that is a number or a category"
        if added in study.table and added not in study.inputs:
            why = "is not an input of this run (--known keeps one that Foldwise left out)"
        raise UserError(f"For --adds, {quote(added)} {why}. {suggest_name(added, usable)}")
    return recipe.with_scoring(grade=grade, added_column=added)
