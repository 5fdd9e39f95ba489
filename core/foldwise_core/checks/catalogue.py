"""Every check of the data, and what each applies to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from foldwise_core.checks import classes, columns, duplicates, groups, leaks, spellings, times
from foldwise_core.checks.context import CheckContext
from foldwise_core.checks.derived import derived_leaks
from foldwise_core.checks.export_size import large_export
from foldwise_core.checks.raters import check_ratings
from foldwise_core.findings import LEVELS, Finding
from foldwise_core.recipe import Recipe
from foldwise_core.study.study import Study
from foldwise_core.tasks import ALL_TASKS, SUPERVISED, Task


@dataclass(frozen=True)
class Check:
    run: Callable[[CheckContext], Iterable[Finding]]
    tasks: tuple[Task, ...] = ALL_TASKS
    trained: bool = True  # applies to models that are trained here
    given: bool = False  # applies to existing predictions


# In this order: a column that is an ID or a subject is not reported again as a leak, nor a leaked
# date as the rows' time.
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
    Check(columns.stacked_models, trained=False, given=True),
    Check(columns.fold_column, SUPERVISED, given=True),
    Check(derived_leaks, SUPERVISED),
    Check(columns.predictions_as_inputs, SUPERVISED),
    Check(columns.constant_columns),
    Check(columns.id_columns),
    Check(duplicates.check_duplicates),
    Check(groups.repeated_subjects, SUPERVISED, given=True),
    Check(leaks.class_leaks, (Task.CLASSIFICATION,)),
    Check(leaks.label_leaks, (Task.MULTILABEL,)),
    Check(leaks.amount_leaks, (Task.REGRESSION,)),
    Check(times.time_order, SUPERVISED),
)


def check_data(study: Study) -> tuple[Finding, ...]:
    """What reading the file and checking its development rows brought up, most serious first."""
    recipe, context = study.recipe, CheckContext(study)
    findings = [finding for finding in study.table.findings if not _dealt_with(finding, recipe)]
    if study.ratings:
        # NA and NULL are gaps among ratings, so they are not kept as the reader says.
        rated = recipe.rating.columns if recipe.rating else ()
        findings = [f for f in findings if f.code != "na_kept" or f.column not in rated]
        findings += [*classes.left_out(context), *check_ratings(study.ratings)]
    for check in CHECKS if len(study.rows) and not study.ratings else ():
        if study.task in check.tasks and (check.given if recipe.given else check.trained):
            findings += check.run(context)
    return tuple(sorted(findings, key=lambda finding: LEVELS.index(finding.level)))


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
