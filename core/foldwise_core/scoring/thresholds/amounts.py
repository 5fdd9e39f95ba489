"""What acting on a row costs and brings, as the user gives it."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields
from math import inf, isfinite

import pyarrow as pa

from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.errors import UserError
from foldwise_core.recipe import ScoringOptions
from foldwise_core.wording import quote

_LARGEST = 1e12
_EXAMPLES = {
    "action_cost": "20",
    "success_value": "300",
    "success_rate": "30%",
    "budget": "500",
    "auto_accuracy": "95%",
}
_ROWS_NOT_MONEY = "Give a whole number of rows, such as 500, and not a sum of money."
_SHARES = ("success_rate", "auto_accuracy")


@dataclass(frozen=True)
class Amounts:
    """Acting always costs `action_cost`. On a true case it brings `success_value` if it works."""

    action_cost: float | None = None
    success_value: float | None = None
    success_rate: float = 1.0
    budget: int | None = None  # the most rows to act on

    @staticmethod
    def of(scoring: ScoringOptions) -> Amounts:
        return Amounts(**{each.name: getattr(scoring, each.name) for each in fields(Amounts)})

    @property
    def priced(self) -> bool:
        return self.action_cost is not None and self.success_value is not None

    @property
    def chooses_rows(self) -> bool:
        """Whether there is enough here to say which rows to act on."""
        return self.priced or self.budget is not None

    @property
    def gain(self) -> float:
        """What acting on a true case brings on average."""
        return self.success_rate * (self.success_value or 0)

    @property
    def needed_share(self) -> float:
        """The share of true cases at which acting breaks even; 0 until it is priced."""
        if not self.priced:
            return 0.0
        return (self.action_cost or 0) / self.gain if self.gain else inf

    def profit(self, rows: float, found: float) -> float:
        return found * self.gain - rows * (self.action_cost or 0)


def check_amount(name: str, value: float) -> None:
    """`name` is a field of Amounts, or auto_accuracy. The message does not name the field."""
    example = _EXAMPLES[name]
    if not isfinite(value) or value > _LARGEST:
        raise UserError(f"Give a number of at most {_LARGEST:,.0f}, such as {example}.")
    if name == "success_rate" and not 0 <= value <= 1:
        raise UserError("Give a share from 0% to 100%, such as 0.3 for 3 in 10.")
    if name == "auto_accuracy" and not 0 < value < 1:
        raise UserError("Give a share above 0% and under 100%, such as 0.95 for 95 in 100.")
    if name == "budget" and (value < 0 or value % 1):
        raise UserError(_ROWS_NOT_MONEY)
    if value < 0:
        raise UserError(f"Give the amount without a minus sign, such as {example}.")


def parse_amount(name: str, text: str, decimal: str = ".") -> float | None:
    """An amount as typed: "€1,200", "30%", "3 in 10". None where nothing is typed.

    A share without a percent sign is a fraction up to 1, and a percentage above that.
    """
    parts = re.split(r"\s*(?:/|\bin\b|\bout of\b|\bof\b)\s*", text.strip())
    if parts == [""]:
        return None
    parsed = read_numbers(pa.array(parts), decimal)
    numbers = parsed.values.tolist()
    if name == "budget" and parsed.units:
        raise UserError(_ROWS_NOT_MONEY)
    plain = len(parts) == 1 and "%" not in text
    if not all(map(isfinite, numbers)) or not (plain or name in _SHARES) or len(parts) > 2:
        raise UserError(f"{quote(text, 20)} is not a number here. Type one like {_EXAMPLES[name]}.")
    value = numbers[0]
    if len(parts) == 2:
        value = value / numbers[1] if numbers[1] else -1
    elif name in _SHARES and (value > 1 or not plain):
        value = round(value / 100, 12)
    check_amount(name, value)
    return int(value) if name == "budget" else value
