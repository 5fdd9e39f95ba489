"""What a run's predictions are worth under the user's amounts, and what can be automated."""

from __future__ import annotations

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.questions.action.prediction_intervals import shortfall_on_later_rows
from foldwise_core.questions.action.selective import (
    USUAL_ACCURACY,
    Automation,
    automate,
    rank_by_confidence,
)
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.scoring.metrics.catalogue import ConfusionCounts
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.cross_fitting import RankedRows
from foldwise_core.scoring.thresholds.profit import ActionPlan, ProfitModel
from foldwise_core.scoring.thresholds.rules import total_cost


def profit_model(run: ScoredRun, model: str) -> ProfitModel | None:
    """None where the predictions say nothing of the class looked for."""
    return run.cached(
        ("profit model", model), lambda: ProfitModel.of(run.tested[model], run.scoring)
    )


def profit_plan(run: ScoredRun, model: str) -> ActionPlan | None:
    """None until the user has given a cost and a value."""
    amounts = Amounts.of(run.scoring)
    profits = profit_model(run, model) if amounts.priced else None
    return None if profits is None else run.cached(("plan", model), lambda: profits.plan(amounts))


def flagged_counts(run: ScoredRun, model: str) -> ConfusionCounts | None:
    """For the class looked for; None where nothing is flagged or left."""
    card, positive = run.card(model), run.scoring.positive
    if "hits" not in card.totals or positive not in card.predictions.classes:
        return None
    return card.cells(positive)


def cost_and_rival(run: ScoredRun, model: str) -> tuple[float, float, str] | None:
    """What the mistakes cost, and the cost and wording of the best way without a model.

    None until the user has priced a miss or a false alarm. Under a limit on rows, flagging all is
    no rival: as many rows at random are.
    """
    scoring, c = run.scoring, flagged_counts(run, model)
    if c is None or (scoring.rule != "cost" and not scoring.has_costs):
        return None
    of_all, of_none = (c.fp + c.tn) * scoring.alarm_cost, (c.tp + c.fn) * scoring.miss_cost
    rivals = {"picking none": of_none, "picking all": of_all}
    if limits_rows(run):
        share = (c.tp + c.fp) / sum(c)
        rivals = {
            "picking none": of_none,
            "as many at random": share * of_all + (1 - share) * of_none,
        }
    way = min(rivals, key=lambda name: float(rivals[name]))
    return float(total_cost(c, scoring)), float(rivals[way]), way


def wanted_accuracy(run: ScoredRun) -> float | None:
    """Of the rows decided automatically. With two classes, None unless the user has asked."""
    many = sum(map(bool, class_sizes(run.study).values())) > 2
    return run.scoring.auto_accuracy or (USUAL_ACCURACY if many else None)


def ranked_by_confidence(run: ScoredRun, model: str) -> RankedRows | None:
    return run.cached(("confidence", model), lambda: rank_by_confidence(run.predictions(model)))


def range_shortfall(run: ScoredRun, model: str) -> float | None:
    """Under a test on later rows, the share that the 90% ranges held, if it is too low."""
    if run.results.recipe.split != "time":
        return None
    return run.cached(("ranges", model), lambda: shortfall_on_later_rows(run.tested[model]))


def automation(run: ScoredRun, model: str) -> Automation | None:
    """None where no accuracy is wanted, or the model does not say how sure it is."""
    wanted = wanted_accuracy(run)
    ranked = None if wanted is None else ranked_by_confidence(run, model)
    if ranked is None or wanted is None:
        return None
    return run.cached(("automation", model), lambda: automate(ranked, wanted))
