import numpy as np
import pandas as pd
from checked_tables import fixed, found, ordinary, study_of


def test_copies_are_counted_and_removed_even_with_their_own_ids():
    frame = pd.concat([ordinary(), ordinary()[:100]]).assign(id=np.arange(500))
    study = study_of(frame)
    (finding,) = found(study, "duplicates")
    assert finding.level == "serious"
    assert "100 are copies" in finding.seen
    assert "row 401 repeats row 1" in finding.seen
    assert len(fixed(study, finding).rows) == 400


def test_a_few_copies_are_only_a_note():
    (finding,) = found(study_of(pd.concat([ordinary(), ordinary()[:2]])), "duplicates")
    assert finding.level == "note"


def test_chance_repeats_among_few_values_are_not_reported():
    for columns, values in ((3, 3), (10, 2), (5, 5)):
        cells = np.random.default_rng(0).integers(values, size=(800, columns))
        cells[:, 1] = np.where(cells[:, 2], cells[:, 0], cells[:, 1])
        study = study_of(pd.DataFrame(cells).add_prefix("q").assign(y=ordinary(800).y))
        assert not found(study, "duplicates") + found(study, "conflicting_labels")


def test_a_survey_pasted_in_twice_is_reported():
    cells = np.random.default_rng(0).integers(3, size=(300, 7))
    frame = pd.DataFrame(cells).add_prefix("q").assign(y=ordinary(300).y)
    assert found(study_of(pd.concat([frame, frame])), "duplicates")[0].level == "serious"


def test_conflicting_labels():
    frame = ordinary()
    turned = frame[:10].assign(y=np.where(frame.y[:10] == "yes", "no", "yes"))
    study = study_of(pd.concat([frame, turned]))
    (finding,) = found(study, "conflicting_labels")
    assert "20 rows" in finding.seen
    assert "rows 1 and 401" in finding.seen
    assert not found(study, "duplicates")


def test_rows_shared_with_the_test_file():
    study = study_of(ordinary(), test=pd.concat([ordinary(70, seed=1), ordinary()[5:35]]))
    (finding,) = found(study, "duplicates")
    assert finding.level == "serious"
    assert "test row 71 is training row 6" in finding.seen
    after = fixed(study, finding)
    assert (len(after.rows), len(after.test_rows)) == (400, 70)


def test_copies_at_one_moment_cannot_cross_a_split_by_time():
    frame = ordinary().assign(when=pd.date_range("2021-01-01", periods=400))
    assert not found(study_of(pd.concat([frame, frame]), split="time", time="when"), "duplicates")
