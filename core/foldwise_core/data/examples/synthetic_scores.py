"""An invented vendor's monthly risk scores, which get worse and flag women more than men."""

from __future__ import annotations

import math
from datetime import date
from random import Random
from typing import Any

_MONTHS = 14
_WITH_OUTCOMES = 12
_FIRST_BAD_MONTH = 6  # counted from 0
_EACH_MONTH = 400


def vendor_scores() -> dict[str, Any]:
    random = Random(0)
    rows = [_loan(random, month) for month in range(_MONTHS) for _ in range(_EACH_MONTH)]
    return {name: [row[name] for row in rows] for name in rows[0]}


def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def _loan(random: Random, month: int) -> dict[str, Any]:
    """From the seventh month most loans come through an app, which the vendor reads badly."""
    through_app = random.random() < (0.7 if month >= _FIRST_BAD_MONTH else 0.1)
    sex = random.choice(("female", "male"))
    risk = random.gauss(0, 1.5)
    seen = 0.3 * risk + random.gauss(0, 1.43) if through_app else risk
    defaulted = random.random() < _sigmoid(risk - 1.1)
    return {
        "scored on": date(2024 + month // 12, month % 12 + 1, random.randint(1, 28)).isoformat(),
        "sex": sex,
        "region": random.choice(("north", "south", "east", "west")),
        "channel": "app" if through_app else random.choice(("branch", "phone")),
        "risk score": round(_sigmoid(seen - 1.1 + 0.5 * (sex == "female")), 4),
        "defaulted": ("yes" if defaulted else "no") if month < _WITH_OUTCOMES else None,
    }
