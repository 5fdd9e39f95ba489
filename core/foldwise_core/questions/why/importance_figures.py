"""The columns and the words that a model relies on."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import Undrawable, make_control, offered_controls, viewed_model
from foldwise_core.questions.why.explanation import explanation_of
from foldwise_core.scoring.estimates import t_quantile
from foldwise_core.scoring.format_scores import metric_title, shorten
from foldwise_core.scoring.intervals import corrected_standard_error
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.wording import join_words, quote

_MOST_SHOWN = 20


def importance(run: Leaderboard, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    drops = run.results[model].importance
    if drops is None or drops["drop"].isna().all():
        raise Undrawable(f"What {run.title(model)} relies on has not been measured yet.")
    rows, drivers = [], explanation_of(run, model).columns
    tried = drops["column"].nunique()
    for column, values in drops.dropna(subset="drop").groupby("column", sort=False)["drop"]:
        error, freedom = corrected_standard_error(values.to_numpy(), 1)
        half, mean = t_quantile(freedom) * error, values.mean()
        # Of many columns, one is likely to clear 0 by chance. The drivers allow for that; results
        # that were saved without them get Bonferroni's correction.
        sure = (
            drivers[column].clear if drivers else mean > stdtrit(freedom, 1 - 0.025 / tried) * error
        )
        matters = "clearly" if sure and mean > half else "not clearly"
        rows.append((column, mean, mean - half, mean + half, matters))
    table = pd.DataFrame(rows, columns=["column", "drop", "low", "high", "matters"])
    table = table.sort_values("drop", ascending=False, kind="stable", ignore_index=True)
    clear = [quote(name, 20) for name in table["column"][table["matters"] == "clearly"]]
    found = f"It relies on {join_words(clear, 3)}." if clear else "No column clearly matters alone."
    key = str(drops["metric"].iloc[0])
    measure = metric_title(key, run.scoring) if key in METRICS else key
    return Figure(
        "importance",
        "ranges",
        f"Each column shuffled alone: {run.title(model)}",
        table.head(_MOST_SHOWN),
        caption=f"{found} Columns that say the same thing can hide each other."
        + (
            f" The top {_MOST_SHOWN} of {len(table):,} are shown."
            if len(table) > _MOST_SHOWN
            else ""
        ),
        x=Axis("drop", f"Harm to {measure} when shuffled"),
        y=Axis("column"),
        low="low",
        high="high",
        by="matters",
        series=tuple(
            Series(name, colour=run.colour(model) if name == "clearly" else NEUTRAL)
            for name in table["matters"].head(_MOST_SHOWN).unique()
        ),
        guides=(Guide("No effect", 0, upright=True),),
        hover=("column", "drop", "low", "high"),
    )


def own_or_first(
    run: Leaderboard, view: View, tables: dict[str, pd.DataFrame | None], why_none: str
) -> tuple[str, pd.DataFrame]:
    """The table of the model in view or, as few models have one, of the first that does."""
    for model in (viewed_model(run, view)[0], *tables):
        if (table := tables[model]) is not None and len(table):
            return model, table
    raise Undrawable(why_none)


def words(run: Leaderboard, view: View) -> Figure:
    tables = {model.name: model.words for model in run.results.models}
    model, table = own_or_first(run, view, tables, "A linear model's telling words appear here.")
    classes = sorted(dict.fromkeys(table["class"]), key=lambda name: name != run.scoring.positive)
    shown = make_control(
        view, "words_for", "For", {str(name): shorten(str(name)) for name in classes}
    )
    table = table[table["class"].astype(str) == shown.chosen]
    table = table.loc[table["weight"].abs().nlargest(_MOST_SHOWN).index]
    table = table.sort_values("weight", ascending=False, ignore_index=True)
    few = np.zeros(len(table), dtype=bool)
    for name, its in table.groupby("column")["word"]:
        few[its.index] = its.isin(run.people.rare_words(run.study.table[str(name)], its))
    if table["column"].nunique() > 1:
        table["word"] = table["word"].astype(str) + " (" + table["column"].astype(str) + ")"
    towards = quote(shown.chosen) if run.study.task.has_classes else f"a higher {run.target}"
    return Figure(
        "words",
        "ranges",
        f"Most telling words: {run.title(model)}",
        table,
        caption=f"Words above 0 point to {towards}, and words below 0 away from it.",
        x=Axis("weight", "Weight"),
        y=Axis("word"),
        by="column",
        series=tuple(Series(name, colour=run.colour(model)) for name in table["column"].unique()),
        guides=(Guide("No effect", 0, upright=True),),
        hover=("word", "weight"),
        few_people=few,
        controls=offered_controls(shown),
    )
