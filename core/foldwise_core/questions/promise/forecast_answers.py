"""Did the forecast come true? Its answers and its chart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.figure import Axis, Figure, Series, View
from foldwise_core.questions.drawing import stack_series
from foldwise_core.questions.promise.forecast_review import ForecastReview
from foldwise_core.questions.promise.format_claims import format_claimed
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis
from foldwise_core.scoring.format_scores import format_number, format_percent, format_rate
from foldwise_core.wording import join_words, pluralise, quote


def _review(run: RecheckAnalysis) -> ForecastReview:
    assert isinstance(run.review, ForecastReview)
    return run.review


def did_forecast_hold(run: RecheckAnalysis) -> Answer:
    review = _review(run)
    claim, ranges, *_ = review.claims
    cells, panel = review.cells, review.tests.panel
    unit, span = panel.timeline.unit, panel.timeline.unit.count(cells["step"].nunique())
    totals = cells[["predicted", "actual"]].agg("sum" if panel.adds_up else "mean")
    said, came = (run.money(format_number(total)) for total in totals)
    promised, error = (format_claimed(run, claim, m.value) for m in (claim.promised, claim.came))
    inside, whole = (
        round(ranges.came.value * len(cells)),
        "in all" if panel.adds_up else "on average",
    )
    text = (
        f"For {span}, we forecast {said} {whole}. It was {came}. We expected to be off by "
        f"{promised} in a usual {unit.name}, and were off by {error}. Of "
        f"{pluralise(len(cells), 'value')}, {inside:,} lay inside the range meant for 9 in 10."
    )
    level: AnswerLevel = "caution"
    headline = f"No clear miss, but too few {unit.name}s to be sure"
    if review.state == "broken":
        level, headline = "bad", "The forecast missed by more than luck"
    elif doubts := [finding for finding in run.findings if finding.doubts_score]:
        headline, text = "No clear miss, but the promise is in doubt", f"{text} {doubts[0].seen}"
    elif review.state == "held":
        level, headline = "good", "The forecast held"
    return Answer(
        question=Heading.PROMISE,
        level=level,
        headline=headline,
        text=text,
        numbers={"promised": claim.promised.value, "came": claim.came.value},
        figures=("forecast_and_came", "rechecks"),
        decision=Decision(
            f"{run.target}: did the forecast come true?",
            (
                KeyFigure(f"{span.capitalize()}, {whole}", came, f"forecast {said}"),
                KeyFigure("Off by", error, f"promised {promised}"),
                KeyFigure("Inside their range", format_rate(ranges.came.value), "promised 90%"),
            ),
        ),
    )


def how_it_missed(run: RecheckAnalysis) -> Iterator[Answer]:
    review = _review(run)
    if review.state != "broken":
        return
    cells, tests = review.cells, review.tests
    errors = cells["predicted"] - cells["actual"]
    headline = "The amounts swung more than they used to, both ways"
    if abs(errors.sum()) >= 0.7 * errors.abs().sum():
        headline = f"The amounts ran {'under' if errors.sum() > 0 else 'over'} the forecast"
    shares = (errors.abs().groupby(cells["series"]).sum() / errors.abs().sum()).nlargest(3)
    named = {name for name, few in zip(tests.names, tests.few_people, strict=True) if not few}
    parts = [
        f"{quote(name, 30)} ({format_percent(x)})"
        for name, x in shares.items()
        if name in named and x >= 0.15
    ]
    text = f"Much of the error is in {join_words(parts)}." if len(shares) > 1 and parts else ""
    yield Answer(Heading.WHY, "unknown", headline, text)


def forecast_anew(run: RecheckAnalysis) -> Iterator[Answer]:
    if run.review.state == "broken":
        text = "Add these rows to the history and run again, so that the forecast starts from them."
        yield Answer(Heading.ACTION, "unknown", "Forecast again", text)


def forecast_and_came(run: RecheckAnalysis, view: View) -> Figure:
    review = _review(run)
    cells, panel = review.cells, review.tests.panel
    tables, series = review.run.results[review.model].tables, cells["series"].nunique()
    both = cells.groupby("date")[["predicted", "actual", "low", "high"]].agg(
        "sum" if panel.adds_up else "mean"
    )
    if series > 1:  # a total has its own range, which holds only for every series together
        whole = cells.groupby("date").size() == tables["forecast"]["series"].nunique()
        both[["low", "high"]] = tables["overall"].iloc[1:].set_index("date")[["low", "high"]]
        both.loc[~whole, ["low", "high"]] = np.nan
    ahead = {
        "date": both.index,
        "value": both["predicted"],
        "low": both["low"],
        "high": both["high"],
    }
    pieces = {"forecast": ahead, "came": {"date": both.index, "value": both["actual"]}}
    together = "" if series == 1 else ", added up" if panel.adds_up else ", averaged"
    return Figure(
        key="forecast_and_came",
        shape="lines",
        title="The forecast, and what happened",
        table=stack_series("line", pieces),
        caption=f"Each {panel.timeline.unit.name} should fall within the band 9 times in 10.",
        x=Axis("date", "Date", dates=True),
        y=Axis("value", run.target + together),
        low="low",
        high="high",
        by="line",
        series=(
            Series("forecast", "Forecast, with its range", markers=len(both) < 30),
            Series("came", "What happened", 1, strong=True, markers=len(both) < 30),
        ),
        hover=("line", "date", "value", "low", "high"),
    )
