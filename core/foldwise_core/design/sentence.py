"""The one sentence that says how the test is made, and why."""

from __future__ import annotations

from foldwise_core.design.rules import LEAKS, RULES, SEPARATE, columns_of
from foldwise_core.design.subjects import subject_noun
from foldwise_core.findings import Fix
from foldwise_core.splitting.fold_count import USUAL_FOLDS, fewer_folds
from foldwise_core.splitting.origins import plan_origins
from foldwise_core.study.series.panel import Panel
from foldwise_core.study.study import Study
from foldwise_core.study.terms import row_noun
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote, shorten

_MOST_CLAUSES = 3


def describe_test(study: Study) -> str:
    inferred = study.design.inferred
    reasons = dict.fromkeys(each.clause for each in inferred if each.shapes_split)
    if set(SEPARATE) <= set(study.recipe.overruled):
        reasons["you said that the rows are separate cases"] = None
    lead = _lead(study) + (f", since {join_words(reasons)}" if reasons else "")
    others = [each for each in inferred if each.clause and not each.shapes_split]
    leaks = [each for each in others if each.finding.code in LEAKS]
    also = list(dict.fromkeys(each.clause for each in others if each not in leaks))
    if late := [name for each in leaks for name in columns_of(each.finding)]:
        also.insert(0, RULES["leak"].clause.format(join_words((quote(n, 30) for n in late), 3)))
    told = {each.finding.code for each in inferred}
    if study.recipe.weight and "weight_column" not in told:
        also.insert(0, f"takes {quote(study.recipe.weight, 30)} as sampling weights")
    if study.design.stretches is not None and study.recipe.split not in ("time", "blocks"):
        by = quote(study.design.stretches_by) if study.design.stretches_by else "the file's order"
        also.insert(0, f"widens the ranges, since errors follow one another by {by}")
    if folds := fewer_folds(study):
        also.append(
            f"uses {folds} rounds (folds) and not {USUAL_FOLDS}, which is precise enough with "
            f"so many {row_noun(study).many}"
        )
    if follow_up := study.follow_up:
        target, event = shorten(study.recipe.targets[0], 30), quote(follow_up.classes[1], 24)
        times = " to ".join(quote(n, 30) for n in (study.recipe.start, follow_up.column) if n)
        told_twice = {each.clause for each in inferred if each.finding.code == "follow_up"}
        also = [
            f"asks whether {target} is {event} {follow_up.by_when}, with {times} as the follow-up",
            *(clause for clause in also if clause not in told_twice),
        ]
    if len(also) > _MOST_CLAUSES:
        also[_MOST_CLAUSES - 1 :] = [f"deals with {len(also) - _MOST_CLAUSES + 1} more things"]
    return f"Foldwise {'; it '.join([lead, *also])}."


def _lead(study: Study) -> str:
    recipe, many = study.recipe, row_noun(study).many
    if study.ratings:
        return "compares the raters on the items that they share"
    if study.systems:
        runs = ", averaging an item's runs" if study.systems.most_runs > 1 else ""
        sets = ", with ranges that count sets of items" if recipe.group else ""
        return f"compares {len(study.systems.names)} systems item by item{runs}{sets}"
    if study.panel:
        return _in_time(study, study.panel)
    if study.task is Task.CLUSTERING:
        return f"judges the groups on all the {many}"
    subjects = subject_noun(recipe.group or "")
    if recipe.given:
        rows = (
            f"the test {many} that {quote(recipe.part_column)} marks"
            if recipe.part_column
            else f"all {many}"
        )
        alike = f", with ranges that count {subjects} and not rows" if recipe.group else ""
        return f"judges the predictions on {rows}{alike}"
    where = {
        "time": f"later {many}" + (f" by {quote(recipe.time)}" if recipe.time else ""),
        "blocks": "stretches of the file",
        "column": f"the folds in {quote(recipe.fold_column)}",
        "test_file": f"the test {many} that {quote(recipe.part_column)} marks"
        if recipe.part_column
        else "the test file",
    }.get(recipe.split)
    unseen = f"{subjects if recipe.group else many} that the models have not seen"
    if where is None:
        return f"tests on {unseen}"
    return f"tests on {where}" + (f", and on {unseen}" if recipe.group else "")


def _in_time(study: Study, panel: Panel) -> str:
    unit, options = panel.timeline.unit, study.recipe.forecast
    assert options is not None
    by = join_words(map(quote, options.series))
    if study.recipe.given:
        lead = options.lead and not options.horizon
        ahead = f"as far ahead as {quote(options.lead)} says" if lead else ""
        return (
            f"judges it as a forecast made {ahead or f'{unit.count(panel.horizon)} ahead'}, "
            f"against repeating what was known then{f', within each {by}' if by else ''}"
        )
    plan, used = plan_origins(panel), join_words(map(quote, panel.input_columns), 3)
    each = f" for {pluralise(len(plan.kept), 'series', 'series')} by {by}" if by else ""
    return (
        f"forecasts {unit.count(panel.horizon)}{each}{f', using {used}' if used else ''}, and "
        f"tests that from {pluralise(len(plan.origins), 'earlier date')}, with only what was "
        "known then"
    )


def overrulings(study: Study) -> tuple[Fix, ...]:
    """One choice for each thing that was inferred, which takes it back."""
    choices = {e.overrule.label: e.overrule for e in study.design.inferred if e.overrule}
    if study.design.stretches is not None and study.recipe.given:
        separate = Fix(RULES["duplicates"].undo, extend={"overruled": SEPARATE})
        choices[separate.label] = separate
    return tuple(choices.values())
