"""The captions and tables of What should I do?, against numbers that are worked out here."""

import numpy as np
import pytest
from figure_cases import risks

from foldwise_core.answer import Heading
from foldwise_core.questions.action.format_money import format_profit
from foldwise_core.questions.figure_set import at_threshold, make_figure


@pytest.mark.parametrize("slope", [1, -1])
def test_gains_count_the_highest_scores(slope):
    analysis, happens, score = risks(1000, slope=slope)
    top = happens[np.argsort(-score)[:200]].sum() / happens.sum()
    caption = make_figure(analysis, "gains").caption
    assert f'hold {top:.0%} of those that are "yes": {top / 0.2:.1f} times as many' in caption


@pytest.mark.parametrize("level", [0.2, 0.7])
def test_the_threshold_chart_counts_the_rows_to_its_right(level):
    analysis, happens, score = risks(1000, rule="fixed", level=level)
    figure, flagged = make_figure(analysis, "threshold"), score >= level
    said = (
        f"Picks {flagged.sum()} tested rows: recall {flagged[happens].mean():.0%}, "
        f"precision {happens[flagged].mean():.0%}"
    )
    assert said in figure.caption and said in at_threshold(analysis, level).summary
    right = figure.table[figure.table["score"] > level].groupby("actual")["rows"].sum()
    assert right.to_dict() == {"yes": (flagged & happens).sum(), "no": (flagged & ~happens).sum()}


@pytest.mark.parametrize(("cost", "at_random"), [(20, "earns"), (50, "loses")])
def test_the_profit_chart_sets_the_plan_against_as_many_at_random(cost, at_random):
    analysis, happens, score = risks(action_cost=cost, success_value=100, rule="profit")
    figure, acted = make_figure(analysis, "profit"), score >= cost / 100
    profit = 100 * happens[acted].sum() - cost * acted.sum()
    chance = acted.sum() * (100 * happens.mean() - cost)
    best = figure.table[figure.table["strategy"] == "best"]
    assert best[["rows", "profit"]].values.tolist() == [[acted.sum(), profit]]
    assert f"acting on {acted.sum():,} rows earns" in figure.caption
    first, second = figure.caption.split(";")
    assert format_profit(analysis, profit) in first
    assert at_random in second and format_profit(analysis, abs(chance)) in second


@pytest.mark.parametrize("slope", [1, -1])
def test_the_decision_curve_is_net_benefit_and_claims_a_lead_only_where_there_is_one(slope):
    analysis, happens, score = risks(slope=slope)
    figure = make_figure(analysis, "decision_curve")
    line = figure.table[figure.table["model"] == "vendor"]
    benefit = [np.mean((score >= t) * np.where(happens, 1, -t / (1 - t))) for t in line.threshold]
    assert line["net benefit"].tolist() == pytest.approx(benefit)
    assert figure.caption.startswith("At no threshold") == (slope < 0)


def test_sure_rows_have_one_share_in_the_answer_the_caption_and_the_dot():
    analysis, happens, score = risks(600, auto_accuracy=0.85)
    figure = make_figure(analysis, "sure_rows")
    line, dot = (figure.table[figure.table["line"] == name] for name in ("model", "automatic"))
    right = ((score >= 0.5) == happens)[np.argsort(-np.abs(score - 0.5))]
    counts = (600 * line["share of rows"]).round().astype(int)
    assert line["accuracy"].tolist() == pytest.approx([right[:count].mean() for count in counts])
    share = dot["share of rows"].item()
    assert right[: round(600 * share)].mean() >= 0.85
    assert f"The surest {share:.0%} are" in figure.caption
    headlines = [answer.headline for answer in analysis.answers_to(Heading.ACTION)]
    assert f"Decide {share:.0%} of rows automatically" in headlines
