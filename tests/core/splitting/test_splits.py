from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from engine_studies import plain_frame, study_of

from foldwise_core.errors import UserError
from foldwise_core.questions.trust.split_figure import split_figure
from foldwise_core.splitting.holdout import choose_sealed, make_final_split
from foldwise_core.splitting.splits import describe_split, make_splits
from foldwise_core.splitting.stratify import SplitConstraints, assign_folds, subsample


def tied_frame(rows=240):
    """Subjects of unequal size, which overlap in time, in no order."""
    random = np.random.default_rng(0)
    subject = random.integers(40, size=rows)
    day = subject * 3 + random.integers(8, size=rows)
    return plain_frame(rows).assign(who=subject, day=day, part=np.arange(rows) % 4)


def test_stratified_folds_test_each_row_once_and_share_each_class_evenly():
    study = study_of(plain_frame(203), folds=10, repeats=2)
    splits = make_splits(study)
    for repeat in (splits[:10], splits[10:]):
        assert sorted(np.concatenate([split.test for split in repeat])) == list(range(203))
        counts = np.array([np.bincount(study.actual[split.test]) for split in repeat])
        assert np.ptp(counts, axis=0).max() <= 1
    assert not np.array_equal(splits[0].test, splits[10].test)
    assert sorted([*splits[0].train, *splits[0].test]) == list(range(203))
    assert describe_split(study) == "10-fold stratified cross-validation, repeated 2 times, seed 0"


def test_the_seed_decides_the_folds():
    first = [make_splits(study_of(plain_frame(), seed=seed))[0].test.tolist() for seed in (1, 1, 2)]
    assert first[0] == first[1] != first[2]


@pytest.mark.parametrize("task", ["classification", "multilabel", "regression"])
@pytest.mark.parametrize("split", ["kfold", "holdout", "loo", "time", "column", "test_file"])
def test_no_split_has_a_subject_on_both_sides(split, task):
    frame = tied_frame()
    extra = {
        "time": {"time": "day"},
        "column": {"fold_column": "part"},
        "test_file": {"test": frame[frame["who"] < 9]},
    }
    study = study_of(frame, task, split=split, group="who", **extra.get(split, {}))
    for fold in make_splits(study):
        assert len(fold.train) and len(fold.test)
        assert not set(study.design.subjects[fold.train]) & set(study.design.subjects[fold.test])


def test_grouped_folds_are_even_in_size_and_in_classes():
    study = study_of(tied_frame(), group="who", folds=4)
    for split in make_splits(study):
        assert 48 <= len(split.test) <= 72
        assert study.actual[split.test].mean() == pytest.approx(study.actual.mean(), abs=0.1)


def test_very_many_subjects_stay_whole():
    groups = np.arange(12_000) // 3
    parts = assign_folds(
        SplitConstraints(groups % 2, groups), 12_000, np.array([0.8, 0.2]), np.random.default_rng(0)
    )
    assert np.ptp(parts.reshape(-1, 3), axis=1).max() == 0
    assert parts.mean() == pytest.approx(0.2)


@pytest.mark.parametrize("group", [None, "who"])
@pytest.mark.parametrize("split", ["time", "holdout"])
def test_time_splits_train_only_on_the_past(split, group):
    study = study_of(tied_frame(), split=split, time="day", group=group)
    for fold in make_splits(study):
        assert study.design.times[fold.train].max() < study.design.times[fold.test].min()


def test_without_a_time_column_the_order_of_the_file_is_time():
    splits = make_splits(study_of(plain_frame(40), split="time"))
    assert [(s.train.max(), s.test.min(), s.test.max()) for s in splits] == [
        (9, 10, 19),
        (19, 20, 29),
        (29, 30, 39),
    ]


def test_iterative_stratification_spreads_even_rare_labels():
    random = np.random.default_rng(0)
    labels = random.random((1_000, 12)) < np.geomspace(0.01, 0.5, 12)
    parts = assign_folds(SplitConstraints(labels), 1_000, np.full(5, 0.2), random)
    counts = np.array([labels[parts == part].sum(axis=0) for part in range(5)])
    assert np.ptp(counts[:, :4], axis=0).max() <= 2
    assert np.ptp(np.bincount(parts)) <= 20


@pytest.mark.parametrize("kind", ["strata", "subjects", "times"])
def test_subsets_are_nested_and_respect_their_ties(kind):
    values = {"strata": np.arange(400) % 10 == 0, "subjects": np.arange(400) // 4}
    ties = SplitConstraints(**{kind: values.get(kind, np.arange(400)).astype(int)})
    subsets = [subsample(ties, 400, share, seed=3) for share in (0.1, 0.25, 0.5)]
    assert [len(rows) for rows in subsets] == [40, 100, 200]
    assert all(set(small) < set(large) for small, large in pairwise(subsets))
    if kind == "strata":
        assert ties.strata[subsets[0]].sum() == 4
    if kind == "subjects":
        assert len(set(ties.subjects[subsets[0]])) == 10
    if kind == "times":
        assert subsets[0].min() == 360


def test_sealing_respects_classes_subjects_and_time():
    frame = tied_frame()
    study = study_of(frame)
    sealed = choose_sealed(study, 0.25)
    assert len(sealed) == 60
    assert study.actual[sealed].mean() == pytest.approx(study.actual.mean(), abs=0.02)
    for settings in ({"group": "who"}, {"group": "who", "time": "day", "split": "time"}):
        sealed = choose_sealed(study_of(frame, **settings), 0.25)
        assert 40 < len(sealed) < 80
        assert not set(frame["who"][sealed]) & set(frame["who"].drop(sealed))
    sealed = choose_sealed(study_of(frame, time="day", split="time"), 0.25)
    assert frame["day"][sealed].min() > frame["day"].drop(sealed).max()


def test_a_final_test_is_refused_when_later_groups_make_it_unfair():
    with pytest.raises(UserError, match="Seal the rows again"):
        make_final_split(study_of(tied_frame(), sealed=range(120), group="who"))


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (plain_frame().assign(**{"class": "yes"}), {}, 'only one class, "yes"'),
        (plain_frame(6, seed=1), {"folds": 10}, "6 usable rows, fewer than the 10 folds"),
        (plain_frame()[["class"]], {}, "No column is left"),
        (plain_frame().assign(who=1), {"group": "who"}, 'Splitting by "who"'),
        (plain_frame().assign(day=1), {"split": "time", "time": "day"}, 'Splitting by "day"'),
        (plain_frame().assign(f=1), {"split": "column", "fold_column": "f"}, "only one value"),
        (plain_frame(5_001), {"split": "loo"}, "limit is 5,000"),
        (plain_frame(), {"split": "test_file"}, "no test file"),
        (plain_frame(), {"folds": 1}, "at least 2 folds"),
        (plain_frame(), {"split": "holdout", "test_share": 1}, "below 100%"),
        (plain_frame(), {"seed": -1}, "seed"),
    ],
)
def test_refusals(frame, settings, message):
    study = study_of(frame, **settings)
    with pytest.raises(UserError, match=message):
        make_splits(study)


def test_the_picture_shows_each_fold_and_the_sealed_rows():
    figure = split_figure(study_of(plain_frame(50), split="time", sealed=range(40, 50)))
    assert pd.crosstab(figure.table["fold"], figure.table["part"]).to_dict("list") == {
        "sealed": [10, 10, 10],
        "test": [10, 10, 10],
        "training": [10, 20, 30],
    }
