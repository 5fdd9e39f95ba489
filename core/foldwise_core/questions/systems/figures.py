"""Systems side by side: overall, against one of them, by category, by cost, and item by item."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import (
    Undrawable,
    heatmap_table,
    make_control,
    offered_controls,
    unused_name,
)
from foldwise_core.questions.rows import column_cells
from foldwise_core.questions.systems.analysis import SystemAnalysis
from foldwise_core.wording import quote, shorten_names

_WHISKERS = "Whiskers are 95% ranges."


def system_scores(run: SystemAnalysis, view: View) -> Figure:
    top = [run.best, *run.tied]
    standing = dict.fromkeys(top, "Ties for the top" if run.tied else "Best") | dict.fromkeys(
        run.behind, "Behind"
    )
    table = pd.DataFrame(
        [
            (n, m.value, m.low, m.high, standing.get(n, "Not compared"), m.items)
            for n, m in run.means.items()
        ],
        columns=["system", "value", "low", "high", "Standing", "Tested on"],
    )
    caption = f"{_WHISKERS} Two can overlap and still differ clearly, item by item."
    if gaps := np.isnan(run.systems.scores).any():
        caption = f"Each is scored on its own {run.noun.many}, and ranked on the shared ones. "
        caption += _WHISKERS
    return Figure(
        key="system_scores",
        shape="ranges",
        title=f"{run.measure} of each system",
        table=table,
        caption=("Lower is better. " if run.sign < 0 else "") + caption,
        x=Axis("value", run.measure),
        y=Axis("system"),
        low="low",
        high="high",
        series=tuple(
            Series(n, colour=0 if n in top else NEUTRAL, strong=n in top) for n in run.ranked
        ),
        extras=("Standing", "Tested on") if gaps else ("Standing",),
        percents=("value",) if run.are_shares else (),
    )


def system_pairs(run: SystemAnalysis, view: View) -> Figure:
    control = make_control(view, "against", "Against", {name: name for name in run.ranked})
    rows, unit = [], 100 if run.are_shares else 1
    for pair in (p for p in run.pairs if control.chosen in (p.first, p.second)):
        other, way = (pair.second, -unit) if pair.first == control.chosen else (pair.first, unit)
        low, high = sorted((way * pair.gap.low, way * pair.gap.high))
        gap, note = way * pair.gap.value + 0, f"They share under two {run.noun.many}."
        said = ("Better" if run.sign * gap > 0 else "Worse") if pair.clear else "Too close"
        known = not np.isnan(gap)
        rows.append((other, gap, low, high, said if known else "", "" if known else note))
    many = " Too close allows for the number of pairs." if len(run.ranked) > 2 else ""
    return Figure(
        key="system_pairs",
        shape="ranges",
        title=f"Each system against {run.name(control.chosen)}",
        table=pd.DataFrame(
            rows, columns=["system", "difference", "low", "high", "It is", "note"]
        ).round(1 if run.are_shares else 12),
        caption=f"On the same {run.noun.many}. {_WHISKERS}{many}",
        x=Axis("difference", "Gap, in points" if run.are_shares else "Gap"),
        y=Axis("system"),
        low="low",
        high="high",
        extras=("It is",),
        guides=(Guide("No difference", upright=True),),
        controls=(control,),
    )


def system_categories(run: SystemAnalysis, view: View) -> Figure:
    offered = {by.title: by for by in (*(each.by for each in run.reported), *run.offered)}
    control = make_control(view, "category", "By", {title: title for title in offered})
    each = run.categories(offered[control.chosen])
    means = [mean for name in run.ranked for mean in each.means[name]]
    table = heatmap_table(
        ("system", run.ranked),
        ("group", each.groups.names),
        **{part: [getattr(m, part) for m in means] for part in ("value", "low", "high", "items")},
        text=[run.number(mean.value) if mean.items else "" for mean in means],
    )
    return Figure(
        key="system_categories",
        shape="heatmap",
        title=f"{run.measure} by {quote(each.by.title)}",
        table=table,
        caption=f"A group has fewer {run.noun.many} than the whole, so luck plays a larger part.",
        x=Axis("group", each.by.title),
        y=Axis("system"),
        value="value",
        text="text",
        hover=("system", "group", "value", "low", "high", "items"),
        percents=("value", "low", "high") if run.are_shares else (),
        controls=offered_controls(control),
        few_people=np.tile(each.few_people, len(run.ranked)),
    )


def system_costs(run: SystemAnalysis, view: View) -> Figure:
    control = make_control(view, "cost", "Against", {name: name for name in run.costs})
    costs = run.costs[control.chosen]
    values = np.array([run.means[name].value for name in costs.index])
    spent, quality = costs.to_numpy(), run.sign * values
    beaten = ((spent[:, None] > spent) & (quality[:, None] <= quality)).any(axis=1)
    table = pd.DataFrame({"system": costs.index, "cost": spent, "value": values})
    short = shorten_names(costs.index, 28)
    return Figure(
        key="system_costs",
        shape="points",
        title=f"{run.measure} against {quote(control.chosen)}",
        table=table.assign(outdone=np.where(beaten, "yes", "no")),
        caption="A system is outdone where another takes less and scores at least as well.",
        x=Axis(
            "cost",
            f"Mean {control.chosen} for {run.noun.any}",
            log=bool(0 < 20 * spent.min() < spent.max()),
        ),
        y=Axis("value", run.measure),
        by="system",
        series=tuple(
            Series(name, short[name] + (" (outdone)" if lost else ""), colour=place)
            for place, (name, lost) in enumerate(zip(costs.index, beaten, strict=True))
        ),
        hover=("system", "cost", "value"),
        percents=("value",) if run.are_shares else (),
        controls=offered_controls(control),
    )


def _item_table(run: SystemAnalysis, items: np.ndarray, systems: list[str]) -> pd.DataFrame:
    """The items' first rows and names, the systems' results, and what else describes them."""
    study, rows, layout = run.study, run.systems.rows[items], run.layout
    hidden = {layout.system, *layout.costs, *layout.results}
    theirs = {
        c.name: column_cells(c, rows)
        for c in sorted(study.table.columns, key=lambda c: c.name != layout.item)
        if c.name not in hidden
        and run.cached(("describes", c.name), partial(run.systems.describes_items, c))
    }
    names = list(theirs)
    columns: dict[str, object] = {unused_name("Row", [*names, *systems]): study.row_numbers(rows)}
    columns |= {name: theirs.pop(name) for name in names[:1] if name == layout.item}
    columns |= {unused_name(name, names): run.scores_of(name)[items] for name in systems}
    return pd.DataFrame(columns | theirs)


def differing_items(run: SystemAnalysis, view: View) -> Figure:
    first = make_control(view, "first_system", "Set", {name: name for name in run.ranked})
    others = {name: name for name in run.ranked if name != first.chosen}
    second = make_control(view, "second_system", "against", others)
    leads = run.sign * np.nan_to_num(run.scores_of(first.chosen) - run.scores_of(second.chosen))
    items = np.argsort(leads, kind="stable")
    items, (a, b) = items[leads[items] != 0], map(run.name, (first.chosen, second.chosen))
    if not len(items):
        raise Undrawable(f"They differ on no {run.noun} that both have.", (first, second))
    return Figure(
        key="differing_items",
        shape="table",
        title=f"Where {a} and {b} differ",
        table=_item_table(run, items, [first.chosen, second.chosen]),
        caption=f"{b} does better on {run.noun.count(np.sum(leads < 0))}, listed first, and {a} on "
        f"{np.sum(leads > 0):,}.",
        controls=(first, second),
    )


def failed_items(run: SystemAnalysis, view: View) -> Figure:
    items = np.flatnonzero(run.failed_by_all)
    if not len(items):
        raise Undrawable(f"There is no {run.noun} that every system fails.")
    return Figure(
        key="failed_items",
        shape="table",
        title=f"Failed by every system: {len(items):,}",
        table=_item_table(run, items, []),
        caption="Every system that was tried on these has the worst result, in every run.",
    )


def all_items(run: SystemAnalysis) -> pd.DataFrame:
    """items.csv."""
    table = _item_table(run, np.arange(len(run.systems.rows)), run.ranked)
    return table.rename(columns={table.columns[0]: unused_name("row", list(table.columns[1:]))})
