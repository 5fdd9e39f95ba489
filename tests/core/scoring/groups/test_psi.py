import numpy as np
import pytest

from foldwise_core.scoring.groups.psi import population_stability


def test_codes_match_the_formula_worked_by_hand():
    reference = np.repeat([0, 1, -1], [500, 400, 100])
    current = np.repeat([0, 1, -1], [300, 400, 300])
    psi, p_value = population_stability(reference, current)
    assert psi == pytest.approx(-0.2 * np.log(0.6) + 0.2 * np.log(3))
    assert p_value < 1e-10


def test_numbers_are_counted_in_the_deciles_of_the_reference():
    reference = np.arange(1000.0)
    current = np.concatenate([reference, np.full(1000, 5000.0)])
    psi, _ = population_stability(reference, current)
    assert psi == pytest.approx(9 * -0.05 * np.log(0.5) + 0.45 * np.log(5.5))


@pytest.mark.parametrize("moved_to", [-1.0, 1.0, np.nan])
def test_a_move_away_from_a_value_that_most_rows_hold_is_seen(moved_to):
    psi, p_value = population_stability(np.zeros(500), np.repeat([0.0, moved_to], 100))
    assert psi > 0.25
    assert p_value < 0.001


@pytest.mark.parametrize("kind", ["numbers", "codes"])
def test_samples_of_one_population_are_seldom_significant(kind):
    rng = np.random.default_rng(0)
    shape = (200, 560)
    rows = rng.normal(size=shape) if kind == "numbers" else rng.zipf(1.5, size=shape)
    p_values = np.array([population_stability(row[:500], row[500:])[1] for row in rows])
    assert np.mean(p_values < 0.05) < 0.09


def test_nothing_to_compare():
    assert population_stability(np.ones(9), np.ones(4)) == (0.0, 1.0)
    assert np.isnan(population_stability(np.ones(9), np.empty(0))).all()
