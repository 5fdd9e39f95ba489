"""Made-up support tickets, with the labels of two simulated people and a simulated AI."""

from __future__ import annotations

from typing import Any

import numpy as np

_TICKETS = 400
_TEXTS = {
    "billing": ("I was charged twice for my {}", "The invoice for the {} looks too high"),
    "refund": ("I would like my money back for the {}", "Please return what I paid for my {}"),
    "fault": ("My {} stopped working this morning", "The {} shows an error when it starts"),
    "delivery": ("Where is the {} that I ordered", "The {} has still not arrived"),
}
_THINGS = ("router", "phone", "tablet", "speaker", "charger", "headset", "camera", "watch")
# How often each slips at random, and how often they take a refund for billing.
_RATERS = {"First person": (0.04, 0.08), "Second person": (0.05, 0.1), "AI": (0.09, 0.5)}


def labelled_tickets() -> dict[str, Any]:
    random, topics = np.random.default_rng(0), list(_TEXTS)
    truth = random.choice(topics, _TICKETS, p=[0.3, 0.2, 0.3, 0.2])
    columns: dict[str, Any] = {
        "Ticket ID": [f"T{number:04d}" for number in range(1, _TICKETS + 1)],
        "Message": [random.choice(_TEXTS[t]).format(random.choice(_THINGS)) for t in truth],
    }
    for name, (slips, mixes) in _RATERS.items():
        mixed = (truth == "refund") & (random.random(_TICKETS) < mixes)
        labels = np.where(mixed, "billing", truth).astype(object)
        slipped = random.random(_TICKETS) < slips
        labels[slipped] = random.choice(topics, slipped.sum())
        columns[name] = labels
    columns["Second person"][random.random(_TICKETS) < 0.1] = None
    return columns
