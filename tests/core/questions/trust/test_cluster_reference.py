import numpy as np
import pytest
from scipy.stats import skew, spearmanr

from foldwise_core.questions.trust.cluster_reference import (
    follows_two_peaks,
    reference_clouds,
    unimodal_quantiles,
)


def test_references_keep_skew_and_rank_correlation():
    random = np.random.default_rng(0)
    points = np.exp(0.5 * (random.normal(size=(600, 2)) + random.normal(size=(600, 1))))
    for cloud in reference_clouds(points, random):
        assert skew(cloud) == pytest.approx(skew(points), rel=0.15)
        assert spearmanr(cloud).statistic == pytest.approx(spearmanr(points).statistic, abs=0.12)


def test_the_gap_between_two_peaks_is_filled():
    random = np.random.default_rng(0)
    values = np.r_[random.normal(size=300), 12 + random.normal(size=300)]
    assert (np.abs(values - 6) < 2).sum() == 0
    assert (np.abs(unimodal_quantiles(values) - 6) < 2).sum() > 50


def test_ratings_with_one_peak_stay_as_they_are():
    ratings = np.repeat([1.0, 2, 3, 4, 5], [10, 30, 80, 50, 20])
    assert (unimodal_quantiles(ratings) == ratings).mean() > 0.97


def test_clusters_that_part_two_peaks_are_real_but_slices_of_one_are_not():
    random = np.random.default_rng(0)
    points = random.normal(size=(200, 10))
    for one_peak in (points[:, 0], random.random(200), random.lognormal(size=200)):
        slices = np.digitize(one_peak, np.quantile(one_peak, [0.2, 0.5, 0.8, 0.95]))
        assert not follows_two_peaks(one_peak[:, None], slices)
    side = np.arange(200) % 2
    points[:, 3] += 8 * side
    assert follows_two_peaks(points, side)
    assert not follows_two_peaks(points, points[:, 0] > 0)
