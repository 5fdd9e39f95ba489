"""The drivers of a model, each column's effect, and the model's own formula."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.execution.plan import get_choice
from foldwise_core.figure import NEUTRAL, Axis, Control, Figure, Guide, Series, View
from foldwise_core.format_values import format_amount
from foldwise_core.models.catalogue import get_model
from foldwise_core.questions.drawing import Undrawable, make_control, offered_controls, viewed_model
from foldwise_core.questions.why.explanation import NOT_CAUSES, Explanation, explanation_of
from foldwise_core.questions.why.formula_people import rules_of_few, terms_of_few
from foldwise_core.recipe import COX
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise, quote

_MOST_DRIVERS = 20
_MOST_COLUMNS = 200
_ADJUSTED = "All else equal"
EFFECT_VARIANTS: dict[str, dict[str, str]] = {"effect": {}} | {
    f"effect_{n}": {"effect_of": f"driver {n}"} for n in (2, 3)
}


def formula_kind(run: Leaderboard) -> str | None:
    """Whether the chosen model reads as "coefficients" or as "rules"."""
    recipe = run.results.recipe
    keys = {choice.name: choice.key for choice in recipe.models}
    if recipe.reduction or run.chosen not in keys:
        return None
    return get_model(recipe.task, keys[run.chosen]).formula


def _measured(run: Leaderboard, view: View) -> tuple[str, Explanation]:
    model, _ = viewed_model(run, view)
    why = explanation_of(run, model)
    if not why.drivers:
        raise Undrawable(f"What {run.title(model)} relies on has not been measured yet.")
    return model, why


def main_drivers(run: Leaderboard, view: View) -> Figure:
    model, why = _measured(run, view)
    shown = why.drivers[:_MOST_DRIVERS]
    table = pd.DataFrame(
        {
            "driver": [driver.title for driver in shown],
            **{k: [round(100 * getattr(d, k), 1) for d in shown] for k in ("value", "low", "high")},
            "matters": ["clearly" if driver.clear else "not clearly" for driver in shown],
            "column": [driver.columns[0] for driver in shown],
            "columns": ["; ".join(driver.columns) for driver in shown],
        }
    )
    clear = len(why.clear_drivers)
    parts = ["Grey ones could be chance." if clear else "None stands out from chance."]
    if clear == len(why.drivers):
        parts = ["Each stands out from chance."]
    if any(len(driver.columns) > 1 for driver in shown):
        parts.append("Columns that go together are taken as one.")
    if len(why.drivers) > len(shown):
        parts.append(f"The top {len(shown)} of {len(why.drivers):,} are shown.")
    return Figure(
        key="main_drivers",
        shape="ranges",
        title=f"What {run.title(model)} relies on",
        table=table,
        caption=f"How much worse the model does when a column is shuffled. {' '.join(parts)}",
        x=Axis("value", "How much it matters"),
        y=Axis("driver"),
        low="low",
        high="high",
        by="matters",
        series=tuple(
            Series(name, colour=run.colour(model) if name == "clearly" else NEUTRAL)
            for name in table["matters"].unique()
        ),
        guides=(Guide("No effect", 0, upright=True),),
        tips={
            "value": "The error that shuffling adds on held-out rows, as a percentage of the error "
            "of always giving the average answer. The whiskers hold for all of the drivers at "
            "once, 95 times in 100."
        },
        hover=("columns", "value", "low", "high", "matters"),
        pickable=True,
    )


def _class_control(run: Leaderboard, view: View, key: str, first: int) -> tuple[int, Control]:
    """The class in view. Two classes offer no choice, as one mirrors the other."""
    classes = run.study.classes if run.study.task.has_classes else ("",)
    offered = classes[first : first + 1] + (() if run.two_classes else classes)
    control = make_control(view, key, "For", {name: run.short_class(name) for name in offered})
    return classes.index(control.chosen), control


def _column_control(view: View, why: Explanation) -> Control:
    """A clear driver's value is its rank, so that an export can ask for the main ones."""
    ranks = {d.columns[0]: f"driver {rank}" for rank, d in enumerate(why.clear_drivers, 1)}
    wanted = view.options.get("effect_of", "")
    names = [name for i, name in enumerate(why.columns) if i < _MOST_COLUMNS or name == wanted]
    choices = {ranks.get(name, name): name for name in names}
    view = View(options={"effect_of": ranks.get(wanted, wanted)})
    return make_control(view, "effect_of", "Column", choices)


def effect(run: Leaderboard, view: View) -> Figure:
    model, why = _measured(run, view)
    offered = _column_control(view, why)
    column = offered.choices[offered.chosen]
    output, shown = _class_control(run, view, "effect_for", why.telling_output(column))
    found, controls = why.effect(column, output), offered_controls(offered, shown)
    if found.table.empty:
        raise Undrawable(f"No word of {quote(column)} is in enough rows to judge.", controls)
    table = found.table.rename(
        columns={"rows": "Rows", "predicted": "Model", "adjusted": _ADJUSTED}
    )
    adjusted = (_ADJUSTED,) if table[_ADJUSTED].notna().any() else ()
    overall, label = found.mean(found.actual), f"Average {run.target}"
    everyone = format_amount(overall, 3)
    if found.is_rate:
        numbers = ["actual", "low", "high", "Model", _ADJUSTED]
        table[numbers] = (100 * table[numbers]).round(1 if table["high"].max() > 0.05 else 3)
        label = f"% {run.quote_class(shown.chosen, 18)} in the data"
        overall, everyone = 100 * overall, format_percent(overall)
    return Figure(
        key="effect",
        shape="ranges",
        title=f"How the outcome changes with {column}",
        table=table,
        caption=f"{why.sentence(column, output, with_counts=False)} Rings are the model.",
        x=Axis("actual", label),
        y=Axis("value"),
        value="Model",
        low="low",
        high="high",
        by="column",
        series=(Series(column, colour=run.colour(model)),),
        guides=(Guide(f"All rows {everyone}", overall, upright=True),),
        extras=("Rows", "Model", *adjusted),
        tips={
            "actual": f"Among the tested rows, with a 95% interval. {NOT_CAUSES}",
            "Model": f"The average held-out prediction of {run.title(model)} for the same rows.",
            _ADJUSTED: "The model's average with every row given this value, and left as it is in "
            "its other columns.",
        },
        hover=("value", "Rows", "actual", "low", "high", "Model", *adjusted),
        few_people=found.few_people,
        controls=controls,
    )


def _formula(run: Leaderboard, view: View, name: str) -> tuple[str, Explanation, pd.DataFrame]:
    model, why = _measured(run, view)
    table = run.results[model].tables.get(name)
    if table is None:
        raise Undrawable(f"{run.title(model)} has no {name} in the data's own columns.")
    return model, why, table


def coefficients(run: Leaderboard, view: View) -> Figure:
    model, why, weights = _formula(run, view, "coefficients")
    _, shown = _class_control(run, view, "formula_for", why.looked_for)
    if weights.empty:
        raise Undrawable("The only inputs are words. Their weights are under Words.")
    table = weights[weights["output"] == shown.chosen].reset_index(drop=True)
    outcome = (
        f"Odds of {run.quote_class(shown.chosen, 24)}" if run.study.task.has_classes else run.target
    )
    if (follow_up := run.study.follow_up) and get_choice(run.study, model).key == COX:
        outcome = "Hazard" if shown.chosen == follow_up.classes[1] else "1 / hazard"
    if run.study.task == Task.CLASSIFICATION:
        sizes = {
            name: size for name, size in class_sizes(run.study).items() if name != shown.chosen
        }
        rival = max(sizes, key=sizes.__getitem__)
        table["weight"] -= weights["weight"][weights["output"] == rival].to_numpy()
        if not run.two_classes:
            outcome += f" against {run.quote_class(rival, 24)}"
    if run.study.task.has_classes or "multiplies" in table:
        said = [f"× {format_amount(np.exp(min(weight, 700)), 3)}" for weight in table["weight"]]
    else:
        said = [f"{'+' if w > 0 else ''}{format_amount(w, 3)}" for w in table["weight"]]
        outcome = f"Change in {outcome}"
    places = {column: place for place, column in enumerate(why.columns)}
    clear = ["yes" if why.columns[column].clear else "no" for column in table["column"]]
    readable = pd.DataFrame(
        {
            "Column": table["term"],
            "When it is": table["change"],
            outcome: said,
            "Rows": table["rows"],
            "Column is a driver": clear,
            "Coefficient": table["weight"],
        }
    )
    order = np.argsort(table["column"].map(places).to_numpy(), kind="stable")
    notes = ["What a change does in the model, all else being equal."]
    if run.two_classes:
        notes.append("These are penalised: quote Odds ratios.")
    if any(len(driver.columns) > 1 for driver in why.clear_drivers):
        notes.append("Columns that go together share their effect, so one alone can mislead.")
    if run.study.task.has_classes and not run.two_classes:
        notes.append("A driver may be of another outcome.")
    if run.results.recipe.recalibrate:
        notes.append("The odds are before recalibration.")
    return Figure(
        key="coefficients",
        shape="table",
        title=f"The formula of {run.title(model)}",
        table=readable.iloc[order].reset_index(drop=True),
        caption=" ".join(notes),
        few_people=terms_of_few(run.people, table)[order],
        tips={
            "Rows": "How many rows have such a value. A few rows prove little.",
            "Column is a driver": "Whether the whole column, with any that go with it, "
            "clearly matters. It says nothing of one line alone.",
            "Coefficient": "The same change as the model holds it: for a factor, its logarithm.",
        },
        controls=offered_controls(shown),
    )


def rules(run: Leaderboard, view: View) -> Figure:
    model, why, found = _formula(run, view, "rules")
    _, shown = _class_control(run, view, "formula_for", why.looked_for)
    found = found[found["output"] == shown.chosen].sort_values("value", ascending=False)
    outcome, values = f"Average {run.target}", found["value"]
    if run.study.task.has_classes:
        outcome, values = f"% {run.quote_class(shown.chosen, 18)}", (100 * values).round(1)
    conditions = found["rule"].str.split("\n", expand=True).fillna("")
    conditions.columns = ["If", "And", "And also"][: conditions.shape[1]]
    table = pd.DataFrame({outcome: values, "Rows": found["rows"]}).join(conditions)
    return Figure(
        key="rules",
        shape="table",
        title=f"The first rules of {run.title(model)}",
        table=table.reset_index(drop=True),
        caption=f"The tree's first three questions, on the {pluralise(found['rows'].sum(), 'row')} "
        "that it learnt from. New rows differ less between the rules, most of all in small ones.",
        few_people=rules_of_few(run.people, found),
        controls=offered_controls(shown),
    )
