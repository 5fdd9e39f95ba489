"""Which system is best, what would settle a tie, and where the order changes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.questions.phrases import format_gap
from foldwise_core.questions.sample_size.precision import Precision
from foldwise_core.questions.systems.analysis import SystemAnalysis, SystemPair, adjusted
from foldwise_core.scoring.comparison import SIGNIFICANT
from foldwise_core.scoring.format_scores import format_number, format_percent
from foldwise_core.scoring.sample_size import POWER, cases_for_margin, cases_to_detect, round_up
from foldwise_core.wording import join_words, pluralise, quote, shorten

_MOST_TIMES = 100  # the items so far: a test that needs more is no advice
_CLOSE = 0.05  # of the scale: the margin of a gap that is known well enough
_CHEAPER = 0.8  # of the first system's cost


def _lead(run: SystemAnalysis, pair: SystemPair) -> tuple[float, float, float]:
    """How far the first is ahead, and the ends of that interval."""
    low, high = sorted(run.sign * end for end in (pair.gap.low, pair.gap.high))
    return run.sign * pair.gap.value, low, high


def closest_rival(run: SystemAnalysis) -> SystemPair | None:
    pairs = (run.against_best[name] for name in run.tied or run.ranked[1:])
    return next((pair for pair in pairs if not np.isnan(pair.p_value)), None)


def which_is_best(run: SystemAnalysis) -> Answer:
    if first := run.serious[:1]:
        headline = "The systems cannot be compared yet"
        return Answer(Heading.BEST, "bad", headline, first[0].seen, findings=first)
    best, mean, pair = run.name(run.best), run.means[run.best], closest_rival(run)
    likely = f"likely {run.number(mean.low)} to {run.number(mean.high)}"
    does = (
        f"passes {run.number(mean.value)} of"
        if run.counts_passes
        else f"averages {run.number(mean.value)} on"
    )
    text = f"{best if run.tied else 'It'} {does} {run.noun.count(mean.items)} ({likely})."
    key_figures = [
        KeyFigure(f"Best {run.measure[0].lower()}{run.measure[1:]}", run.number(mean.value), likely)
    ]
    numbers, detail = {"mean": mean.value, "tied": float(len(run.tied))}, ""
    if pair is not None:
        (lead, low, high), rival = _lead(run, pair), run.name(pair.second)
        gap, ends = (format_gap(each, run.are_shares) for each in ([lead], [low, high]))
        luck = ", which may be luck" if run.tied else ""
        if run.tied and low > 0:
            luck += f" among {len(run.ranked)} systems" if len(run.ranked) > 2 else ""
        shared = (
            f" On the {pair.gap.items:,} that both have, it"
            if pair.gap.items < mean.items
            else " It"
        )
        text += (
            f"{shared} leads {rival} by {gap} ({ends}){luck}."
            if lead > 0
            else f"{shared} is no better than {rival}."
        )
        key_figures.append(KeyFigure("Its lead over the next", gap, f"likely {ends}"))
        numbers["lead"] = lead
        detail = (
            f"Against {rival}, p is {pair.p_value:.2g} ({pair.method}), or {pair.p_adjusted:.2g} "
            f"after Holm's adjustment for {pluralise(len(run.pairs), 'pair')}."
        )
    level: AnswerLevel = "caution" if run.tied else "good"
    headline = f"{best} is best"
    if run.tied:
        many = (
            f"{len(run.tied) + 1} systems"
            if len(run.tied) > 1
            else f"{best} and {run.name(run.tied[0])}"
        )
        headline = f"{many} tie for the top"
    elif any(f.code == "missing_results" and f.level != "note" for f in run.findings):
        level, headline = "caution", f"{best} is best on the shared {run.noun.many}"
    if len(run.ranked) > 2:
        key_figures.append(
            KeyFigure(
                "Clearly behind it", f"{len(run.behind)} of {len(run.ranked) - 1}", "other systems"
            )
        )
    return Answer(
        question=Heading.BEST,
        level=level,
        headline=headline,
        text=text,
        numbers=numbers,
        figures=("system_scores",),
        detail=detail,
        decision=Decision("Which system is best?", tuple(key_figures)),
    )


def can_it_be_trusted(run: SystemAnalysis) -> Answer:
    if doubts := [finding for finding in run.findings if finding.level != "note"]:
        level: AnswerLevel = "bad" if doubts[0].level == "serious" else "caution"
        headline = f"{pluralise(len(doubts), 'thing')} to check"
        return Answer(Heading.TRUST, level, headline, doubts[0].seen, findings=(doubts[0],))
    text = f"They cannot tell whether a system had seen these {run.noun.many} before."
    if gaps := run.found("missing_results"):
        text = f"{gaps.seen} {text}"
    return Answer(Heading.TRUST, "good", "The checks raised no warning", text)


def items_to_settle(run: SystemAnalysis, pair: SystemPair) -> float:
    """How many more, at the level that Holm's adjustment leaves for the pairs that are open."""
    level = SIGNIFICANT / sum(each.p_adjusted >= SIGNIFICANT for each in run.pairs)
    gap = pair.gap
    return max(cases_to_detect(gap.items, gap.margin, gap.value, level) - gap.items, 1)


def what_to_do(run: SystemAnalysis) -> Answer:
    pair, best = closest_rival(run), run.name(run.best)
    if len(run.behind) == len(run.ranked) - 1:
        others = run.name(run.ranked[1]) if len(run.ranked) == 2 else "every other system"
        text = f"It is clearly ahead of {others}."
        for what, costs in list(run.costs.items())[:1]:
            if run.best in costs and costs.min() < costs[run.best]:
                text += f" {_spending(run, what, str(costs.idxmin()))}"
        return Answer(Heading.ACTION, "good", f"Use {best}", text, figures=("system_pairs",))
    if pair is None or pair.second not in run.tied or pair.clear:
        headline = f"Test them on the same {run.noun.many}"
        return Answer(Heading.ACTION, "unknown", headline, "They share too few to be put in order.")
    more, rival = items_to_settle(run, pair), run.name(pair.second)
    if more > _MOST_TIMES * pair.gap.items:
        widest = format_gap([max(map(abs, _lead(run, pair)))], run.are_shares)
        headline, numbers = "Choose on other grounds", {}
        text = tie = f"The first two look level, and are probably within {widest}."
        if pair.gap.margin > _CLOSE * (run.scale.most - run.scale.least):
            halving = round_up(cases_for_margin(pair.gap.items, 1, 0.5) - pair.gap.items)
            headline = f"Test about {run.noun.count(halving, 'more')} to halve the range"
            text = tie = f"The first two look level, but could be up to {widest} apart."
    else:
        count = run.noun.count(round_up(more), "more")
        sets = "" if run.design.independent else ", in new sets,"
        headline, numbers = (
            f"Test about {count} to settle it",
            {"more_items": float(round_up(more))},
        )
        start = f"If the gap between {best} and {rival} is as it looks,"
        end = f"{sets} would show it {POWER * 10:.0f} times in 10."
        text, tie = f"{start} that many{end}", f"{start} about {count}{end}"
    for what in run.costs:
        if cheap := _cheapest_of_equals(run, what):
            does = "leads" if cheap == run.best else "ties"
            headline = f"{run.name(cheap)} {does}, at a lower {shorten(what, 30)}"
            text = f"{_spending(run, what, cheap)} {tie}"
            break
    return Answer(
        Heading.ACTION, "unknown", headline, text, numbers, ("system_costs", "system_pairs")
    )


def _cheapest_of_equals(run: SystemAnalysis, what: str) -> str | None:
    """One that ties only because many pairs were tested is not put forward."""
    costs = run.costs[what]
    tied = costs[costs.index.isin(run.tied)]
    if run.best not in costs or tied.empty:
        return None
    if costs[run.best] <= _CHEAPER * tied.min():
        return run.best
    equals = tied[[_lead(run, run.against_best[name])[1] <= 0 for name in tied.index]]
    return str(equals.idxmin()) if equals.min() <= _CHEAPER * costs[run.best] else None


def _spending(run: SystemAnalysis, what: str, cheap: str) -> str:
    """What a cheaper system saves, and what it may lose."""
    costs = run.costs[what]
    other = run.best if cheap != run.best else str(costs[costs.index.isin(run.tied)].idxmin())
    text = (
        f"By {quote(what, 30)}, {run.name(cheap)} takes {format_number(costs[cheap])} for "
        f"{run.noun.any}, against {format_number(costs[other])} for {run.name(other)}"
    )
    if cheap == run.best or np.isnan(worst := _lead(run, run.against_best[cheap])[2]):
        return f"{text}."
    return f"{text}, and may be up to {format_gap([worst], run.are_shares)} worse."


def by_category(run: SystemAnalysis) -> Iterator[Answer]:
    """A system that beats the first in a category, allowing for all that were looked at."""
    best = run.name(run.best)
    for each in run.reported:
        members, shown = each.groups.members(), np.flatnonzero(~each.few_people)
        cells = [(at, other) for at in shown for other in run.ranked[1:]]
        if len(shown) < 2:
            continue
        pairs = adjusted([run.compare(run.best, other, members[at]) for at, other in cells])
        upsets = [
            (run.sign * pair.gap.value, at, pair.second)
            for (at, _), pair in zip(cells, pairs, strict=True)
            if pair.clear and run.sign * pair.gap.value < 0
        ]
        own = each.means[run.best]
        answer = Answer(Heading.FAILURE, "unknown", "", figures=("system_categories",))
        if upsets:
            gap, at, other = min(upsets)
            places = dict.fromkeys(quote(each.groups.names[at], 30) for _, at, _ in sorted(upsets))
            yield replace(
                answer,
                level="caution",
                headline=f"{best} is beaten on {join_words(places, 2)}",
                text=f"{run.name(other)} leads it on {next(iter(places))} by "
                f"{format_gap([-gap], run.are_shares)}, over {run.noun.count(len(members[at]))}.",
            )
        elif tried := [at for at in shown if own[at].items]:
            at = min(tried, key=lambda at: run.sign * own[at].value)
            yield replace(
                answer,
                headline="No category has another clear winner",
                text=f"By {quote(each.by.title, 30)}, {best} does worst on "
                f"{quote(each.groups.names[at], 30)}: {run.with_range(own[at])}.",
            )


def hard_items(run: SystemAnalysis) -> Iterator[Answer]:
    count = int(run.failed_by_all.sum())
    if count and (run.are_shares or count >= 5):
        does = (
            "fails"
            if run.are_shares and run.sign > 0 and not run.scale.least
            else "has the worst result on"
        )
        yield Answer(
            question=Heading.FAILURE,
            level="unknown",
            headline=f"Every system {does} {run.noun.count(count)}",
            text=f"That is {format_percent(count / len(run.systems.rows))} of them. Check whether "
            "their expected answers or their marking are at fault.",
            numbers={"failed_by_all": float(count)},
            figures=("failed_items",),
        )


def open_gap(run: SystemAnalysis) -> list[Precision]:
    """The interval that is too wide to decide, if there is one."""
    pair = closest_rival(run)
    if pair is None or not (run.tied or run.scoring.margin):
        return []
    gap, mean = pair.gap, run.means[run.best]
    named = {"the gap between the first two": gap, f"the result of {run.name(run.best)}": mean}
    return [
        Precision(what, each.margin, each.items, run.noun, is_share=run.are_shares, told=True)
        for what, each in named.items()
    ]
