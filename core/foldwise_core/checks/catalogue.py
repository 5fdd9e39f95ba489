"""Every check of the data, and what each applies to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.checks import classes
from foldwise_core.checks.declared import late_inputs
from foldwise_core.checks.export_size import large_export
from foldwise_core.design import columns, copies, follow_up, outcome_times, spellings, subjects
from foldwise_core.design.context import CheckContext
from foldwise_core.design.leaks import outright
from foldwise_core.design.leaks.derived import derived_leaks
from foldwise_core.design.parts import train_test_column
from foldwise_core.design.rules import LEAKS, columns_of
from foldwise_core.design.stacked_models import stacked_models
from foldwise_core.design.weights import weight_column
from foldwise_core.findings import Finding
from foldwise_core.recipe import Recipe, Rename
from foldwise_core.study.study import Study
from foldwise_core.tasks import ALL_TASKS, CLASSES, NUMBERS, SUPERVISED, Task


@dataclass(frozen=True)
class Check:
    run: Callable[[CheckContext], Iterable[Finding]]
    tasks: tuple[Task, ...] = ALL_TASKS
    trained: bool = True  # applies to models that are trained here
    given: bool = False  # applies to existing predictions


def _leaks_of_any_event(context: CheckContext) -> Iterable[Finding]:
    """Events after the horizon would hide a column that gives every event away."""
    study = context.study
    if study.follow_up is None:
        return ()
    ever = CheckContext(replace(study, actual=study.design.had_event(np.inf).astype(np.int32)))
    ever.explained, ever.constraints = context.explained, context.constraints
    return outright.class_leaks(ever)


# In this order: a column that is an ID or a subject is not reported again as a leak.
CHECKS = (
    Check(classes.left_out, given=True),
    Check(classes.few_rows, given=True),
    Check(spellings.similar_classes, (Task.CLASSIFICATION, Task.CLUSTERING), given=True),
    Check(spellings.similar_tags, (Task.MULTILABEL,), given=True),
    Check(spellings.unseen_classes, (Task.CLASSIFICATION,)),
    Check(spellings.similar_inputs),
    Check(classes.rare_classes, (Task.CLASSIFICATION,), given=True),
    Check(classes.rare_labels, (Task.MULTILABEL,), given=True),
    Check(large_export, (Task.CLASSIFICATION, Task.MULTILABEL)),
    Check(classes.imbalance, (Task.CLASSIFICATION,), given=True),
    Check(classes.few_events, (Task.CLASSIFICATION,)),
    Check(columns.count_column, trained=False, given=True),
    Check(weight_column, given=True),
    Check(follow_up.follow_up_column, CLASSES, given=True),
    Check(follow_up.duration_as_target, CLASSES + NUMBERS),
    Check(outcome_times.horizon_of_risks, CLASSES, trained=False, given=True),
    Check(outcome_times.recent_outcomes, CLASSES, given=True),
    Check(stacked_models, trained=False, given=True),
    Check(train_test_column, SUPERVISED, given=True),
    Check(late_inputs, SUPERVISED),
    Check(columns.fold_column, SUPERVISED, given=True),
    Check(derived_leaks, SUPERVISED),
    Check(columns.predictions_as_inputs, SUPERVISED),
    Check(columns.constant_columns),
    Check(columns.id_columns),
    Check(copies.check_duplicates),
    Check(copies.copied_predictions, SUPERVISED, trained=False, given=True),
    Check(subjects.repeated_subjects, SUPERVISED, given=True),
    Check(outright.class_leaks, (Task.CLASSIFICATION,)),
    Check(_leaks_of_any_event, CLASSES),
    Check(outright.label_leaks, (Task.MULTILABEL,)),
    Check(outright.amount_leaks, (Task.REGRESSION,)),
)


def check_study(study: Study) -> list[Finding]:
    """Of a study with models, whether they are trained here or not."""
    findings, context = reading_findings(study), CheckContext(study)
    for check in CHECKS if len(study.rows) else ():
        if study.task in check.tasks and (check.given if study.recipe.given else check.trained):
            findings += check.run(context)
    return [finding for finding in findings if not _overruled(finding, study.recipe)]


def _overruled(finding: Finding, recipe: Recipe) -> bool:
    if finding.code in LEAKS:
        return set(columns_of(finding)) <= set(recipe.known)
    return finding.code in recipe.overruled


def reading_findings(study: Study) -> list[Finding]:
    found = (
        _codes_in_use(each, study) if each.code == "missing_code" else each
        for each in study.table.findings
    )
    return [each for each in found if each and not _dealt_with(each, study.recipe)]


def _codes_in_use(finding: Finding, study: Study) -> Finding | None:
    """Without the columns that the user wants as written, or that count or name the rows."""
    recipe, fix = study.recipe, finding.fix
    if fix is None:
        return finding
    kept = {*recipe.as_written, recipe.count, recipe.weight, recipe.group, recipe.fold_column}
    kept.add(recipe.follow_up)
    if layout := recipe.systems:  # only a mark can be a code: 999 is a fair answer, price or item
        kept |= {*layout.costs, *layout.columns} - set(() if layout.expected else layout.results)
    steps = tuple(s for s in fix.steps if isinstance(s, Rename) and s.column not in kept)
    return replace(finding, fix=replace(fix, steps=steps)) if steps else None


def _dealt_with(finding: Finding, recipe: Recipe) -> bool:
    """The reader's findings outlive a change of recipe, so those already fixed are dropped here."""
    fix = finding.fix
    if fix is None or fix.reread:
        return False
    # A setting such as `kinds` is met once it holds the fix's entries among others.
    settings = (
        wanted.items() <= getattr(recipe, name).items()
        if isinstance(wanted, dict)
        else wanted == getattr(recipe, name)
        for name, wanted in fix.settings.items()
    )
    steps = (step in recipe.steps for step in fix.steps)
    return all(settings) and all(steps) and set(fix.ignore) <= set(recipe.ignored)
