"""Classes that seem to have an order, but are judged as if they had none."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.findings import Finding, Fix
from foldwise_core.study.scales import guess_order
from foldwise_core.wording import quote


def ordered_classes(run: Leaderboard) -> Iterator[Finding]:
    model = run.model
    target = run.results.recipe.targets[0]
    order = guess_order(run.tested[model].classes, target)
    if run.scoring.order or not order or run.tested[model].predicted is None:
        return
    names = [quote(name, 20) for name in order]
    shown = names if len(names) <= 7 else [*names[:3], "…", *names[-2:]]
    yield Finding(
        code="ordered_classes",
        level="warning",
        seen=f"The classes of {quote(target)} seem to have an order: {', '.join(shown)}.",
        why="As they are judged now, one step out is as wrong as the far end of the scale, so the "
        "wrong model may lead.",
        advice="If that is their order, judge by it.",
        column=target,
        fix=Fix(label="Judge in this order", judging={"order": order, "metric": None}),
    )
