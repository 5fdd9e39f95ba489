import numpy as np
import pandas as pd
import pytest
from engine_studies import study_of

from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.why.simple_rules import first_rule, rules_figure, simple_rules
from foldwise_core.results import Results


def members(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    frame["plan"] = random.choice(["monthly", "yearly"], rows)
    frame["months"] = random.integers(1, 21, rows)
    return frame, random


def analysis_of(frame, left, **settings):
    frame = frame.assign(**{"class": np.where(left, "yes", "no")})
    study = study_of(frame, **settings)
    results = Results(study, (), "")
    return analyse(results.with_scoring(study.recipe.with_scoring(positive="yes").judging))


def test_a_planted_rule_is_found_with_its_size_and_true_rate():
    frame, random = members()
    inside = (frame["plan"] == "monthly") & (frame["months"] <= 6)
    run = analysis_of(frame, random.random(len(frame)) < np.where(inside, 0.7, 0.1))
    rule = simple_rules(run)[0]
    assert (rule.words, rule.size) == ("plan is monthly and months is up to 6", inside.sum())
    assert rule.low < 0.7 < rule.high and rule.checked == pytest.approx(rule.size / 2, rel=0.2)
    assert f"{rule.size} rows" in next(first_rule(run)).text
    assert rules_figure(run, None).table["Rule"][0] == rule.words


def test_noise_gives_hardly_any_rule():
    found = 0
    for seed in range(20):
        frame, random = members(400, seed)
        found += len(simple_rules(analysis_of(frame, random.random(400) < 0.3)))
    assert found <= 1


def test_no_rule_is_about_a_few_subjects_with_many_rows():
    frame, _ = members(1200)
    frame["who"] = [f"p{n // 60}" for n in range(1200)]
    frame["team"] = np.where(frame.index < 240, "small", "large")
    assert simple_rules(analysis_of(frame, frame.index < 240))[0].words.startswith(("team", "who"))
    rules = simple_rules(analysis_of(frame, frame.index < 240, group="who"))
    assert not [rule for rule in rules if "small" in rule.words]
