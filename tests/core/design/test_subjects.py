import numpy as np
import pandas as pd
import pytest
from checked_tables import fixed, found, ordinary, study_of

WHO = np.repeat(np.arange(60), 5)


def visits(spread=0.4):
    """Five rows from each of 60 people, whose answers are random."""
    frame = ordinary(60).iloc[WHO].reset_index(drop=True)
    frame[list("abcd")] += np.random.default_rng(1).normal(0, spread, (300, 4))
    return frame


@pytest.mark.parametrize(
    ("name", "values", "stem"),
    [
        ("patient", [f"P{n:03}" for n in WHO], False),
        ("SubjectID", 1000 + WHO, False),
        ("cow", 7 * WHO + 300, False),
        ("tyre_no", WHO, False),
        ("writer", [f"Dr {chr(65 + n % 10)}{'aeiouy'[n // 10]}n" for n in WHO], False),
        ("sample", [f"S{n:02}_{i % 5}" for i, n in enumerate(WHO)], True),
        ("file", [f"rec-{n}-{i % 5}" for i, n in enumerate(WHO)], True),
    ],
)
def test_subjects_are_found_and_grouped(name, values, stem):
    study = study_of(visits().assign(**{name: values}).sample(frac=1, random_state=0))
    (finding,) = found(study, "repeated_subjects")
    assert (finding.level, finding.column) == ("serious", name)
    assert not found(study, "leak")
    after = fixed(study, finding)
    assert after.recipe.group_stem == stem
    assert len(set(after.design.subjects)) == 60


def test_plain_categories_and_scales_are_no_subjects():
    frame, random = ordinary(900), np.random.default_rng(2)
    town, age = random.integers(40, size=900), random.integers(18, 70, 900)
    frame = frame.assign(
        town=[f"town {chr(65 + n % 26)}{chr(97 + n // 26)}" for n in town],
        store_code=[f"S{n:02}" for n in town],
        customer_type=random.choice(list("ABCDEFGHIJKL"), 900),
        age=age,
        order=[f"{random.integers(100, 300)}-{i:04}X" for i in range(900)],
        y=np.where(town % 4 + age / 10 + frame.a > 6, "yes", "no"),
    )
    assert not found(study_of(frame.drop(columns="town")), "repeated_subjects")
    assert not found(study_of(frame.drop(columns="store_code")), "repeated_subjects")
    sizes = frame[list("abcd")].add(age / 5, axis=0).assign(age=age, y=frame.y)
    assert not found(study_of(sizes), "repeated_subjects")


def test_codes_that_follow_the_class_are_a_leak_and_no_subjects():
    frame = ordinary()
    yes = (frame.y == "yes").to_numpy()
    frame[list("abcd")] += 2.0 * yes[:, None]
    study = study_of(frame.assign(reason=[f"R{n % 8 + 8 * y}" for n, y in enumerate(yes)]))
    assert not found(study, "repeated_subjects")
    assert found(study, "leak")[0].column == "reason"


def test_copied_rows_are_no_subjects():
    frame = ordinary(200).assign(amount=np.random.default_rng(0).integers(250, 9000, 200))
    assert not found(study_of(pd.concat([frame, frame])), "repeated_subjects")


def test_subjects_on_both_sides_of_a_test_file():
    frame = visits().assign(patient=[f"P{n}" for n in WHO])
    study = study_of(frame[::2], test=frame[1:100:2])
    (finding,) = found(study, "repeated_subjects")
    assert "50 test rows" in finding.seen
    assert fixed(study, finding).recipe.group == "patient"
    assert not found(study_of(frame[:200], test=frame[200:]), "repeated_subjects")


@pytest.mark.parametrize("classes", [False, True])
def test_a_size_that_fixes_other_specifications_is_no_subject(classes):
    random = np.random.default_rng(0)
    size = random.integers(40, size=400)
    fixed_by_size = {name: random.integers(40, 140, 40)[size] for name in ("shaft", "turns")}
    price = 25 * size + random.normal(0, 60, 400)
    frame = ordinary()[["a", "b"]].assign(watts=100 + 25 * size, **fixed_by_size)
    frame["y"] = np.where(price > 500, "dear", "cheap") if classes else price
    assert not found(study_of(frame), "repeated_subjects")
