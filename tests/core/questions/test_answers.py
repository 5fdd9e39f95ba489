"""The first three answers, on data where each sentence would be false if it were careless."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_predictions import given
from made_up_files import customers
from plain_words import has_jargon

from foldwise_core.api import batch
from foldwise_core.api.examples import EXAMPLES
from foldwise_core.api.loading import load_example
from foldwise_core.api.running import Engine, run_setup
from foldwise_core.questions.figure_set import exported_figures
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.recipe import ScoringOptions

QUICK = {"folds": 5, "no_learning_curve": True, "workers": 1}


def trained(frame, **options):
    return batch.evaluate(frame, QUICK | options).analysis


def scored(rate=0.3, strength=2.0, rows=2000, **scoring):
    random = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(-(np.log(rate / (1 - rate)) + strength * random.normal(size=rows))))
    actual = np.where(random.random(rows) < risk, "yes", "no")
    return given({"actual": actual, "score": risk}, scoring=ScoringOptions(**scoring))


@pytest.mark.parametrize("key", ["customers", "wines", "diabetes", "extras", "irises"])
def test_the_first_answer_is_short_and_plain_for_every_task(key):
    assert key in {example.key for example in EXAMPLES}
    setup = load_example(key)
    setup = replace(setup, recipe=replace(setup.recipe, folds=3, learning_curve=False))
    with Engine(1) as engine:
        first, *_ = run_setup(setup, engine).analysis(setup.recipe).all_answers
    assert first.question == "How good?" and first.level in ("good", "caution")
    assert len(first.full_text.split()) <= 45 and not has_jargon(first.full_text)


def test_the_counts_are_those_of_the_matrix_and_are_set_against_guessing():
    analysis = scored()
    cells = analysis.card(analysis.chosen).cells("yes")
    first = analysis.main_answers[0]
    assert first.level == "good"
    assert f"it finds {cells.tp:,.0f}, with {cells.fp:,.0f} false alarms" in first.text
    assert f"guessing gets {per_hundred((cells.tp + cells.fn) / 2000)}" in first.text


def test_noise_and_a_small_lead_are_not_called_good():
    assert scored(strength=0.01).main_answers[0].headline == "Not clearly better than guessing"
    assert scored(strength=0.01).main_answers[2].headline == "No model to recommend"
    slight = scored(strength=0.4, rate=0.5).main_answers[0]
    assert slight.level == "caution" and "not by much" in slight.text


def test_a_rare_class_that_is_never_flagged_is_told_by_its_ranking():
    first = scored(rate=0.01, strength=1.0, rows=20_000).main_answers[0]
    assert first.level == "caution" and "A random tenth holds 10%" in first.text


def test_a_serious_finding_takes_over_the_first_answer():
    frame = customers()[["left"]].assign(refund=lambda f: (f["left"] == "Yes") * 5)
    quality, trust, model = trained(frame, target="left", models="logistic").main_answers
    assert (quality.level, trust.level, model.level) == ("bad", "bad", "unknown")
    assert '"refund"' in quality.text and not has_jargon(quality.text)


def test_a_score_that_favours_the_baseline_is_not_said_to_beat_guessing():
    analysis = scored(metric="specificity")
    assert analysis.ranked[0] == "baseline"
    assert "clearly beats guessing" not in analysis.verdict.text
    assert analysis.main_answers[2].headline == "Rank by another score"


def _curved(bend):
    random = np.random.default_rng(1)
    x = random.normal(size=(1500, 2))
    return pd.DataFrame(
        {
            "a": x[:, 0],
            "b": x[:, 1],
            "y": x[:, 0] + bend * np.abs(x[:, 1]) + random.normal(size=1500),
        }
    )


def test_the_simpler_model_wins_a_tie_and_loses_a_clear_gap():
    tie = trained(_curved(0.4), target="y", models="boosting,ridge")
    assert (tie.best, tie.chosen) == ("boosting", "ridge")
    assert "no clear gain" in tie.main_answers[2].text and "simpler" in tie.verdict.text
    assert "rounds" in exported_figures(
        trained(_curved(0.4), target="y", models="boosting,ridge", no_learning_curve=False)
    )
    clear = trained(_curved(2.0), target="y", models="boosting,ridge")
    assert clear.chosen == "boosting" and "clearly better" in clear.main_answers[2].text


@pytest.mark.parametrize(("gap", "wanted"), [(0.01, "agglomerative"), (0.2, "kmeans")])
def test_an_unstable_clustering_gives_way_only_to_one_that_scores_about_as_well(
    gap, wanted, monkeypatch
):
    analysis = trained(_curved(0).iloc[:100], task="clustering")
    monkeypatch.setattr(
        "foldwise_core.analysis.recommendation.stability",
        lambda run, name: 0.55 if name == "kmeans" else 0.97,
    )
    analysis.value = {"kmeans": 0.5, "agglomerative": 0.5 - gap, "baseline": 0.0}.get
    assert (analysis.best, analysis.recommended) == ("kmeans", wanted)


@pytest.mark.parametrize(
    ("share", "words"), [(0, "0 of 100"), (0.004, "4 of 1,000"), (0.9999, "over 999 of 1,000")]
)
def test_a_share_is_never_rounded_to_none_or_all(share, words):
    assert per_hundred(share) == words
