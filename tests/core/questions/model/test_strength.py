from dataclasses import replace

import numpy as np
import pytest
from engine_studies import plain_frame, study_of
from plain_words import has_jargon

from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.model.answers import which_model
from foldwise_core.recipe import ModelChoice

UNTRIED = "A stronger model may do better."


@pytest.fixture(scope="module")
def quick():
    return Engine(1).run(study_of(plain_frame(), "regression", ["ridge", "tree"], folds=10))


def with_ensemble(results, test, **changes):
    ensemble = replace(results["ridge"], name="ensemble", title="Ensemble", test=test)
    models = (*results.recipe.models, ModelChoice("ensemble", "ensemble"))
    study = replace(results.study, recipe=replace(results.recipe, models=models))
    return replace(results, study=study, models=(*results.models, ensemble), **changes)


def with_errors_times(results, factor):
    test = results["ridge"].test
    return replace(test, predicted=test.actual + (test.predicted - test.actual) * factor)


def said(results):
    text = which_model(analyse(results, ())).full_text
    assert not has_jargon(text)
    return text


def test_a_quick_run_does_not_pass_for_the_limit(quick):
    assert said(quick).endswith(UNTRIED)


def test_a_clear_gain_is_given_with_both_scores(quick):
    text = said(with_ensemble(quick, with_errors_times(quick, 0.5)))
    assert text.startswith("Use Ensemble. Trying harder took the error from ")
    assert "(Ridge regression) to " in text
    assert text.endswith("a clear gain.")


def test_a_gain_within_chance_is_not_called_clear_and_the_simpler_model_stays(quick):
    factor = np.where(quick["ridge"].test.fold % 2, 0.8, 1.1)
    text = said(with_ensemble(quick, with_errors_times(quick, factor)))
    assert text.startswith("Use Ridge regression.")
    assert text.endswith("which could be luck. Ridge regression is simpler.")


def test_no_gain_is_said_plainly(quick):
    text = said(with_ensemble(quick, with_errors_times(quick, 1.1)))
    assert text.endswith("A stronger model found no more.")


def test_an_ensemble_that_failed_or_was_stopped_says_nothing_of_the_limit(quick):
    test = with_errors_times(quick, 3)
    assert said(with_ensemble(quick, None)).endswith(UNTRIED)
    assert said(with_ensemble(quick, test.take(test.fold < 3), state="stopped")).endswith(UNTRIED)


def test_clusters_have_no_stronger_model():
    results = Engine(1).run(study_of(plain_frame(60), "clustering", ["kmeans"]))
    assert "stronger" not in said(results)


@pytest.mark.parametrize(("factor", "words"), [(1.01, "small, but more than"), (1.5, "clearly")])
def test_a_sure_but_tiny_lead_is_called_small(quick, factor, words):
    behind = replace(quick["tree"], test=with_errors_times(quick, factor))
    assert words in said(replace(quick, models=(*quick.models[:-1], behind)))
