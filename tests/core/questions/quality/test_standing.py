"""Good is said only of a lead that holds however it is looked at."""

import numpy as np
import pytest
from made_predictions import given
from plain_words import has_jargon
from scipy.special import expit

from foldwise_core.questions.quality.standing import standing
from foldwise_core.recipe import PredictionColumns, ScoringOptions


def first(analysis):
    answer = analysis.main_answers[0]
    assert len(answer.full_text.split()) <= 45 and not has_jargon(answer.full_text)
    return answer, standing(analysis, analysis.chosen).flaw


def amounts(actual, predicted):
    model = PredictionColumns("vendor", predicted=("predicted",))
    return given({"actual": actual, "predicted": predicted}, model, task="regression")


def risks(stated, true, **scoring):
    happens = np.random.default_rng(1).random(len(true)) < true
    columns = {"actual": np.where(happens, "yes", "no"), "score": stated}
    return given(columns, scoring=ScoringOptions(**scoring))


@pytest.mark.parametrize(
    ("factor", "flaw"), [(1.25, "too_high"), (0.8, "too_low"), (1, None), (1.02, None)]
)
def test_a_clear_and_large_bias_is_named_with_its_direction(factor, flaw):
    random = np.random.default_rng(0)
    usual = random.lognormal(6, 0.6, 1000)
    actual = usual * random.normal(1, 0.1, 1000)
    answer, found = first(amounts(actual, usual * factor))
    assert (found, answer.level) == (flaw, "caution" if flaw else "good")
    if flaw:
        bias = abs(np.mean(usual * factor - actual))
        assert f"{flaw.replace('_', ' ')}, by {bias:.3g} on average" in answer.text


@pytest.mark.parametrize("skilled", [False, True])
def test_skill_that_lies_only_in_a_few_giant_rows_is_not_good(skilled):
    random = np.random.default_rng(0)
    actual = np.r_[random.normal(1000, 200, 492), random.normal(50_000, 9000, 8)]
    predicted = actual + random.normal(0, 60, 500)
    if not skilled:
        predicted[:492] = random.permutation(predicted[:492])
    analysis = amounts(actual, predicted)
    answer, flaw = first(analysis)
    assert (flaw, answer.level) == ((None, "good") if skilled else ("giants", "caution"))
    assert ("Without its 8 largest rows" in answer.text) != skilled
    assert ("clearly beats" in analysis.verdict.text) == skilled


@pytest.mark.parametrize("zeros", [0, 0.9])
def test_a_sound_model_of_a_long_tail_stays_good(zeros):
    random = np.random.default_rng(0)
    usual = random.lognormal(6, 1, 3000) * (random.random(3000) >= zeros)
    assert first(amounts(usual * random.gamma(9, 1 / 9, 3000), usual))[0].level == "good"


def test_the_best_of_many_guesses_on_twenty_rows_is_seldom_good():
    models = [PredictionColumns(name, score=name) for name in "abcdefgh"]
    seen = []
    for seed in range(30):
        scores = np.random.default_rng(seed).random((8, 20))
        columns = {"actual": ["yes", "no"] * 10} | dict(zip("abcdefgh", scores, strict=True))
        analysis = given(columns, *models)
        seen.append(standing(analysis, analysis.chosen))
    assert any(each.flaw == "picking" for each in seen)
    assert sum(each.clear for each in seen) <= 1


@pytest.mark.parametrize(("metric", "flaw"), [("accuracy", "shown"), ("roc_auc", None)])
def test_the_lead_must_hold_by_the_score_that_is_shown(metric, flaw):
    true = expit(np.random.default_rng(0).normal(-3.5, 1.1, 4000))
    analysis = risks(true, true, metric=metric)
    assert first(analysis)[1] == flaw
    assert ("clearly beats guessing" in analysis.verdict.text) == (flaw is None)


def test_where_few_are_found_the_ranking_leads():
    true = expit(np.random.default_rng(0).normal(-2.8, 1.5, 6000))
    analysis = risks(true, true)
    happens = analysis.study.actual == analysis.study.classes.index("yes")
    assert 0.1 < (true >= 0.5)[happens].mean() < 0.2
    top = happens[np.argsort(-true)[:600]].sum() / happens.sum()
    answer, _ = first(analysis)
    assert answer.headline == f'Its top tenth holds {top:.0%} of all "yes" rows'
    assert answer.level == "caution"


@pytest.mark.parametrize("factor", [1, 2.3])
def test_one_band_of_risks_that_is_out_twofold_is_neither_good_nor_said_to_hold(factor):
    stated = np.resize([0.025, 0.3, 0.6, 0.9], 8000)
    analysis = risks(stated, np.where(stated < 0.1, factor * stated, stated))
    held = "The probabilities hold in this test" in [a.headline for a in analysis.all_answers]
    answer, flaw = first(analysis)
    assert (held, answer.level, flaw) == (
        (True, "good", None) if factor == 1 else (False, "caution", "risks")
    )
