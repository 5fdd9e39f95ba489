"""The charts and tables of a recheck."""

from __future__ import annotations

from dataclasses import astuple
from math import isnan

import numpy as np
import pandas as pd

from foldwise_core.checks.shift import LARGE, MODERATE
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import Undrawable
from foldwise_core.questions.promise.claims import direction
from foldwise_core.questions.promise.format_claims import claim_title, format_claimed, format_range
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis
from foldwise_core.questions.promise.remedies import REMEDIES
from foldwise_core.questions.trust.harder_test_figures import describe_shift
from foldwise_core.wording import pluralise, shorten

_KEPT = {True: "Kept", False: "Broken", None: ""}
_STANDINGS = {"kept": "no clear fall", "broken": "clearly worse", "expected": "only expected"}
_MOST_COLUMNS = 40


def rechecks(run: RecheckAnalysis, view: View) -> Figure:
    """Every recheck of the model against the promise, newest first, in the latest one's score."""
    latest, every = run.review, run.promised_by.results.rechecks
    unit, scale = (", in %", 100) if latest.headline.metric == "wape" else ("", 1)
    title, promised = latest.title + unit, latest.headline.promised.mapped(lambda x: scale * x)
    rows = [("promise", "The promise", "", *astuple(promised), False)]
    for number, later in reversed(list(enumerate(every, 1))):
        if later.scoring.model != latest.model:
            continue
        review = latest if later is run.later else type(latest)(latest.run, later)
        claim, name = review.headline, f"{number}. {shorten(later.table.name, 24)}"
        kind = {True: "kept", False: "broken", None: "expected"}[claim.kept]
        seen = (review.expected if claim.kept is None else claim.came).mapped(lambda x: scale * x)
        rows.append(
            (kind, f"{name}: {_STANDINGS[kind]}", later.when[:10], *astuple(seen), review.few)
        )
    table = pd.DataFrame(rows, columns=["kind", "file", "rechecked", title, "low", "high", "few"])
    few_people = table.pop("few").to_numpy()
    colours = {"promise": NEUTRAL, "kept": 0, "broken": 1, "expected": NEUTRAL}
    way, others = "Higher" if direction(latest.score) > 0 else "Lower", len(every) - len(rows) + 1
    left_out = f" Not shown: {pluralise(others, 'recheck')} of another model." if others else ""
    return Figure(
        key="rechecks",
        shape="ranges",
        title="Each recheck against the promise",
        table=table,
        caption=f"{way} is better. Whiskers are 95% intervals.{left_out}",
        x=Axis(title, title),
        y=Axis("file", "File"),
        low="low",
        high="high",
        by="kind",
        series=tuple(Series(kind, colour=colours[kind]) for kind in table["kind"].unique()),
        guides=() if isnan(promised.value) else (Guide("", promised.value, upright=True),),
        hover=("file", "rechecked", title, "low", "high"),
        few_people=few_people,
    )


def promised_and_came(run: RecheckAnalysis, view: View) -> Figure:
    rows = [
        (
            claim_title(run, claim),
            format_claimed(run, claim, claim.promised.value),
            format_claimed(run, claim, claim.came.value),
            _KEPT[claim.kept],
            format_range(run, claim, claim.came),
        )
        for claim in run.review.claims
    ]
    table = pd.DataFrame(rows, columns=["What", "Promised", "Came", "Result", "Its range"])
    return Figure(
        key="promised_and_came",
        shape="table",
        title="The promise, and what came",
        table=table.loc[:, (table != "").any()],
        caption="Broken means worse beyond the luck of both figures, and by enough to matter.",
        tips={"Its range": "The 95% interval of what came."},
    )


def what_changed(run: RecheckAnalysis, view: View) -> Figure:
    changes = run.changes
    linked = [link.column for link in changes.links] if run.review.state == "broken" else None
    columns = sorted(changes.shift.columns, key=lambda c: c.name not in (linked or ()))
    if not columns:
        raise Undrawable("Text and dates are not compared.")
    rows = [(c.name, describe_shift(c), c.psi) for c in columns[:_MOST_COLUMNS]]
    table = pd.DataFrame(rows, columns=["Column", "Its values", "Shift"])
    if linked is not None:
        words = np.where(table["Column"].isin(linked), "Has changed", "No clear change")
        table.insert(1, "Its link to the outcome", words)
    return Figure(
        key="what_changed",
        shape="table",
        title=f"How the later {run.noun.many} differ",
        table=table,
        caption=f"A shift of 0 is none. By convention {MODERATE} is moderate and {LARGE} large.",
        tips={"Shift": "Population stability index (PSI), over the deciles of the earlier rows."},
    )


def remedies(run: RecheckAnalysis, view: View) -> Figure:
    title, error = run.review.run.score_title, "Error of probabilities"
    rows = [
        (
            REMEDIES.get(each.key, "As it stands"),
            each.score,
            each.brier,
            "" if not each.key else "Yes" if each.gains_score or each.gains_brier else "No",
        )
        for each in run.remedies
    ]
    table = pd.DataFrame(rows, columns=["Choice", title, error, "Clear gain"])
    return Figure(
        key="remedies",
        shape="table",
        title="What each remedy would have gained",
        table=table.dropna(axis=1, how="all"),
        caption=f"Each is scored on the same later {run.noun.many}, none of which it learnt from.",
        tips={error: "The Brier score. Lower is better."},
    )


def findings(run: RecheckAnalysis, view: View) -> Figure:
    rows = [(finding.level.capitalize(), finding.message) for finding in run.findings]
    table = pd.DataFrame(rows, columns=["Level", "Finding"])
    return Figure(
        "recheck_findings", "table", "What the recheck noticed", table, prose=("Finding",)
    )


def promise_table(run: RecheckAnalysis) -> pd.DataFrame:
    words = {True: "yes", False: "no", None: ""}
    rows = [
        (claim.metric, *astuple(claim.promised), *astuple(claim.came), words[claim.kept])
        for claim in run.review.claims
    ]
    names = ["metric", "promised", "promised_low", "promised_high", "came", "low", "high", "kept"]
    return pd.DataFrame(rows, columns=names)
