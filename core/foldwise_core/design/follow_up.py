"""Columns that say how long each row was watched, beside one that says whether it had an event."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.kinds import to_labels
from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import CheckContext
from foldwise_core.errors import UserError
from foldwise_core.external.names import word_set
from foldwise_core.findings import Finding, Fix
from foldwise_core.models.catalogue import default_models, with_resolved_settings
from foldwise_core.recipe import Recipe, YesNo
from foldwise_core.study.build import make_study
from foldwise_core.study.edits import without_follow_up
from foldwise_core.study.follow_up import NOT_YET, UNITS, labels_of, likely_event
from foldwise_core.study.targets import NO, YES
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise, quote

_EVENT = word_set(
    "event events status fustat died dead death deceased relapse relapsed recurrence progression "
    "failure failed censored censor"
)
_LEAVING = word_set(
    "churn churned left attrition exited default defaulted cancelled canceled status outcome"
)
_BESIDE = word_set("is has had vital os pfs dfs rfs flag indicator observed occurred overall")
_TIME = word_set("time times duration yrs survtime") | {f"{unit}s" for unit in UNITS}
_WATCHED = word_set("followup follow fu futime survival surv")
_LINKS = word_set("up to until of in or at last risk free observation length")
_STAYING = word_set("tenure lifetime duration")
_FEWEST_TIMES = 5


def with_follow_up(recipe: Recipe, column: str | None, **details: Any) -> Recipe:
    """With or without time to an event. Models that the user did not choose follow suit."""
    quick = replace(recipe, models=default_models(recipe.task, bool(recipe.follow_up)))
    usual = with_resolved_settings(recipe) == with_resolved_settings(quick)
    changed = without_follow_up(recipe)
    if column:
        changed = replace(recipe, task=Task.CLASSIFICATION, follow_up=column, **details)
    if recipe.trains and (usual or changed.task != recipe.task or not changed.models):
        models = default_models(changed.task, bool(column))
        return with_resolved_settings(replace(changed, models=models))
    return changed


def _fix(label: str, before: Recipe, after: Recipe) -> Fix:
    names = (each.name for each in fields(Recipe) if each.name != "judging")
    changes = {n: getattr(after, n) for n in names if getattr(after, n) != getattr(before, n)}
    return Fix(label, settings=changes)


def _is_duration(column: Column) -> bool:
    """Not a moment, such as a timestamp."""
    values = column.values
    filled = column.kind == "number" and values.notna().mean() >= 0.8
    return bool(filled and values.nunique() >= _FEWEST_TIMES and 0 < values.median() < 1e7)


def _pairing(duration: Column, event: Column) -> int:
    """2 where the two names say that they are a follow-up and its event, 1 where they may be."""
    own, its = set(name_words(duration.name)), set(name_words(event.name))
    if its.isdisjoint(_EVENT | _LEAVING) or not (own & (_TIME | _WATCHED | _STAYING)):
        return 0
    plain = own <= _TIME | _WATCHED | _LINKS | _BESIDE | _EVENT | its
    if not _is_duration(duration) or event.values.nunique() > 6:
        return 0
    named = plain and its & _EVENT and its <= _EVENT | _BESIDE
    if named and (its != {"status"} or (own != {"duration"} and _is_coded(event))):
        return 2
    timed = plain and (named or own & (_WATCHED | {"time"}) or _has_censored(event))
    return int(bool(timed or (own & _STAYING and len(own) <= 3)))


def _is_coded(status: Column) -> bool:
    """As in a study of survival, and not as the status of an account or an order is."""
    words = {word for label in labels_of(status) for word in name_words(label)}
    return words <= YES | NO or not words.isdisjoint(_EVENT | {"alive"})


def _has_censored(event: Column) -> bool:
    return any(label.casefold() == "censored" for label in labels_of(event))


def names_a_follow_up(table: Table, target: str) -> bool:
    return any(_pairing(column, table[target]) for column in table.columns)


def likely_follow_up(table: Table, target: str) -> tuple[str | None, str | None]:
    """The best guess at the target's follow-up, and at the start date that it needs."""
    event = table[target]
    dates = [c for c in table.columns if c.kind == "date"]
    starts = [c for c in dates if c.values.notna().mean() >= 0.99]
    for end in [event] if event.kind == "date" else dates:
        blank = end.values.isna()
        for start in starts if blank.any() and not blank.all() else ():
            later = (end.values < start.values).mean() < 0.01
            if later and (end is event or _is_filled_by_event(end, event)):
                # Of several earlier dates, such as a birthday, the latest is the start.
                earlier = (c for c in starts if (end.values < c.values).mean() < 0.01)
                return end.name, max(earlier, key=lambda c: c.values.median()).name
    timed = [c for c in table.columns if c is not event and _is_duration(c)]
    named = [c for c in timed if set(name_words(c.name)) & (_TIME | _WATCHED | _STAYING)]
    return max(named, key=lambda c: _pairing(c, event)).name if named else None, None


def _is_filled_by_event(end: Column, event: Column) -> bool:
    if event.values.nunique() != 2 or (value := likely_event(event)) is None:
        return False
    return bool((end.values.notna() == (to_labels(event) == value)).mean() >= 0.99)


def follow_up_column(context: CheckContext) -> Iterator[Finding]:
    study, recipe = context.study, context.recipe
    if recipe.follow_up or not recipe.targets:
        return
    event = study.table[recipe.targets[0]]
    used = {*recipe.ignored, *recipe.known, *(n for model in recipe.given for n in model.columns)}
    spare = [c for c in study.table.columns if study.role(c.name) in ("input", "ignored")]
    spare = [c for c in spare if c.name not in used]
    grades = {c.name: _pairing(c, event) for c in spare}
    own = set(name_words(event.name))
    paired = sorted(
        (name for name, grade in grades.items() if grade),
        key=lambda name: (-grades[name], -len(own & set(name_words(name)))),
    )
    if paired and (finding := _of_duration(context, event, paired[0], grades[paired[0]])):
        yield finding
    elif sum(c.kind == "date" for c in spare) > 1 and event.kind != "date":
        end, start = likely_follow_up(replace(study.table, columns=(event, *spare)), event.name)
        if end and start:
            timed = with_follow_up(recipe, end, start=start)
            yield Finding(
                code="time_to_event",
                level="warning",
                seen=f"{quote(end)} is filled in just where {quote(event.name)} has happened, and "
                f"{quote(start)} comes before it.",
                why="Rows that started later have had less time for it.",
                advice="Ask who will have it by when, with the days between those dates.",
                column=end,
                fix=_fix("Ask who has it by when", recipe, timed),
            )


def _event_of(recipe: Recipe, event: Column) -> str | None:
    """The class that the user looks for, unless it plainly means that nothing happened."""
    chosen, likely = recipe.judging.positive, likely_event(event, recipe.competing)
    if chosen not in labels_of(event) or chosen == recipe.judging.guessed_positive:
        return likely
    return likely if str(chosen).casefold() in NO | NOT_YET else chosen


def _of_duration(context: CheckContext, event: Column, name: str, grade: int) -> Finding | None:
    recipe, value = context.recipe, _event_of(context.recipe, event)
    coded = likely_event(event) is not None or event.kind == "number" or _has_censored(event)
    if not coded and not any(set(name_words(x)) & NOT_YET for x in labels_of(event)):
        return None  # a status such as "approved"

    def timed(label: str, value: str | None) -> Fix:
        return _fix(label, recipe, with_follow_up(recipe, name, event=value))

    finding = Finding(
        code="follow_up",
        level="warning",
        seen=f"{quote(name)} beside {quote(event.name)} is named as how long each row was watched.",
        why="It is then part of the outcome, and rows that were watched briefly may yet have the "
        "event.",
        advice="Ask who will have the event by when.",
        column=name,
        fix=timed("Ask who has it by when", value),
    )
    several = len(labels_of(event)) > 2
    if value is None or (several and not recipe.judging.positive):
        values = [x for x in labels_of(event) if x.casefold() not in NO | NOT_YET][:3]
        keep = Fix("None: it is an input", extend={"known": (name,)})
        return replace(
            finding,
            code="time_to_event",
            fix=None,
            advice="Until you say, it is an input, which can flatter the score.",
            question=f"Which value of {quote(event.name, 30)} is the event",
            choices=(*(timed(quote(each, 20), each) for each in values), keep),
            doubts_score=True,
        ) if grade == 2 or _has_censored(event) else None  # fmt: skip
    if grade < 2 and not _has_censored(event) and recipe.horizon is None:
        seen = f"{quote(name)} may say how long each row was watched for {quote(event.name)}."
        why = "As an input it is fair only if it was measured before the outcome."
        advice = "If it was not, ask who will have the event by when."
        return replace(
            finding, code="time_to_event", level="note", seen=seen, why=why, advice=advice
        )
    context.explained.add(name)
    try:
        make_study(context.study.data, with_follow_up(recipe, name, event=value))
    except UserError as error:
        if recipe.horizon is not None:
            raise
        seen, advice = f"{finding.seen} It cannot be used so.", "Correct it, or leave it out."
        fix = leave_out([name])
        return replace(
            finding, level="serious", seen=seen, examples=str(error), advice=advice, fix=fix
        )
    return finding


def duration_as_target(context: CheckContext) -> Iterator[Finding]:
    """A length of time beside an event column is only a lower bound where nothing happened."""
    study, recipe = context.study, context.recipe
    cut = next((s for s in recipe.steps if isinstance(s, YesNo) and s.name in recipe.targets), None)
    if recipe.follow_up or not (cut or study.task is Task.REGRESSION):
        return
    duration = study.table[cut.column if cut else recipe.targets[0]]
    others = [c for c in study.table.columns if c.name not in (duration.name, *recipe.targets)]
    event = max(others, key=lambda c: _pairing(duration, c), default=duration)
    if not (grade := _pairing(duration, event)) or (value := likely_event(event)) is None:
        return
    lost, horizon = (to_labels(event) != value).to_numpy() & event.values.notna().to_numpy(), None
    if cut and re.fullmatch(r"\s*\d+(\.\d+)?\s*", cut.value):
        horizon = float(cut.value)
        lost = lost & (duration.values.to_numpy() < horizon)
    if not (count := int(lost[context.rows].sum())):
        return
    steps, ignored = (s for s in recipe.steps if s is not cut), set(recipe.ignored) - {event.name}
    timed = replace(
        with_follow_up(recipe, duration.name, event=value, horizon=horizon),
        targets=(event.name,),
        steps=tuple(steps),
        ignored=tuple(name for name in recipe.ignored if name in ignored),
    )
    fix = replace(_fix("Yes: ask that", recipe, timed), judging={"positive": None, "metric": None})
    yield Finding(
        code="time_to_event",
        level="serious" if grade == 2 else "warning",
        seen=f"In {pluralise(count, 'row')}, {quote(duration.name)} ends with no event in "
        f"{quote(event.name)}, yet is counted as if the event came then.",
        why="Those rows were only lost from sight, so the true times are longer.",
        advice="That allows for rows that were lost from sight before any event.",
        column=duration.name,
        fix=fix,
        question="Do you mean who will have the event by when",
        choices=(fix, Fix("No: keep this target", extend={"overruled": ("time_to_event",)})),
        doubts_score=True,
    )
