"""Answer a request about a fitted model."""

from __future__ import annotations

import pandas as pd

from foldwise_core.scoring.real_share import shift_odds
from foldwise_core.training.contributions import Explainer
from foldwise_core.training.formula import read_formula
from foldwise_core.training.importance import permutation_importance
from foldwise_core.training.reasons import all_reasons, main_reasons
from foldwise_core.training.requests import DriversRequest, FormulaRequest, ReasonsRequest, Request


def answer_request(explainer: Explainer, request: Request) -> dict[str, pd.DataFrame]:
    fold, model, fitted = explainer.fold, explainer.model, explainer.fitted
    if isinstance(request, DriversRequest):
        return permutation_importance(fold, model, fitted, request.scoring)
    if isinstance(request, FormulaRequest):
        return read_formula(fold, model, fitted, request)
    if request.odds:
        index, factor = request.odds
        explainer = Explainer(fold, model, fitted.mapped(lambda p: shift_odds(p, index, factor)))
    if isinstance(request, ReasonsRequest):
        return {"reasons": main_reasons(fold, explainer, request)}
    return all_reasons(fold, explainer, request)
