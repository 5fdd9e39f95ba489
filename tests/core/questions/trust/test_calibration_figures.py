"""The calibration chart's caption and table, against numbers that are worked out here."""

import numpy as np
import pytest
from figure_cases import risks

from foldwise_core.questions.figure_set import make_figure


@pytest.mark.parametrize(("shift", "way"), [(1, "high"), (-1, "low")])
def test_probabilities_that_are_too_high_lie_under_the_line_and_are_called_so(shift, way):
    analysis, happens, score = risks(shift=shift)
    figure = make_figure(analysis, "calibration")
    assert f"too {way}: it expects {score.mean():.0%} of rows" in figure.caption
    assert f"and {happens.mean():.0%} are." in figure.caption
    under = figure.table[figure.y.column] < figure.table[figure.x.column]
    assert under.mean() == pytest.approx(float(way == "high"), abs=0.1)


def test_the_dots_are_the_rates_of_rows_in_the_order_of_their_probabilities():
    analysis, happens, score = risks()
    figure, order = make_figure(analysis, "calibration"), np.argsort(score)
    dots = figure.table.dropna(subset="rows")
    bands = np.split(order, dots["rows"].cumsum().round().astype(int)[:-1])
    assert dots["stated"].tolist() == pytest.approx([score[rows].mean() for rows in bands])
    assert dots["observed"].tolist() == pytest.approx([happens[rows].mean() for rows in bands])
    assert "about right" in figure.caption


def test_few_events_are_counted_and_not_judged():
    analysis, happens, _ = risks(120)
    assert (
        f"tested on {happens.sum()} rows of the rarer"
        in make_figure(analysis, "calibration").caption
    )
