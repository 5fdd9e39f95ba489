import numpy as np
import pytest
from scipy.special import expit, logit

from foldwise_core.questions.trust.calibration import assess_calibration, smooth_calibration
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.study.design import Design


def assess(risks, design=None, **options):
    return assess_calibration(risks, design or Design(), **options)


def risks(rows=4000, base=-1.0, shift=0.0, slope=1.0, seed=0):
    random = np.random.default_rng(seed)
    evidence = 1.3 * random.normal(size=rows)
    truth = random.random(rows) < expit(base + evidence)
    return BinaryRanking(truth, expit(base + shift + slope * evidence), None)


@pytest.mark.parametrize(
    ("made", "state", "overall"),
    [
        (risks(), "close", False),
        (risks(100_000, shift=0.08), "close", False),  # clear, but too small to matter
        (risks(base=-5.5, shift=1.3), "off", True),  # about two points, but threefold
        (risks(base=0, slope=2.5), "off", False),
        (risks(base=-5), "unknown", False),
        (risks(60), "unknown", False),
    ],
)
def test_a_fault_must_be_clear_and_large_and_its_absence_needs_events(made, state, overall):
    report = assess(made)
    assert (report.state, report.overall) == (state, overall)


def test_one_surprising_row_is_no_finding():
    made = BinaryRanking(np.arange(1000) == 0, np.full(1000, 1e-6), None)
    assert assess(made).state == "unknown"


def test_true_risks_are_seldom_called_off():
    states = [assess(risks(400, -2.5, seed=seed)).state for seed in range(100)]
    assert states.count("off") <= 5


def test_repeats_and_rows_of_one_subject_add_no_certainty():
    few = risks(60, shift=0.5, seed=2)
    copies = few.take(np.tile(np.arange(60), 20))
    assert assess(copies).state == "off"
    assert assess(copies, passes=20).state == "unknown"
    assert assess(copies, Design(subjects=np.tile(np.arange(60), 20))).state == "unknown"


def test_a_sample_by_class_is_judged_at_the_real_share():
    everyone = risks(200_000, base=-4.5)
    share = everyone.truth.mean()
    sample = everyone.take(everyone.truth | (np.arange(200_000) % 40 == 0))
    assert assess(sample).state == "off"
    assert assess(sample, prevalence=share).state == "close"
    for_sample = expit(logit(sample.score) + np.log(40))
    report = assess(BinaryRanking(sample.truth, for_sample, None), prevalence=share)
    assert report.state == "off" and report.observed == pytest.approx(share)


def test_the_smooth_curve_follows_the_truth():
    curve = smooth_calibration(risks(20_000, base=0, shift=0.5, slope=2))
    truth = expit((logit(curve.stated) - 0.5) / 2)
    assert np.abs(curve.observed - truth).max() < 0.03
    assert ((curve.low <= truth) & (truth <= curve.high)).mean() > 0.8


def test_there_is_no_curve_through_a_few_different_probabilities():
    made = risks()
    assert smooth_calibration(BinaryRanking(made.truth, (made.score > 0.5) * 1.0, None)) is None
