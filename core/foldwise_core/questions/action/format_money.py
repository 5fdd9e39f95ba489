"""Amounts and profits as they read in a sentence, in the user's currency."""

from __future__ import annotations

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.scoring.format_scores import format_number, format_rate, format_whole
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import Strategy


def format_given(run: BaseAnalysis, amount: float | None) -> str:
    """As the user gave it: '€1,200', '0.35'."""
    return run.money(f"{amount or 0:,.13g}")


def format_profit(run: BaseAnalysis, profit: float) -> str:
    whole = abs(profit) >= 100 or round(profit, 6) % 1 == 0
    return run.money(format_whole(profit) if whole else format_number(profit))


def describe_profit(run: BaseAnalysis, strategy: Strategy, interval: bool = True) -> str:
    """'earns €10,400 (€9,300 to €11,300)', 'loses €250'."""
    profit, low, high = (
        format_profit(run, abs(x)) for x in (strategy.profit, strategy.low, strategy.high)
    )
    words = f"{'loses' if strategy.profit < 0 else 'earns'} {profit}"
    if not interval:
        return words
    if strategy.high < 0:
        return f"{words} ({high} to {low})"
    if strategy.low < 0:
        return f"{words} (between losing {low} and earning {high})"
    return f"{words} ({low} to {high})"


def describe_success(amounts: Amounts) -> str:
    """What every profit rests on, to follow "if"."""
    if amounts.success_rate == 1:
        return "every action works"
    return f"acting works {format_rate(amounts.success_rate)} of the time"
