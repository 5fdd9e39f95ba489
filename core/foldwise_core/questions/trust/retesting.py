"""Test the chosen model under the lenient reading of each open question, to show both figures."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.design.rules import LEAKS, columns_of
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.findings import Finding
from foldwise_core.questions.trust.stored_retests import with_retest
from foldwise_core.results import Results
from foldwise_core.splitting.fold_count import fold_count
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Study

_FOLDS = 5
_MANY_ROWS = 20_000  # from here, three folds tell as much
_MOST_RETESTS = 3


def add_other_readings(
    results: Results, engine: Engine, stop: Event | None, say: Callable[[str], None]
) -> Results:
    """A question whose test is stopped, or cannot be run, is asked with no second figure."""
    inferred = enumerate(results.study.design.inferred)
    asked = [(place, each.finding) for place, each in inferred if each.source == "cautious"]
    asked = [each for each in asked if each[1].code != "recent_outcomes"]  # it has both rates
    if not asked or results.state != "complete" or not (chosen := Leaderboard(results).chosen):
        return results
    with suppress(Cancelled):
        for place, finding in asked[:_MOST_RETESTS]:
            say("Testing the other reading")
            with suppress(UserError):
                study = _lenient_study(results.study, finding)
                for model, tested in engine.retest(study, [chosen], stop).items():
                    results = with_retest(results, model, str(place), tested)
    return results


def _lenient_study(study: Study, finding: Finding) -> Study:
    recipe = study.recipe
    if finding.code in LEAKS:
        back = columns_of(finding)
        recipe = replace(recipe, ignored=tuple(n for n in recipe.ignored if n not in back))
    else:
        recipe = replace(recipe, split="kfold", time=None)
    folds = min(_FOLDS if len(study.rows) < _MANY_ROWS else 3, fold_count(study))
    split = "kfold" if recipe.split == "loo" else recipe.split
    return make_study(study.data, replace(recipe, split=split, folds=folds, repeats=1))
