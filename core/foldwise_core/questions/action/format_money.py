"""Amounts and profits as they read in a sentence. They carry no currency, as none is given."""

from __future__ import annotations

from foldwise_core.scoring.format_scores import format_number, format_whole
from foldwise_core.scoring.thresholds.profit import Strategy


def format_amount(amount: float) -> str:
    """As the user gave it: '1,200', '0.35'."""
    return f"{amount:,.13g}"


def format_profit(profit: float) -> str:
    whole = abs(profit) >= 100 or round(profit, 6) % 1 == 0
    return format_whole(profit) if whole else format_number(profit)


def describe_profit(strategy: Strategy, interval: bool = True) -> str:
    """'earns 10,400 (9,300 to 11,300)', 'loses 250'."""
    words = f"{'loses' if strategy.profit < 0 else 'earns'} {format_profit(abs(strategy.profit))}"
    if not interval:
        return words
    if strategy.high < 0:
        return f"{words} ({format_profit(-strategy.high)} to {format_profit(-strategy.low)})"
    if strategy.low < 0:
        loss, gain = format_profit(-strategy.low), format_profit(strategy.high)
        return f"{words} (between losing {loss} and earning {gain})"
    return f"{words} ({format_profit(strategy.low)} to {format_profit(strategy.high)})"
