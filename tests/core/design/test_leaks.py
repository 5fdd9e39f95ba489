from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from checked_tables import fixed, found, ordinary, study_of

from foldwise_core.study.build import make_study


def noise(size=400, seed=1):
    return np.random.default_rng(seed).normal(size=size)


def yes(frame):
    return (frame.y == "yes").to_numpy()


GIVEAWAYS = {
    "words": lambda f: np.where(yes(f), "sent", "kept"),
    "a copy with slips": lambda f: yes(f) ^ (np.arange(len(f)) % 100 == 0),
    "a noisy number": lambda f: 10 * yes(f) + 1.7 * noise(),
    "a band in the middle": lambda f: np.where(yes(f), 0, 20 * np.sign(noise(seed=2))) + noise(),
    "zero or an amount": lambda f: np.where(yes(f), np.exp(noise()), 0),
    "many reasons": lambda f: np.where(yes(f), [f"reason {i % 9}" for i in range(400)], "none"),
    "a blank number": lambda f: np.where(yes(f), noise(), np.nan),
    "a blank date": lambda f: pd.Series(pd.date_range("2020-01-01", periods=400)).where(yes(f)),
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_one_column_gives_a_class_away(kind):
    frame = ordinary()
    study = study_of(frame.assign(later=GIVEAWAYS[kind](frame)))
    (finding,) = found(study, "leak")
    assert (finding.level, finding.column) == ("serious", "later")
    assert ("blank" in finding.seen) == ("blank" in kind)
    assert "later" in study.inputs
    assert "later" not in fixed(study, finding).inputs
    assert not found(study, "time_order")


def test_a_strong_input_is_no_leak():
    frame = ordinary()
    assert not found(study_of(frame.assign(strong=3.3 * yes(frame) + noise())), "leak")


def test_many_classes_and_a_stray_one():
    frame = ordinary(600).assign(y=[f"grade {i % 6}" for i in range(600)])
    frame["points"] = (np.arange(600) % 6 * 5) % 6 * 10 + noise(600)
    frame.loc[:1, "y"] = "typo"
    assert [finding.column for finding in found(study_of(frame), "leak")] == ["points"]


def test_blanks_that_mark_one_class_of_three():
    frame = ordinary(450).assign(y=["open", "paid", "cancelled"] * 150)
    frame["refund"] = np.where(frame.y == "cancelled", noise(450), np.nan)
    (finding,) = found(study_of(frame), "leak")
    assert '"cancelled"' in finding.seen


def test_two_flags_together():
    frame = ordinary()
    flag = noise() > 0
    frame = frame.assign(first=flag.astype(int), second=(flag ^ yes(frame)).astype(int))
    study = study_of(frame)
    (finding,) = found(study, "leak")
    assert set(finding.fix.ignore) == {"first", "second"}
    fixed(study, finding)


def test_a_column_for_each_class():
    frame = ordinary(500).assign(y=list("vwxyz") * 100)
    frame = frame.join(pd.get_dummies(frame.y, prefix="is").astype(int))
    (finding,) = found(study_of(frame), "leak")
    assert len(finding.fix.ignore) >= 4


def test_a_class_made_from_a_difference():
    frame = ordinary().assign(due=100 + 30 * noise())
    frame["paid"] = frame.due + np.where(yes(frame), 1, -1) * (0.01 + np.abs(noise(seed=3)))
    (finding,) = found(study_of(frame), "leak")
    assert set(finding.fix.ignore) == {"due", "paid"}


def test_classes_that_lie_far_apart_are_easy_and_no_leak():
    frame = ordinary(300).assign(y=list("pqr") * 100)
    frame["a"] += 12 * (frame.y == "q")
    frame["b"] -= 24 * (frame.y == "r")
    assert not found(study_of(frame), "leak")


def test_a_word_in_free_text():
    frame = ordinary()
    ends = np.where(yes(frame), "written off", "settled")
    notes = [f"called on day {n} and the account was {end} in time" for n, end in enumerate(ends)]
    (finding,) = found(study_of(frame.assign(notes=notes)), "leak")
    assert '"settled"' in finding.message
    notes = np.random.default_rng(0).permutation(notes)
    assert not found(study_of(frame.assign(notes=notes)), "leak")


AMOUNTS = {
    "a noisy multiple": (lambda y: {"later": 1.2 * y + 0.08 * y.std() * noise()}, 1),
    "a logarithm": (lambda y: {"later": np.log(y)}, 1),
    "a sum": (lambda y: {"later": y + 40 * noise(), "rest": -40 * noise()}, 2),
    "a small difference": (lambda y: {"later": y + 900 * noise(), "cost": 900 * noise()}, 2),
    "a product": (lambda y: {"later": y / np.exp(noise()), "units": np.exp(noise())}, 2),
    "a sum with blanks": (
        lambda y: {"later": y + 40 * noise(), "rest": np.where(noise(seed=5) > 1.5, None, noise())},
        2,
    ),
}


@pytest.mark.parametrize("kind", AMOUNTS)
def test_an_amount_is_given_away(kind):
    frame = ordinary()
    frame["y"] = np.exp(2 + frame.a + noise(seed=4) / 2)
    make, columns = AMOUNTS[kind]
    assert not found(study_of(frame), "leak")
    study = study_of(frame.join(pd.DataFrame(make(frame.y)).astype(float)))
    (finding,) = found(study, "leak")
    assert finding.column == "later"
    assert len(finding.fix.ignore) == columns
    fixed(study, finding)


def test_a_label_is_given_away():
    frame = ordinary()
    frame = frame.assign(x=(frame.b > 1).astype(int), later=np.where(frame.b > 1, "p", "q"))
    (finding,) = found(study_of(frame.drop(columns="b"), ["y", "x"]), "leak")
    assert '"later"' in finding.seen
    assert '"x"' in finding.seen


def test_luck_among_many_columns_is_no_leak():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 1500))).add_prefix("g")
    assert not found(study_of(frame.assign(y=["ill"] * 5 + ["well"] * 19)), "leak")


def test_copies_do_not_make_a_column_look_like_a_leak():
    assert not found(study_of(pd.concat([ordinary(40)] * 4)), "leak")


def test_sealed_rows_are_never_looked_at():
    frame = ordinary()
    frame["later"] = np.where(np.arange(400) < 200, yes(frame), ~yes(frame))
    study = study_of(frame)
    assert not found(study, "leak")
    assert found(make_study(replace(study.data, sealed=np.arange(200, 400)), study.recipe), "leak")


def test_an_amount_that_only_one_class_has():
    frame = ordinary()
    frame["recovered"] = np.where(yes(frame) & (noise() > -0.3), np.exp(noise(seed=2)), 0)
    (finding,) = found(study_of(frame), "leak")
    assert '"recovered" is not zero' in finding.seen
    assert not found(study_of(frame.assign(recovered=frame.recovered.to_numpy()[::-1])), "leak")


@pytest.mark.parametrize("pattern", ["{year}{answer}", "{answer}-{year}", "N/{year}/{answer}"])
def test_a_code_that_holds_the_answer_is_a_leak_and_no_subject(pattern):
    frame = ordinary().assign(year=1950 + np.random.default_rng(0).integers(70, size=400))
    answers = np.where(yes(frame), "FAIL", "PASS")
    codes = [pattern.format(year=y, answer=a) for y, a in zip(frame.year, answers, strict=True)]
    study = study_of(frame.assign(file_ref=codes))
    (finding,) = found(study, "leak")
    assert finding.column == "file_ref"
    assert not found(study, "repeated_subjects") + found(fixed(study, finding), "repeated_subjects")


def test_three_categories_among_many_measurements():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 90))).add_prefix("g")
    parts = {name: random.choice(["p", "q"], 200) for name in ("strain", "diet", "light")}
    scales = {f"scale {n}": random.integers(11, size=200) for n in range(4)}
    frame = frame.assign(**parts, **scales, y=list(map("".join, zip(*parts.values(), strict=True))))
    (finding,) = found(study_of(frame), "leak")
    assert set(finding.fix.ignore) == set(parts)


def test_every_leaking_column_is_named_in_full():
    frame, stem = ordinary(), "a_long_name_" * 8
    columns = {f"{stem}leave": 10 * yes(frame) + noise(), f"{stem}stay": noise() - 10 * yes(frame)}
    said = " ".join(finding.seen for finding in found(study_of(frame.assign(**columns)), "leak"))
    assert all(name in said for name in columns)


def walk(rows=3_000, seed=1):
    level = pd.Series(100 + noise(rows, seed).cumsum())
    frame = pd.DataFrame({"day": pd.date_range("2010-01-01", periods=rows), "y": level})
    lags = {"before": level.shift(), "last week": level.shift(1).rolling(7).mean()}
    return frame.assign(**lags, volume=noise(rows, 9))


@pytest.mark.parametrize("changes", [{}, {"split": "time", "time": "day"}])
def test_earlier_values_of_a_series_are_fair_and_later_ones_are_not(changes):
    frame = walk()
    assert not found(study_of(frame, **changes), "leak")
    late = {
        "next": frame.y.shift(-1),
        "about": frame.y + noise(3_000, 5) / 4,
        "step": frame.y.diff(),
    }
    for name, values in late.items():
        (finding,) = found(study_of(frame.assign(**{name: values}), **changes), "leak")
        assert finding.fix.ignore == (name,)


def test_lags_of_several_series_in_one_file():
    frame = pd.concat([walk(300, seed) for seed in range(4)])
    frame[["y", "before"]] += np.repeat(np.arange(4) * 50.0, 300)[:, None]
    assert not found(study_of(frame.drop(columns="last week"), split="time", time="day"), "leak")


def test_the_state_of_the_day_before_is_fair():
    state = pd.Series(np.where(np.arange(900) // 110 % 2, "on", "off"))
    frame = ordinary(900).assign(y=state, yesterday=state.shift())
    assert not found(study_of(frame, split="time"), "leak")
    assert found(study_of(frame.assign(yesterday=state), split="time"), "leak")


def test_a_file_sorted_by_its_target_hides_no_leak():
    frame = ordinary().assign(y=noise(), later=noise() + noise(seed=2) / 12).sort_values("y")
    assert found(study_of(frame), "leak")


def test_both_parts_of_a_series_total_are_left_out():
    season = 600 * np.sin(np.arange(700) / 58)
    members = 3_000 + 3 * season + 330 * noise(700, 1)
    visitors = 900 + season + 400 * noise(700, 2)
    day = pd.date_range("2024-01-01", periods=700)
    frame = pd.DataFrame({"day": day, "members": members, "visitors": visitors})
    study = study_of(frame.assign(y=members + visitors), split="time", time="day")
    (finding,) = found(study, "leak")
    assert set(finding.fix.ignore) == {"members", "visitors"}
