"""Each claim of a promise, as a title, a figure and a sentence."""

from __future__ import annotations

from math import isnan

from foldwise_core.format_values import UNDEFINED
from foldwise_core.questions.action.format_money import describe_success, format_profit
from foldwise_core.questions.forecast.backtest import format_rate_or_more
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.questions.promise.claims import Claim, Ranged
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis
from foldwise_core.scoring.format_scores import format_number, format_rate, format_score
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.thresholds.amounts import Amounts

_SHARES = ("hit_rate", "range_coverage", "accuracy")
CLAIM_TITLES = {
    "wape": "Off by",
    "hit_rate": "Picks that were right",
    "profit": "Gain after costs",
    "oe_ratio": "Cases per 100 foretold",
    "calibration_slope": "Calibration slope",
    "mean_error": "Too high on average by",
    "range_coverage": "Inside their range",
}


def claim_title(run: RecheckAnalysis, claim: Claim) -> str:
    if claim is run.review.headline:
        return run.review.title
    return CLAIM_TITLES.get(claim.metric) or METRICS[claim.metric].title


def format_claimed(run: RecheckAnalysis, claim: Claim, value: float) -> str:
    if isnan(value):
        return UNDEFINED
    if claim.metric in _SHARES:
        return format_rate(value)
    if claim.metric == "wape":
        return format_rate_or_more(value)
    if claim.metric == "oe_ratio":
        return f"{100 * value:,.0f}"
    if claim.metric == "profit":
        return format_profit(run, value)
    if claim.metric in ("mean_error", "rmse", "mae", "median_error"):
        return run.money(format_number(value))
    return (
        format_score(run.review.score, value) if claim is run.review.headline else f"{value:z.2f}"
    )


def format_range(run: RecheckAnalysis, claim: Claim, seen: Ranged) -> str:
    ends = (format_claimed(run, claim, end) for end in (seen.low, seen.high))
    return "" if isnan(seen.low) else " to ".join(ends)


def describe_claim(run: RecheckAnalysis, claim: Claim) -> str:
    """What was expected and what came, for a claim that was judged."""
    promised, came, many = claim.promised.value, claim.came.value, run.noun.many
    before, now = (format_claimed(run, claim, value) for value in (promised, came))
    name = run.quote_class(run.review.positive)
    if claim.metric in _SHARES:
        before, now = per_hundred(promised), per_hundred(came)
        now = now.removesuffix(" of 100") if before.endswith(" of 100") else now
        what = {
            "hit_rate": f"{run.target} to be {name} for {before} picked {many}",
            "range_coverage": f"{before} values to lie inside their range",
            "accuracy": f"{before} {many} to get the right class",
        }[claim.metric]
        return f"We expected {what}. It was {now}."
    if claim.metric == "profit":
        how = (
            "as measured"
            if run.review.effect
            else f"if {describe_success(Amounts.of(run.review.run.scoring))}"
        )
        return f"We expected a gain of {before} after costs. It was {now}, {how}."
    if claim.metric == "oe_ratio":
        return f"For every 100 cases of {name} that the model foretold, {now} came."
    if claim.metric == "calibration_slope":
        way = "too sure" if came < 1 else "too cautious"
        return "" if claim.kept else f"The probabilities are now {way}."
    if claim.metric == "mean_error":
        way = "high" if came > 0 else "low"
        return f"On average the predictions were {format_claimed(run, claim, abs(came))} too {way}."
    if claim.metric in ("rmse", "mae"):
        return f"We expected a typical error of {before} ({claim_title(run, claim)}). It was {now}."
    restated = claim is run.review.headline and run.review.by_share and not run.review.selective
    share = " for picking that share of the " + many if restated else ""
    return f"{claim_title(run, claim)} was {now}, against a promise of {before}{share}."
