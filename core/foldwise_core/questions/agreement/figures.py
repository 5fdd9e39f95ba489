"""Agreement between raters: by pair, by rater and by label, and the disputed items."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.figure import Axis, Figure, Guide, View
from foldwise_core.questions.agreement.consensus import coincidences
from foldwise_core.questions.agreement.figure_parts import INTERVALS, chosen_pair, disputed_table
from foldwise_core.questions.agreement.mark_analysis import MarkAnalysis
from foldwise_core.questions.agreement.rater_analysis import (
    COEFFICIENTS,
    MOST_PAIRED,
    RaterAnalysis,
)
from foldwise_core.questions.drawing import Undrawable, heatmap_table
from foldwise_core.scoring.estimates import wilson_interval
from foldwise_core.wording import pluralise, shorten_names


def _kappa_axis(table: pd.DataFrame, label: str) -> Axis:
    return Axis("value", label, limits=(min(float(table["low"].min()), 0), 1))


def rater_pairs(run: RaterAnalysis, view: View) -> Figure:
    are_marks = isinstance(run, MarkAnalysis)
    metric = "icc" if are_marks else "quadratic_kappa" if run.order else "cohen_kappa"
    short = shorten_names(run.ratings.raters, 16)
    rows = [
        {"raters": f"{short[a]} – {short[b]}", "value": k.value, "low": k.low, "high": k.high}
        | ({} if are_marks else {"Same label": found["observed"].value})
        | {"Items": k.items}
        for (a, b), found in run.by_pair.items()
        if not np.isnan((k := found[metric]).value)
    ]
    if not rows:
        raise Undrawable("No two raters share items on which they use more than one label.")
    table = pd.DataFrame(rows)
    few = len(run.ratings.raters) > MOST_PAIRED
    return Figure(
        key="rater_pairs",
        shape="ranges",
        title="Agreement of each pair of raters",
        table=table.sort_values("value", ascending=False, kind="stable", ignore_index=True),
        caption=f"1 is perfect agreement, and 0 what luck would give. {INTERVALS}"
        + (f" Only the {MOST_PAIRED} busiest raters are paired." if few else ""),
        x=_kappa_axis(table, COEFFICIENTS[metric]),
        y=Axis("raters"),
        low="low",
        high="high",
        extras=tuple(table.columns[4:]),
        percents=("Same label",),
        guides=(Guide("Luck", upright=True),),
    )


def rater_standing(run: RaterAnalysis, view: View) -> Figure:
    rows = []
    for rater in (run.on_trial,) if run.on_trial else run.paired_raters:
        if (trial := run.trial_of(rater)) and not np.isnan(trial.kappa.value):
            name = f"{rater} with the others"
            rows.append((name, trial.kappa, trial.matches))
            if run.on_trial:
                rows.append(("The others with each other", trial.others_kappa, trial.others_match))
    if not rows:
        raise Undrawable(
            "It takes items with labels from three raters to set one against the rest."
        )
    table = pd.DataFrame(
        [(name, k.value, k.low, k.high, same, k.items) for name, k, same in rows],
        columns=["rater", "value", "low", "high", "Same label", "Items"],
    )
    return Figure(
        key="rater_standing",
        shape="ranges",
        title="One rater against the others",
        table=table,
        caption="A rater's own vote is never counted, and only the same label is a match. 1 is "
        f"perfect agreement, and 0 what luck would give. {INTERVALS}",
        x=_kappa_axis(table, "Kappa"),
        y=Axis("rater"),
        low="low",
        high="high",
        extras=("Same label", "Items"),
        percents=("Same label",),
        guides=(Guide("Luck", upright=True),),
    )


def pair_matrix(run: RaterAnalysis, view: View) -> Figure:
    down, across, controls = chosen_pair(run, view, ("Rows", "Columns"))
    a, b, size = run.codes_of(down), run.codes_of(across), len(run.ratings.labels)
    both = (a >= 0) & (b >= 0)
    counts = np.bincount(a[both].astype(int) * size + b[both], minlength=size**2).reshape(size, -1)
    names = [name for name in run.order or run.ratings.labels if name in run.ratings.labels]
    places = [*map(run.ratings.labels.index, names)]
    counts = counts[np.ix_(places, places)]
    table = heatmap_table(("first", names), ("second", names), items=counts)
    first, second = run.quote_rater(down), run.quote_rater(across)
    return Figure(
        key="pair_matrix",
        shape="heatmap",
        title=f"The labels of {first} and {second}",
        table=table.assign(text=table["items"].map("{:,}".format)),
        caption=f"{first} and {second} give the same label to {np.trace(counts):,} of the "
        f"{pluralise(int(both.sum()), 'item')} that both rated: those on the diagonal.",
        x=Axis("second", across),
        y=Axis("first", down),
        value="items",
        text="text",
        hover=("first", "second", "items"),
        controls=controls,
    )


def label_agreement(run: RaterAnalysis, view: View) -> Figure:
    votes = run.votes_without(None)
    matrix, labels, rows = coincidences(votes), run.ratings.labels, []
    items = np.asarray(votes[np.asarray(votes.sum(axis=1)).ravel() > 1].sign().sum(axis=0)).ravel()
    for index in np.flatnonzero(items):
        share = matrix[index, index] / matrix[index].sum()
        rivals = np.where(np.arange(len(labels)) == index, 0, matrix[index])
        rival = labels[rivals.argmax()] if rivals.any() else ""
        # An item counts once however many raters chose the label, which errs on the wide side.
        low, high = wilson_interval(share, items[index])
        rows.append((labels[index], share, low, high, int(items[index]), rival))
    table = pd.DataFrame(rows, columns=["label", "value", "low", "high", "Items", "Mixed up with"])
    return Figure(
        key="label_agreement",
        shape="ranges",
        title="The labels that cause disagreement",
        table=table.sort_values("value", kind="stable", ignore_index=True),
        caption=f"When one rater gives this label, how often another gives it too. {INTERVALS}",
        x=Axis("value", "Share who agree", limits=(0, 1)),
        y=Axis("label"),
        low="low",
        high="high",
        extras=("Items", "Mixed up with"),
    )


def disputed_items(run: RaterAnalysis, view: View) -> Figure:
    consensus = run.consensus
    items = np.flatnonzero(consensus.disputed | run.overruled)
    if not len(items):
        raise Undrawable("No label is disputed.")
    support = consensus.votes[items] / consensus.raters[items]
    items = items[np.lexsort((support, ~consensus.tied[items]))]
    names = np.array([*run.ratings.labels, ""], dtype=object)
    summary = {
        "Most votes": np.where(consensus.tied[items], "(tied)", names[consensus.label[items]]),
        "Votes": consensus.votes[items],
        "Raters": consensus.raters[items],
    }
    left_out = (
        f" The vote of {run.quote_rater(run.on_trial)} is not counted." if run.on_trial else ""
    )
    caption = f"Ties come first, then the closest votes.{left_out} A majority may be wrong too."
    return disputed_table(run, items, summary, lambda name: names[run.codes_of(name)], caption)


def agreement_scores(run: RaterAnalysis, view: View) -> Figure:
    found = run.agreement
    pairs = (found["rater_a"] + " – " + found["rater_b"]).where(found["rater_a"] != "", "All")
    table = pd.DataFrame(
        {
            "Raters": pairs,
            "Measure": found["metric"].map(COEFFICIENTS),
            "Value": found["value"],
            "Low": found["low"],
            "High": found["high"],
            "Note": found["note"],
        }
    )
    return Figure(
        key="agreement_scores",
        shape="table",
        title="Every measure of agreement",
        table=table,
        caption="Low and High are the ends of a 95% interval.",
    )
