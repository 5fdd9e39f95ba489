"""The table of odds ratios, and the formula that they come from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import isnan

import numpy as np
import pandas as pd
from scipy.special import logit

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.answer import Answer, Heading
from foldwise_core.figure import Figure, View
from foldwise_core.format_values import UNDEFINED, format_amount
from foldwise_core.questions.drawing import Undrawable
from foldwise_core.questions.odds.regression import LogisticFit, fit_logistic
from foldwise_core.questions.odds.terms import Term, TermMatrix, term_matrix, usable_inputs
from foldwise_core.wording import join_words, pluralise, quote, shorten

_INTERCEPT = Term("(intercept)")
_EVENTS_A_TERM = 10
_LONGEST_FORMULA = 8  # terms, for one that is written out


def has_odds(run: ScoredRun) -> bool:
    """Not with follow-up, where a row that left early has no outcome to count."""
    recipe = run.results.recipe
    return recipe.trains and run.two_classes and not recipe.follow_up


def terms_of(run: ScoredRun) -> TermMatrix:
    return run.cached("terms", lambda: term_matrix(run.study, str(run.scoring.positive)))


def rarer_events(terms: TermMatrix) -> float:
    drawn = terms.design.drawn(terms.design.weights(len(terms.y)))
    return float(min(drawn @ terms.y, drawn @ ~terms.y))


def _fitted(run: Analysis) -> tuple[TermMatrix, LogisticFit]:
    measured = run.finished and "driver_sums" in run.results[run.model].tables
    if not (has_odds(run) and (measured or run.scoring.added_column)):
        raise Undrawable("Odds ratios follow once the drivers have been measured.")
    terms = terms_of(run)
    fit = run.cached("odds", lambda: fit_logistic(terms.x, terms.y, terms.design))
    return terms, fit


def _separation(run: Analysis, terms: TermMatrix, fit: LogisticFit) -> str:
    """Why some or all of the odds ratios do not exist; empty if all do."""
    marked = (term.column for term, its in zip(terms.terms, fit.separated[1:], strict=True) if its)
    columns = list(dict.fromkeys(marked))
    if not columns:
        return ""
    if not np.isnan(fit.estimates[1:]).all():
        return (
            f"Some values of {join_words((quote(name, 30) for name in columns), 3)} go with only "
            "one outcome (the classes separate), so their odds ratios are blank."
        )
    inside, outside = terms.x[terms.y], terms.x[~terms.y]
    apart = (inside.min(0) > outside.max(0)) | (inside.max(0) < outside.min(0))
    alone = [term.column for term, its in zip(terms.terms, apart, strict=True) if its]
    cause = quote(alone[0], 30) if alone else "a mix of the columns"
    return (
        f"The classes separate: {cause} leaves no doubt of {run.target} in these rows, so the odds "
        "ratios would be infinite. Leave out any column that gives the answer away, use fewer "
        "columns, or add rows."
    )


def _coefficients(run: Analysis) -> tuple[TermMatrix, LogisticFit]:
    """With the intercept moved to any real share (prior correction)."""
    terms, fit = _fitted(run)
    if real := run.scoring.prevalence:
        share = np.average(terms.y, weights=terms.design.row_weights)
        shift = (logit(real) - logit(share)) * (np.arange(len(fit.coefficients)) == 0)
        fit = replace(fit, coefficients=fit.coefficients + shift)
    return terms, fit


def _odds(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(log_odds, -700, 700))


def odds_ratios_table(run: Analysis) -> pd.DataFrame | None:
    try:
        terms, fit = _coefficients(run)
    except Undrawable:
        return None
    every = (_INTERCEPT, *terms.terms)
    notes = ("It never varies, or the terms above fix it.", _separation(run, terms, fit))
    return pd.DataFrame(
        {
            "term": [term.name for term in every],
            "odds_ratio": _odds(fit.estimates),
            "low": _odds(fit.ends[0]),
            "high": _odds(fit.ends[1]),
            "p_value": fit.p_values,
            "coefficient": fit.estimates,
            "against": [term.against for term in every],
            "note": np.select([fit.aliased, fit.separated], notes, ""),
        }
    )


def _few_people(run: Analysis, terms: TermMatrix) -> np.ndarray:
    """A line names its value and the usual one, so both need enough people."""
    few = [False]
    for term, values in zip(terms.terms, terms.x.T, strict=True):
        sides = [terms.rows]
        if term.value:
            usual = ~terms.x[
                :, [t.column == term.column and bool(t.value) for t in terms.terms]
            ].any(1)
            sides = [terms.rows[values > 0], terms.rows[usual]]
        few.append(bool(run.people.too_few_in(sides).any()))
    return np.array(few)


def _formula(run: Analysis, terms: TermMatrix, fit: LogisticFit, short: bool) -> str:
    chance = (
        f"The chance of {run.quote_class(run.scoring.positive, 24)} is 1 / (1 + exp(−z)), where"
    )
    if not short:
        return f"{chance} z is the intercept plus each value times its coefficient."
    parts = (
        f" {'−' if weight < 0 else '+'} {format_amount(abs(weight), 4)} × "
        + (f"({shorten(term.name, 40)})" if term.value else shorten(term.name, 30))
        for term, weight in zip(terms.terms, fit.estimates[1:], strict=True)
        if not isnan(weight)
    )
    return f"{chance} z = {format_amount(fit.estimates[0], 4).replace('-', '−')}{''.join(parts)}."


def _caveats(run: Analysis, terms: TermMatrix) -> Iterator[str]:
    if (events := rarer_events(terms)) < _EVENTS_A_TERM * len(terms.terms):
        yield (
            f"{run.noun.count(events)} of the rarer outcome are few for "
            f"{pluralise(len(terms.terms), 'term')}, so the ratios may be too far from 1."
        )
    if run.scoring.prevalence:
        yield "The intercept is for the real share."
    if terms.incomplete:
        yield f"Left out for a missing number: {run.noun.count(terms.incomplete)}."
    if terms.sampled:
        yield f"It uses {run.noun.count(len(terms.rows))}, drawn at random."
    if len(usable_inputs(run.study)) < len(run.study.inputs):
        yield "Dates and free text are left out."


def _ratio_cells(*log_odds: float) -> tuple[str, str]:
    """A ratio and its interval, with enough digits to show how far from 1 they reach."""
    if isnan(log_odds[0]):
        return UNDEFINED, UNDEFINED
    digits = int(np.clip(2 - np.floor(np.log10(np.abs(log_odds).max())), 3, 8))
    ratio, low, high = (format_amount(each, digits) for each in _odds(np.array(log_odds)))
    return ratio, f"{low} to {high}"


def odds_ratios(run: Analysis, view: View) -> Figure:
    terms, fit = _coefficients(run)
    separation, few = _separation(run, terms, fit), _few_people(run, terms)
    if np.isnan(fit.estimates[1:]).all():
        raise Undrawable(separation or "No input varies, so there is no odds ratio.")
    ratios, spans = zip(*map(_ratio_cells, fit.estimates, *fit.ends), strict=True)
    changes = [f"{t.value}, against {t.against}" if t.value else "1 more" for t in terms.terms]
    table = pd.DataFrame(
        {
            "Column": [term.column for term in (_INTERCEPT, *terms.terms)],
            "When it is": ["", *changes],
            "Odds ratio": ratios,
            "95% interval": spans,
            "p": np.maximum(fit.p_values, 1e-300),
            "Coefficient": [UNDEFINED if isnan(b) else format_amount(b, 4) for b in fit.estimates],
        }
    )
    blank = " A value that goes with only one outcome has none." if separation else ""
    return Figure(
        key="odds_ratios",
        shape="table",
        title=f"Odds ratios for {run.quote_class(run.scoring.positive)}",
        table=table,
        caption="What each change multiplies the odds by, all else being equal, in a logistic "
        f"regression with no penalty.{blank}",
        few_people=few,
        tips={
            "Odds ratio": "1 means no difference. The intercept's is the odds with all terms at 0.",
            "p": "How often luck alone would put it this far from 1 (Wald's test).",
            "Coefficient": "The odds ratio's logarithm, as the formula uses it.",
        },
    )


def plain_formula(run: Analysis) -> Iterator[Answer]:
    try:
        terms, fit = _coefficients(run)
    except Undrawable:
        return
    separation = _separation(run, terms, fit)
    if np.isnan(fit.estimates[1:]).all():
        headline, text = "There are no odds ratios", separation or "No input varies."
    else:
        short = len(terms.terms) <= _LONGEST_FORMULA and not _few_people(run, terms).any()
        headline = "The formula behind the odds ratios"
        text = " ".join((separation or _formula(run, terms, fit, short), *_caveats(run, terms)))
    yield Answer(Heading.WHY, "unknown", headline, text, figures=("odds_ratios",), in_brief=False)
