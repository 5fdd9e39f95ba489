"""Do some columns add anything to the others? A likelihood-ratio test, and the held-out gain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isnan

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.figure import Figure, View
from foldwise_core.format_values import UNDEFINED, format_amount
from foldwise_core.questions.drawing import Undrawable, sample_indices
from foldwise_core.questions.odds.ratios import has_odds, rarer_events, terms_of
from foldwise_core.questions.odds.regression import fit_logistic, likelihood_ratio_test
from foldwise_core.questions.odds.terms import TermMatrix, usable_inputs
from foldwise_core.scoring.comparison import SIGNIFICANT
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.format_scores import (
    format_p,
)
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.metrics.sufficient_stats import nanmean
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.splitting.splits import make_shuffled_folds, make_splits, split_constraints
from foldwise_core.study.design import Design
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote

_MOST_FOLDS = 10
_MOST_TRAINING_ROWS = 20_000
_FEWEST_EVENTS_A_TERM = 3  # with fewer, the chi-squared test raises false alarms
_SMALL_GAIN = 0.005  # of AUC


@dataclass(frozen=True)
class AddedValue:
    columns: tuple[str, ...]
    others: int  # columns
    statistic: float
    freedom: int
    p_value: float
    auc_without: float  # of held-out rows
    auc_with: float

    @property
    def clear(self) -> bool:
        return self.p_value < SIGNIFICANT


def added_value(run: ScoredRun, columns: tuple[str, ...]) -> AddedValue:
    return run.cached(("added value", columns), lambda: _measure(run, columns))


def _measure(run: ScoredRun, columns: tuple[str, ...]) -> AddedValue:
    usable = usable_inputs(run.study)
    for name in (name for name in columns if name not in usable):
        raise Undrawable(
            f"{quote(name, 30)} is not an input of this run that is a number or a category."
        )
    terms = terms_of(run)
    if (events := rarer_events(terms)) < _FEWEST_EVENTS_A_TERM * len(terms.terms):
        raise Undrawable(
            f"{run.noun.count(events)} of the rarer outcome are too few to test "
            f"{pluralise(len(terms.terms), 'term')}. Leave out some columns, and run again."
        )
    tested = terms.of(columns)
    statistic, freedom, p_value = likelihood_ratio_test(terms.x, terms.y, terms.design, tested)
    without, with_them = _held_out_aucs(run.study, terms, tested)
    return AddedValue(
        columns=columns,
        others=len(usable) - len(columns),
        statistic=statistic,
        freedom=freedom,
        p_value=p_value,
        auc_without=float(without),
        auc_with=float(with_them),
    )


def _held_out_aucs(study: Study, terms: TermMatrix, tested: np.ndarray) -> np.ndarray:
    """Without the terms and with them: the mean over the folds of the run's first repeat."""
    if study.recipe.split == "loo":
        splits = make_shuffled_folds(
            study.rows, split_constraints(study), _MOST_FOLDS, study.recipe.seed
        )
    else:
        splits = [split for split in make_splits(study) if not split.repeat]
    weight, aucs = terms.design.weights(len(terms.y)), np.full((2, len(splits)), np.nan)
    for fold in thin_evenly(np.arange(len(splits)), 2 * _MOST_FOLDS):
        train, test = (
            np.flatnonzero(np.isin(terms.rows, rows))
            for rows in (splits[fold].train, splits[fold].test)
        )
        train = sample_indices(train, _MOST_TRAINING_ROWS)
        if len(np.unique(terms.y[train])) < 2:
            continue
        for side, x in enumerate((terms.x[:, ~tested], terms.x)):
            fit = fit_logistic(x[train], terms.y[train], Design(counts=weight[train]))
            score = fit.log_odds(x[test])
            aucs[side, fold] = BinaryRanking(terms.y[test], score, weight[test]).areas()[0]
    return nanmean(aucs)


def added_answer(run: ScoredRun, found: AddedValue) -> Answer:
    names = join_words((quote(name, 30) for name in found.columns), 3)
    one, gain = len(found.columns) == 1, found.auc_with - found.auc_without
    adds, it = ("adds", "it") if one else ("add", "them")
    others = {0: "a formula with no inputs", 1: "the other column"}.get(
        found.others, "the other columns"
    )
    p_value = format_p(found.p_value)
    level: AnswerLevel = "unknown"
    if not found.freedom:
        headline = f"{names} {adds} nothing to {others}"
        text = "The values never vary, or follow from those of other columns."
    elif not found.clear:
        headline = f"No clear sign that {names} {adds} to {others}"
        text = (
            f"In a plain logistic regression, luck could explain the better fit ({p_value}). An "
            "effect that is small, or that is not a steady rise or fall, can be missed."
        )
    else:
        level = "good" if gain >= _SMALL_GAIN else "unknown"
        little = "" if level == "good" or isnan(gain) else ", but little"
        headline = f"{names} {adds} to {others}{little}"
        text = f"In a plain logistic regression, luck would rarely fit so much better ({p_value})."
    if not isnan(gain):
        name = run.quote_class(run.scoring.positive, 20)
        text += (
            f" On unseen {run.noun.many}, it ranks one that is {name} above one that is not "
            f"{found.auc_with:.1%} of the time, against {found.auc_without:.1%} without {it}."
        )
    figures = (
        KeyFigure(f"AUC without {it}", f"{found.auc_without:.3f}", f"on unseen {run.noun.many}"),
        KeyFigure(f"AUC with {it}", f"{found.auc_with:.3f}", f"{gain:+.3f}"),
        KeyFigure("Could it be luck?", p_value, "likelihood-ratio test"),
    )
    title = f"{'Does' if one else 'Do'} {names} help to predict {run.target}?"
    return Answer(
        question=Heading.WHY,
        level=level,
        headline=headline,
        text=text,
        numbers={"p_value": found.p_value, "auc_with": found.auc_with, "auc_gain": gain},
        figures=("added_value", "main_drivers"),
        detail=f"The likelihood-ratio test of {names} has chi-squared {found.statistic:.1f} on "
        f"{pluralise(found.freedom, 'degree')} of freedom.",
        decision=Decision(title, () if isnan(gain) else figures),
    )


def is_asked(run: ScoredRun) -> bool:
    return has_odds(run) and run.scoring.added_column is not None


def does_it_add(run: Analysis) -> Iterator[Answer]:
    if not is_asked(run):
        return
    column = str(run.scoring.added_column)
    try:
        answer = added_answer(run, added_value(run, (column,)))
    except Undrawable as reason:
        yield Answer(
            Heading.WHY, "unknown", f"No test of what {quote(column, 30)} adds", str(reason)
        )
        return
    deciding = run.new_rows or Amounts.of(run.scoring).priced  # then that decision opens the brief
    yield replace(answer, decision=None) if deciding else answer


def added_value_figure(run: Analysis, view: View) -> Figure:
    if run.running:
        raise Undrawable("The column is tested when the run has ended.")
    found = added_value(run, (str(run.scoring.added_column),))
    lines = {
        "ROC AUC without it": found.auc_without,
        "ROC AUC with it": found.auc_with,
        "Gain": found.auc_with - found.auc_without,
        "Likelihood-ratio chi-squared": found.statistic,
        "Degrees of freedom": found.freedom,
        "p": found.p_value,
    }
    values = [UNDEFINED if isnan(x) else format_amount(x, 3) for x in lines.values()]
    return Figure(
        key="added_value",
        shape="table",
        title=f"What {quote(found.columns[0], 30)} adds",
        table=pd.DataFrame({"Measure": list(lines), "Value": values}),
        caption="Plain logistic regression, with the column and without. The AUCs are of rows that "
        "it did not learn from. The test uses all rows, and is keener than comparing two AUCs.",
    )
