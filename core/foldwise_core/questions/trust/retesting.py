"""Run the harder tests that the signs in the data call for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Event

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.design.signs import Sign, find_signs
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.findings import Finding
from foldwise_core.questions.trust.harder_tests import harder_test
from foldwise_core.questions.trust.stored_signs import with_retest, with_signs
from foldwise_core.results import Results
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Study

_FOLDS = 5
_MANY_ROWS = 20_000  # from here, three folds tell as much


def add_harder_tests(
    results: Results,
    checked: Sequence[Finding],
    engine: Engine,
    stop: Event | None = None,
    say: Callable[[str], None] = lambda text: None,
) -> Results:
    """The results with each sign, and the predictions of its test.

    The chosen model goes first. Only if its score falls do the others follow, so that each has a
    score of its own. A sign whose test is stopped, or cannot be run, stays untested.
    """
    signs = find_signs(results.study, checked) if results.state == "complete" else []
    run = Leaderboard(results)
    if not signs or run.chosen is None:
        return results
    results = with_signs(results, signs)
    others = [name for name in run.candidates if name != run.chosen]
    with suppress(Cancelled):
        for sign in signs:
            say("Running a harder test")
            with suppress(UserError):
                study = _harder_study(results.study, sign)
                for models in ([run.chosen], others):
                    for model, tested in engine.retest(study, models, stop).items():
                        results = with_retest(results, model, sign, tested)
                    test = harder_test(ScoredRun(results), run.chosen, sign)
                    if test and not test.failed:
                        break
    return results


def _harder_study(study: Study, sign: Sign) -> Study:
    """The study after the sign's fix, with few folds."""
    recipe = sign.fix.applied_to(study.recipe)
    folds = _FOLDS if len(study.rows) < _MANY_ROWS else 3
    if study.recipe.split in ("kfold", "time", "blocks"):
        folds = min(folds, recipe.folds)
    split = "kfold" if recipe.split == "loo" else recipe.split
    return make_study(study.data, replace(recipe, split=split, folds=folds, repeats=1))
