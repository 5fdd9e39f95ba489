from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from checked_tables import ordinary, study_of
from trapped_tables import noise, oversampled, visits

from foldwise_core.splitting.holdout import make_final_split
from foldwise_core.splitting.splits import make_splits
from foldwise_core.study import near_copies
from foldwise_core.study.build import make_study
from foldwise_core.study.near_copies import INTERPOLATED


@pytest.mark.parametrize("rows", [200, 2_000])
def test_twins_are_joined_and_little_else(rows):
    frame = noise(rows)
    groups = study_of(pd.concat([frame, frame.round(2)]), near_copies_together=True).design.subjects
    assert np.mean(groups[:rows] == groups[rows:]) > 0.99
    assert len(set(groups)) > 0.85 * rows


def test_subjects_are_found_by_traits_that_repeat_though_their_readings_vary():
    who = np.repeat(np.arange(100), 5)
    traits = (ordinary(100)[list("abc")] * 12).round().add_prefix("trait ").iloc[who]
    frame = noise(500)[["a", "b", "y"]].join(traits.reset_index(drop=True))
    groups = study_of(frame, near_copies_together=True).design.subjects
    assert (pd.Series(groups).groupby(who).nunique() == 1).mean() > 0.9


def test_interpolated_rows_are_left_out_and_real_ones_kept():
    study = study_of(oversampled(), near_copies_together=True)
    assert np.count_nonzero(study.rows >= 400) <= 10
    assert np.count_nonzero(study.rows < 400) >= 395
    assert study.left_out == {INTERPOLATED: 640 - len(study.rows)}


def test_rows_that_line_up_by_chance_are_kept():
    frame = ordinary(900)
    flat = frame[["a", "b", "y"]].assign(total=frame.a + frame.b)
    grid = frame.assign(**{name: (2 * frame[name]).round() for name in "abcd"})
    for table in (frame, flat, grid):
        assert not study_of(table, near_copies_together=True).left_out


def test_sealed_rows_have_no_say_but_their_twins_stay_out_of_the_final_training():
    frame = noise(200)
    study = study_of(pd.concat([frame, frame[:50].round(2)]), near_copies_together=True)
    sealed = make_study(replace(study.data, sealed=np.arange(200, 250)), study.recipe)
    alone = study_of(frame, near_copies_together=True)
    np.testing.assert_array_equal(sealed.design.subjects[:200], alone.design.subjects)
    assert make_final_split(sealed).train.min() >= 50


def test_consecutive_folds_take_a_stretch_of_each_class_of_a_sorted_file():
    plain = make_splits(study_of(ordinary(), split="blocks", folds=4))
    assert [list(split.test[[0, -1]]) for split in plain[:2]] == [[0, 99], [100, 199]]
    study = study_of(ordinary().assign(y=["no"] * 300 + ["yes"] * 100), split="blocks", folds=4)
    assert list(make_splits(study)[1].test) == [*range(75, 150), *range(325, 350)]


def test_consecutive_folds_keep_subjects_whole():
    frame = visits().assign(who=[f"P{n // 7}" for n in range(400)])
    study = study_of(frame, split="blocks", folds=5, group="who")
    for split in make_splits(study):
        assert not set(study.design.subjects[split.test]) & set(study.design.subjects[split.train])


def test_the_search_is_made_again_only_when_what_it_reads_changes(monkeypatch):
    frame, searches, search = noise(211), [], near_copies.find_close_pairs
    monkeypatch.setattr(
        near_copies, "find_close_pairs", lambda *given: searches.append(1) or search(*given)
    )
    study = study_of(pd.concat([frame, frame.round(2)]), near_copies_together=True)
    again = make_study(study.data, replace(study.recipe, folds=4, seed=1))
    assert len(searches) == 1
    assert np.array_equal(again.design.subjects, study.design.subjects)
    for change in ({"ignored": ("a",)}, {"sample": 300}, {"places": ("b",)}):
        make_study(study.data, replace(study.recipe, **change))
    assert len(searches) == 4
