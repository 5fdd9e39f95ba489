"""Invented data for the examples that scikit-learn has no real table for."""

from __future__ import annotations

import math
from random import Random
from typing import Any

EXTRAS = ("breakfast", "parking", "spa", "cot", "late checkout")

_OPENINGS = ("", "Hello,", "Hi there,", "Good morning,", "Sorry to bother you, but", "Once again")
_CLOSINGS = ("", "Please help.", "Thank you.", "Can someone call me?", "This is urgent.")
_WHEN = ("", "today", "since Monday", "this week", "for the second time", "after my last order")
_COMPLAINTS = {
    "billing": (
        "my card was charged twice",
        "the invoice shows the wrong amount",
        "I am waiting for a refund",
        "the discount is missing from my bill",
        "my payment was declined",
    ),
    "delivery": (
        "the parcel has not arrived",
        "the courier went to the wrong address",
        "the tracking page has not changed",
        "the box came open and wet",
        "one item is missing from the parcel",
    ),
    "technical": (
        "the app closes when I open it",
        "I cannot log in to my account",
        "the page shows an error",
        "the password link does not work",
        "the screen stays blank after the update",
    ),
}
_VAGUE = ("something is wrong with my order", "nobody has answered me", "I have a question")


def bookings() -> dict[str, Any]:
    random = Random(0)
    return _as_columns([_booking(random) for _ in range(800)])


def messages() -> dict[str, Any]:
    random = Random(0)
    return _as_columns([_message(random) for _ in range(600)])


def tremors() -> dict[str, Any]:
    """Five readings from each person, who is not named. A model can score by recognising them."""
    random, rows = Random(0), []
    usual = {  # each reading's mean and spread
        "shake": (40, 9),
        "grip": (310, 45),
        "tap rate": (190, 25),
        "sway": (22, 4),
        "stride": (128, 12),
        "skin warmth": (31, 1.5),
    }
    for _ in range(120):
        ill = random.random() < 0.45
        own = {name: random.gauss(0.6 * ill * (name == "shake"), 1) for name in usual}
        for _ in range(5):
            readings = {
                name: round(mean + spread * random.gauss(own[name], 0.1), 1)
                for name, (mean, spread) in usual.items()
            }
            rows.append(readings | {"diagnosis": "tremor" if ill else "healthy"})
    return _as_columns(rows)


def _as_columns(rows: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: [row[name] for row in rows] for name in rows[0]}


def _booking(random: Random) -> dict[str, Any]:
    purpose = random.choice(("business", "holiday", "family visit"))
    business = purpose == "business"
    nights = random.randint(1, 3 if business else 9)
    children = 0 if business else random.choice((0, 0, 1, 2))
    distance = round(random.lognormvariate(5.5, 0.9))
    price = round(random.gauss(130, 35))
    log_odds = (
        2.5 * business + 0.8 * children - 1,
        (300 - distance) / 90,
        (price - 150) / 18 + 1.5 * (purpose == "holiday") - 1,
        4 * (children > 0) - 4,
        0.6 * nights + (price - 130) / 40 - 3.5,
    )
    extras = ("yes" if random.random() < (1 + math.tanh(x / 2)) / 2 else "no" for x in log_odds)
    return {
        "purpose": purpose,
        "nights": nights,
        "children": children,
        "distance (km)": distance,
        "price per night": price,
        **dict(zip(EXTRAS, extras, strict=True)),
    }


def _message(random: Random) -> dict[str, Any]:
    team, other = random.sample(list(_COMPLAINTS), 2)
    # Some messages are vague, and some raise a second matter, so that no model is perfect.
    matters = [random.choice(_VAGUE if random.random() < 0.1 else _COMPLAINTS[team])]
    if random.random() < 0.2:
        matters.insert(random.randint(0, 1), random.choice(_COMPLAINTS[other]))
    parts = (random.choice(_OPENINGS), " and ".join(matters), random.choice(_WHEN))
    text = f"{' '.join(filter(None, parts))}. {random.choice(_CLOSINGS)}".strip()
    channel = random.choice(("email", "chat", "web form"))
    return {"message": text[0].upper() + text[1:], "channel": channel, "team": team}


def customers() -> dict[str, Any]:
    random = Random(1)
    numbers = random.sample(range(10_000, 99_999), 3_000)
    return _as_columns([{"Customer ID": f"C{n}", **_customer(random)} for n in numbers])


def _customer(random: Random) -> dict[str, Any]:
    contract = random.choices(("Monthly", "One year", "Two years"), (5, 3, 2))[0]
    months, calls = random.randint(1, 72), sum(random.random() < 0.2 for _ in range(8))
    fee = round(random.gammavariate(9, 7), 2)
    by_contract = {"Monthly": 1.5, "One year": 0.0, "Two years": -1.0}[contract]
    log_odds = by_contract - months / 24 + 0.55 * calls + (fee - 63) / 35 - 1.5
    return {
        "Contract": contract,
        "Months with us": months,
        "Monthly fee": fee,
        "Support calls": calls,
        "Age": random.randint(18, 80),
        "Region": random.choice(("North", "South", "East", "West")),
        "Left": "Yes" if random.random() < (1 + math.tanh(log_odds / 2)) / 2 else "No",
    }
