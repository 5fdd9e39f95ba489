"""What an export says of compared systems, beside the answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pandas as pd

from foldwise_core.questions.failure.tables import GROUP_COLUMNS
from foldwise_core.questions.systems.analysis import SystemAnalysis
from foldwise_core.wording import join_words, pluralise, quote


def comparisons_table(run: SystemAnalysis) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model_a": pair.first,
            "model_b": pair.second,
            "metric": "mean",
            "difference": pair.gap.value,
            "p_value": pair.p_value,
            "p_adjusted": pair.p_adjusted,
            "method": pair.method,
            "low": pair.gap.low,
            "high": pair.gap.high,
        }
        for pair in run.pairs
    )


def groups_table(run: SystemAnalysis, to_send: bool = False) -> pd.DataFrame:
    rows = [
        (name, each.by.title, group, mean.items, "mean", mean.value, mean.low, mean.high)
        for each in run.reported
        for name, means in each.means.items()
        for group, mean, few in zip(each.groups.names, means, each.few_people, strict=True)
        if not (to_send and few)
    ]
    return pd.DataFrame(rows, columns=GROUP_COLUMNS[:8]).reindex(columns=GROUP_COLUMNS)


def system_facts(run: SystemAnalysis) -> dict[str, Any]:
    """For summary.json."""
    return {
        "task": "comparison",
        "headline_metric": "mean",
        "best_model": run.best,
        "items": len(run.systems.rows),
        "systems": run.ranked,
        "tied_with_best": run.tied,
    }


def system_methods(run: SystemAnalysis) -> Iterator[str]:
    systems, layout = run.systems, run.layout
    yield (
        f"The results of {len(systems.names)} systems ({join_words(map(quote, systems.names), 8)}) "
        f"on {pluralise(len(systems.rows), 'item')} were compared, with "
        f"{'lower' if layout.lower_is_better else 'higher'} taken as better."
    )
    if layout.expected:
        yield (
            f"An answer passed if it equalled {quote(layout.expected)}, leaving aside case, "
            "spaces, a closing full stop and how a number is written."
        )
    if systems.most_runs > 1:
        yield f"An item had up to {systems.most_runs} runs, which were averaged first."
    tests = join_words(dict.fromkeys(pair.method for pair in run.pairs if pair.method))
    yield (
        "A mean is over the system's own items. Its 95% interval is Wilson's for single passes, "
        "and otherwise Student's with two imagined items at each extreme. Each pair was compared "
        "on the differences of the items that both have, with one imagined item to each side. "
        f"The test ({tests}) had Holm's adjustment for all pairs."
    )
    if not run.design.independent:
        yield f"Standard errors were clustered by {quote(run.results.recipe.group)}."
