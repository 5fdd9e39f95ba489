"""What differs between two set-ups, in a few words for each difference."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields

from foldwise_core.data.steps import describe_step
from foldwise_core.models.catalogue import get_model, model_title
from foldwise_core.project.project import RunRecord, Setup
from foldwise_core.recipe import Recipe, ScoringOptions, TextModel
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.wording import join_words, pluralise, quote

# The wording of a field, where its name would not do.
_LABELS = {
    "targets": "target",
    "task": "kind of problem",
    "split": "way to test",
    "drop_duplicates": "leaving out copies",
    "near_copies_together": "keeping near copies together",
    "group": "subject",
    "weight": "sampling weights",
    "follow_up": "follow-up",
    "start": "start date",
    "competing": "competing outcome",
    "settled_by": "date of the latest rows",
    "split_given": "your own choice of folds",
    "overruled": "findings not acted on",
    "known": "columns kept as inputs",
    "as_written": "columns kept as written",
    "group_stem": "subject's stem",
    "select": "best inputs",
    "reduction": "compression",
    "stratified": "same class mix",
    "max_words": "most words",
    "given": "prediction columns",
    "rating": "the raters",
    "systems": "the systems' columns",
    "margin": "range wanted",
    "forecast": "what is forecast",
    "on_trial": "rater on trial",
    "model": "model in use",
    "positive": "class looked for",
    "metric": "ranking score",
    "rule": "threshold rule",
    "level": "threshold setting",
    "action_cost": "cost of acting",
    "success_value": "value of a success",
    "hold_back": "share kept off the list",
    "auto_accuracy": "accuracy wanted",
    "order": "order of the classes",
    "prevalence": "real share",
    "known_inputs": "inputs known in time",
    "late_inputs": "inputs known too late",
    "balancing": "balancing of classes",
    "inputs_picked": "inputs picked on all rows",
    "recalibrate": "recalibration",
    "by": "groups compared",
    "grade": "column of grades",
    "added_column": "column to test",
    "period": "length of a period",
    "miss_cost": "cost of a miss",
    "alarm_cost": "cost of a false alarm",
    "corrections": "the corrected labels",
    "row_name": "word for a row",
    "title": "the brief's title",
    "note": "the brief's note",
}
_VALUES = {
    "kfold": "folds",
    "holdout": "a hold-out",
    "loo": "leave-one-out",
    "time": "later rows",
    "blocks": "stretches of the file",
    "column": "given folds",
    "test_file": "a test file",
}
_TOLD_APART = (
    "heed_real_share",
    "guessed_positive",
    "ignored",
    "kinds",
    "steps",
    "models",
    "judging",
)


def setup_changes(before: Setup, after: Setup) -> list[str]:
    changes = []
    if after.data.first_table is not before.data.first_table:
        changes.append(f"read {after.data.first_table.name}")
    if after.data.test_table not in (None, before.data.test_table):
        changes.append("chose a test file")
    if (sealed := len(after.data.sealed)) != len(before.data.sealed):
        changes.append(
            f"sealed {pluralise(sealed, 'row')}" if sealed else "released the sealed rows"
        )
    return [*changes, *recipe_changes(before.recipe, after.recipe)]


def run_changes(before: RunRecord | None, after: RunRecord) -> list[str]:
    if before is None:
        return ["first run"]
    changes = ["final test"] if after.look else []
    if after.origin != before.origin:
        changes.append(f"data from {after.data_name}")
    elif after.saw_all_rows != before.saw_all_rows:
        changes.append("released the sealed rows" if after.saw_all_rows else "sealed some rows")
    return [*changes, *recipe_changes(before.recipe, after.recipe)] or ["nothing"]


def recipe_changes(before: Recipe, after: Recipe) -> Iterator[str]:
    for verb, old, new in (("added", before, after), ("removed", after, before)):
        yield from (f"{verb} the step: {describe_step(s)}" for s in new.steps if s not in old.steps)
    yield from _field_changes(before, after)
    for verb, old, new in (("left out", before, after), ("brought back", after, before)):
        if names := [name for name in new.ignored if name not in old.ignored]:
            yield f"{verb} {join_words((quote(name, 30) for name in names), 3)}"
    for name in dict.fromkeys([*after.kinds, *before.kinds]):
        if before.kinds.get(name) != after.kinds.get(name):
            yield f"read {quote(name, 30)} as {after.kinds.get(name, 'at first')}"
    if before.task == after.task:
        yield from _model_changes(before, after)
    yield from _field_changes(before.judging, after.judging)


def _field_changes(
    before: Recipe | ScoringOptions, after: Recipe | ScoringOptions
) -> Iterator[str]:
    names = (field.name for field in fields(after) if field.name not in _TOLD_APART)
    for name in sorted(names, key=lambda name: name == "rule"):  # typed amounts choose the rule
        value, label = getattr(after, name), _LABELS.get(name, name.replace("_", " "))
        if value != getattr(before, name):
            words = _describe_value(name, value)
            yield f"set {label} to {words}" if words else f"changed {label}"


def _describe_value(name: str, value: object) -> str:
    if value is None or value == ():
        return "the default" if name in ("model", "positive", "metric", "folds") else "none"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:,.6g}"
    if isinstance(value, TextModel):
        return quote(value.name, 40)
    if name == "split":
        return _VALUES[str(value)]
    if name == "metric" and value in METRICS:
        return METRICS[str(value)].title
    items = value if isinstance(value, tuple) else (value,)
    if all(isinstance(item, str) for item in items):
        return join_words((quote(item, 30) for item in items), 3)
    return ""


def _model_changes(before: Recipe, after: Recipe) -> Iterator[str]:
    old, new = ({choice.name: choice for choice in r.models} for r in (before, after))
    for verb, there, here in (("added", old, new), ("removed", new, old)):
        if titles := [model_title(after.task, c) for name, c in here.items() if name not in there]:
            yield f"{verb} {join_words(titles, 3)}"
    for name, choice in new.items():
        if name not in old or choice == old[name]:
            continue
        model = get_model(after.task, choice.key)
        if choice.tune != old[name].tune:
            yield f"{'tuned' if choice.tune else 'stopped tuning'} {model.title}"
        changed = {k: v for k, v in choice.settings.items() if v != old[name].settings.get(k)}
        for label, value in model.label_settings(changed).items():
            yield f"set {label.lower()} of {model.title} to {value}"
