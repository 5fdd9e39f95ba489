"""Invented data that comes in several files: gym members by month, their visits, and outcomes."""

from __future__ import annotations

import math
from datetime import date, timedelta
from random import Random
from typing import Any

from foldwise_core.recipe import Derive, Join

Rows = list[dict[str, Any]]

MEMBERS = ("January members", "February members", "March members")
JOINS = (
    Join(
        file="visits",
        on=("member",),
        other_on=("member",),
        summaries=("count", "mean"),
        counts_copies=True,
    ),
    Join(file="renewals", on=("member",), other_on=("member",)),
)
STEPS = (Derive(name="days to induction", operation="days", column="joined", other="induction"),)


def gym_files() -> dict[str, Rows]:
    """The rows of each file. Visits are those of the first eight weeks; renewal is a year on."""
    random = Random(0)
    files: dict[str, Rows] = {name: [] for name in (*MEMBERS, "visits", "renewals")}
    for index, number in enumerate(random.sample(range(10_000, 99_999), 900)):
        member, month, keen = f"M{number}", index % 3, random.gauss(0, 1)
        joined = date(2024, month + 1, random.randint(1, 28))
        wait, distance = int(random.expovariate(1 / 7)), round(random.lognormvariate(1, 0.6), 1)
        files[MEMBERS[month]].append(
            {
                "member": member,
                "age": random.randint(18, 70),
                "plan": random.choice(("off-peak", "standard", "family")),
                "km from gym": distance,
                "joined": str(joined),
                "induction": str(joined + timedelta(wait)),
            }
        )
        visits = min(max(round(random.gauss(7 + 3.5 * keen, 1.5)), 0), 40)
        files["visits"] += [
            {
                "member": member,
                "day": str(joined + timedelta(day)),
                "minutes": max(10, round(random.gauss(50 + 6 * keen, 15))),
            }
            for day in random.sample(range(56), visits)
        ]
        odds = math.exp(1.7 + 1.2 * keen - 0.08 * wait - 0.12 * distance)
        renewed = random.random() < odds / (1 + odds)
        files["renewals"].append({"member": member, "renewed": "yes" if renewed else "no"})
    random.shuffle(files["renewals"])
    return files
