"""What should I do with my own list? What its picks hold, and what they are like."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Decision, Heading, KeyFigure
from foldwise_core.questions.action import answers
from foldwise_core.questions.action.decision import automation, profit_model
from foldwise_core.questions.action.new_rows import HOLD_BACK, decide_new_rows, list_picks
from foldwise_core.questions.action.profit_answers import decision_about, like_the_past
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.why.drivers import rank_drivers
from foldwise_core.scoring.format_scores import format_percent, format_rate, format_whole
from foldwise_core.scoring.groups.conditions import conditions_on
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.wording import quote, shorten

_MOST_COLUMNS = 200
_TRAITS = 2
_LEAST_GAP = 0.2
COUNTING = Amounts(action_cost=0, success_value=1)  # under which a profit counts true cases


def unpriced_list(run: Analysis) -> Iterator[Answer]:
    picks, profits = list_picks(run), profit_model(run, run.model)
    if not picks or not profits or not picks.count or Amounts.of(run.scoring).priced:
        return
    if not (run.two_classes or limits_rows(run)):
        return
    plan = profits.plan_for(picks.score, COUNTING, picks.count)
    found, low, high, by_chance = map(
        format_whole, (plan.model.found, plan.model.low, plan.model.high, plan.random.found)
    )
    name, clear = run.quote_class(run.scoring.positive), plan.model.low > plan.random.found
    yield Answer(
        question=Heading.ACTION,
        level="good" if clear else "caution",
        headline=f"Start with the top {run.noun.count(picks.count)} in {picks.name}",
        text=f"{run.target} should be {name} for about {found} of them ({low} to {high}). As many "
        f"picked at random would hold {by_chance}{'' if clear else ': no clear gain'}.",
        numbers={"rows": picks.count, "found": plan.model.found},
        figures=("gains",),
        assumptions=(like_the_past(run),),
        decision=decision_about(
            run,
            picks.count,
            KeyFigure(f"Expected to be {name}", found, f"likely {low} to {high}"),
            KeyFigure("If picked at random", by_chance),
        ),
    )


def who_is_picked(run: Analysis) -> Iterator[Answer]:
    """What most sets the picked rows apart from the rest of the list, among the drivers."""
    picks, scored = list_picks(run), run.new_rows
    if not picks or not scored or not (run.two_classes or limits_rows(run)):
        return
    sides = picks.picked * 1.0, ~picks.picked * 1.0
    if run.people.could_be_too_few(np.sum(sides, axis=1)).any():
        return
    drivers = [each.columns[0] for each in rank_drivers(run.results[run.model]) if each.clear]
    traits = []
    for name in (drivers or run.study.inputs)[:_MOST_COLUMNS]:
        if name in scored.table and (cuts := conditions_on(scored.table[name], picks.rows)):
            mine, theirs = (cuts.totals(side) / side.sum() for side in sides)
            shown = (mine > 0.5) & ~run.people.could_be_too_few(cuts.totals(sides[0]))
            gaps = np.where(shown, mine - theirs, 0)
            if gaps.max(initial=0) >= _LEAST_GAP:
                at = int(gaps.argmax())
                traits.append((gaps[at], cuts.words[at], mine[at], theirs[at]))
    if traits:
        said = (
            f"{words} for {format_percent(mine)} of them and {format_percent(theirs)} of the rest"
            for _, words, mine, theirs in sorted(traits, reverse=True)[:_TRAITS]
        )
        yield Answer(Heading.ACTION, "unknown", "What sets them apart", f"{'; '.join(said)}.")


def sure_rows(run: Analysis) -> Iterator[Answer]:
    """How many can be decided automatically: of the list if there is one, else of those tested."""
    made, scored = automation(run, run.model), run.new_rows
    for answer in answers.sure_rows(run):
        if not (made and made.decided and scored and (scored.unmet == "").any()):
            yield answer
            continue
        p = scored.predictions.take(scored.unmet == "")
        alone = np.count_nonzero(
            decide_new_rows(run, run.model, p, None).answers["decided by"] == "model"
        )
        right, low, high = map(format_rate, (made.accuracy, made.low, made.high))
        short = ", which is short of what you want" if made.accuracy < made.wanted else ""
        figures = (
            KeyFigure("Decided by the model", f"{alone:,}", f"of {len(p):,} on the list"),
            KeyFigure("For a person", f"{len(p) - alone:,}"),
            KeyFigure("Right, when it decides", right, f"likely {low} to {high}"),
        )
        yield replace(
            answer,
            headline=f"Let the model decide {alone:,} of the {run.noun.count(len(p))} in "
            f"{shorten(scored.table.name, 40)}",
            text=f"Such decisions were right {right} of the time in testing ({low} to {high})"
            f"{short}. The list marks those to send to a person.",
            numbers=answer.numbers | {"share_decided": alone / len(p)},
            decision=Decision(f"{run.target}: which {run.noun.many} the model can decide", figures),
        )


def held_back(run: Analysis) -> Iterator[Answer]:
    picks, share = list_picks(run), run.scoring.hold_back
    if picks and (count := round(share * picks.count)):
        yield Answer(
            question=Heading.ACTION,
            level="unknown",
            headline=f"Leave alone the {count:,} of them that the list marks {quote(HOLD_BACK)}",
            text="They were drawn at random, so that a recheck can measure how often acting works. "
            f"That takes about {format_percent(count / picks.count)} off any cost and gain.",
        )
