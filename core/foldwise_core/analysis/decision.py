"""What a run's predictions are worth: the plan for the user's amounts, and what can be automated."""

from __future__ import annotations

from dataclasses import asdict

import pandas as pd

from foldwise_core.scoring.amounts import Amounts
from foldwise_core.scoring.cross_fitting import RankedRows
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.scoring.profit import Plan, ProfitModel, Strategy
from foldwise_core.scoring.scored_run import ScoredRun
from foldwise_core.scoring.selective import (
    USUAL_ACCURACY,
    Automation,
    automate,
    rank_by_confidence,
)


def profit_model(run: ScoredRun, model: str) -> ProfitModel | None:
    """None where the predictions say nothing of the class looked for."""
    return run.cached(
        ("profit model", model), lambda: ProfitModel.of(run.tested[model], run.scoring.positive)
    )


def profit_plan(run: ScoredRun, model: str) -> Plan | None:
    """None until the user has given a cost and a value."""
    amounts = Amounts.of(run.scoring)
    profits = profit_model(run, model) if amounts.priced else None
    return None if profits is None else run.cached(("plan", model), lambda: profits.plan(amounts))


def decision_table(run: ScoredRun, model: str) -> pd.DataFrame | None:
    """One row for each strategy that the budget allows."""
    if (plan := profit_plan(run, model)) is None:
        return None
    strategies = {
        "model": plan.model,
        "random": plan.random,
        "everyone": plan.everyone,
        "nobody": Strategy(rows=0, found=0, profit=0, low=0, high=0),
    }
    return pd.DataFrame(
        [{"strategy": name, **asdict(each)} for name, each in strategies.items() if each]
    )


def wanted_accuracy(run: ScoredRun) -> float | None:
    """Of the rows decided automatically. With two classes, None unless the user has asked."""
    many = sum(map(bool, class_sizes(run.study).values())) > 2
    return run.scoring.auto_accuracy or (USUAL_ACCURACY if many else None)


def ranked_by_confidence(run: ScoredRun, model: str) -> RankedRows | None:
    return run.cached(("confidence", model), lambda: rank_by_confidence(run.predictions(model)))


def automation(run: ScoredRun, model: str) -> Automation | None:
    """None where no accuracy is wanted, or the model does not say how sure it is."""
    wanted = wanted_accuracy(run)
    ranked = None if wanted is None else ranked_by_confidence(run, model)
    if ranked is None or wanted is None:
        return None
    return run.cached(("automation", model), lambda: automate(ranked, wanted))
