"""The set-up that the options of `evaluate` or `score` describe."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, get_args

import pandas as pd

from foldwise_core.api.column_options import match_column_options
from foldwise_core.api.combine_options import combine_new_rows, combine_sources, derive_steps
from foldwise_core.api.combining import with_project_joins
from foldwise_core.api.deciding import with_amount_options
from foldwise_core.api.editing import first_recipe
from foldwise_core.api.forecasting import with_forecast_options, with_judged_options
from foldwise_core.api.grouping import with_typed_groupings
from foldwise_core.api.loading import with_test_table
from foldwise_core.api.systems import check_categories, systems_recipe
from foldwise_core.data.combining.parts import Part, source_column
from foldwise_core.data.load import load_table, table_from_frame
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.design.follow_up import names_a_follow_up, with_follow_up
from foldwise_core.errors import UserError
from foldwise_core.external.join import join_by_id, join_by_position
from foldwise_core.external.options import recipe_from_options
from foldwise_core.models.catalogue import get_model
from foldwise_core.project.project import Setup
from foldwise_core.recipe import BASELINE, Kind, ModelChoice, Recipe
from foldwise_core.scoring.metrics.catalogue import metric_keys
from foldwise_core.study.edits import with_fold_column
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote, suggest_name

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAME_NAME = ("folds", "repeats", "seed", "test_share", "select", "max_words", "clusters", "sample")


def read_source(source: object, options: SimpleNamespace, second: bool = False) -> Table:
    """Read a path or a DataFrame. A second file shares only the decimal mark and date order."""
    if isinstance(source, pd.DataFrame):
        named_index = any(name is not None and name not in source for name in source.index.names)
        return table_from_frame(source.reset_index(drop=not named_index), "the table")
    if not isinstance(source, str | os.PathLike):
        raise UserError(f"Give a DataFrame or the path of a file, not a {type(source).__name__}.")
    day_first = None if options.date_order is None else options.date_order == "day-first"
    reading = ImportOptions(decimal=options.decimal, day_first=day_first)
    if not second:
        reading = replace(
            reading,
            sheet=options.sheet,
            header_row=options.header_row,
            header_rows=options.header_rows,
            keep_totals=options.keep_totals,
            separator=_SEPARATORS.get(options.separator, options.separator),
            encoding=options.encoding,
        )
    return load_table(Path(source), reading)


def training_setup(source: object, options: SimpleNamespace) -> Setup:
    data, parts = combine_sources(_first_part(source, options), options, _reader(options))
    table, steps = derive_steps(data, options)
    options = match_column_options(table, options)
    recipe = replace(_training_recipe(table, options), steps=steps)
    if not _is_timed(recipe, table, options):
        recipe = with_forecast_options(recipe, table, options)
    if options.source_as_input:
        ignored = (name for name in recipe.ignored if name != source_column(parts))
        recipe = replace(recipe, ignored=tuple(ignored))
    setup = Setup.of(data, _with_scoring(recipe, options), source_path(source), parts)
    if options.test_file is None:
        return setup
    return with_test_table(setup, read_source(options.test_file, options, second=True))


def comparing_setup(source: object, options: SimpleNamespace) -> Setup:
    table, parts = combine_sources(_first_part(source, options), options, _reader(options))
    recipe = with_typed_groupings(systems_recipe(table, options), table, options.by, (), ())
    setup = Setup.of(table, recipe.with_scoring(margin=options.margin), source_path(source), parts)
    check_categories(setup.data, setup.recipe)
    return setup


def scoring_setup(source: object, options: SimpleNamespace) -> Setup:
    if (options.predictions_file is None) != (options.id is None):
        raise UserError(
            "--predictions-file and --id go together: the ID column joins the two files."
        )
    table, parts = combine_sources(_first_part(source, options), options, _reader(options))
    path = source_path(source)
    if options.predictions_file is not None:
        predictions = read_source(options.predictions_file, options, second=True)
        table, path = join_by_id(table, predictions, options.id), ""
    derived, steps = derive_steps(table, options)
    options = match_column_options(derived, options)
    if options.scores_file is not None:
        scores = read_source(options.scores_file, options, second=True)
        (table, recipe), path = join_by_position(table, scores, options.actual), ""
        recipe = with_fold_column(replace(recipe, count=options.count), options.fold_column)
        recipe = recipe.with_scoring(positive=options.positive)
    else:
        recipe = recipe_from_options(
            derived,
            actual=options.actual,
            predicted=options.predicted,
            scores=options.score,
            task=options.task,
            positive=options.positive,
            count=options.count,
            fold_column=options.fold_column,
        )
    recipe = replace(recipe, group=options.group, weight=options.weight, steps=steps)
    if _is_timed(recipe, derived, options):
        recipe = _with_follow_up(recipe, options)
    else:
        recipe = with_judged_options(recipe, derived, options)
    return Setup.of(table, _with_scoring(recipe, options), path, parts)


def read_new_rows(study: Study, source: object, options: SimpleNamespace) -> Table:
    return with_project_joins(study, *read_later_rows(study, source, options))


def read_later_rows(
    study: Study, source: object, options: SimpleNamespace
) -> tuple[Table, list[tuple[Part, Table]]]:
    """Before the project's joins, which a file of outcomes alone has no use for."""
    return combine_new_rows(study, _first_part(source, options), options, _reader(options))


def _first_part(source: object, options: SimpleNamespace) -> Part:
    return Part(table=read_source(source, options), path=source_path(source))


def _reader(options: SimpleNamespace) -> Callable[[object], Table]:
    return lambda source: read_source(source, options, second=True)


def source_path(source: object) -> str:
    return str(Path(source).resolve()) if isinstance(source, str | os.PathLike) else ""


def _with_scoring(recipe: Recipe, options: SimpleNamespace) -> Recipe:
    """Apply the options that need no refit."""
    if options.metric:
        metrics = metric_keys(recipe.task)
        if options.metric not in metrics:
            hint = suggest_name(options.metric, metrics)
            raise UserError(f"There is no metric {quote(options.metric)} for this task. {hint}")
        recipe = recipe.with_scoring(metric=options.metric)
    recipe = with_amount_options(recipe, options)
    if options.threshold is not None:
        recipe = recipe.with_scoring(rule="fixed", level=options.threshold)
    return recipe


def _training_recipe(table: Table, options: SimpleNamespace) -> Recipe:
    if not (options.target or table.targets or options.task == Task.CLUSTERING):
        raise UserError(
            f"Name the column to predict with --target. {table.name} has "
            f"{join_words(map(quote, table.names), 12)}."
        )
    kinds = dict(_kind(table, text) for text in options.kind)
    as_meant = tuple(convert_kind(c, kinds.get(c.name, c.kind)) for c in table.columns)
    recipe = first_recipe(replace(table, columns=as_meant), options.target, options.task)
    if _is_timed(recipe, table, options):
        recipe = _with_follow_up(recipe, options)
    given = {name: getattr(options, name) for name in _SAME_NAME}
    return replace(
        recipe,
        kinds=kinds,
        ignored=(*recipe.ignored, *options.ignore),
        models=_models(recipe, options),
        split=_split(options),
        stratified=not options.no_stratify,
        near_copies_together=options.keep_near_copies_together,
        group=options.group,
        count=options.count,
        weight=options.weight,
        time=options.time,
        fold_column=options.fold_column,
        learning_curve=not options.no_learning_curve,
        **{name: value for name, value in given.items() if value is not None},
    )


def _is_timed(recipe: Recipe, table: Table, options: SimpleNamespace) -> bool:
    """Whether the options ask for time to an event. A horizon is otherwise a forecast's."""
    if options.follow_up:
        return True
    asked = (options.horizon is not None or options.competing) and not options.series
    one = asked and recipe.task is Task.CLASSIFICATION and len(recipe.targets) == 1
    return bool(one) and names_a_follow_up(table, recipe.targets[0])


def _with_follow_up(recipe: Recipe, options: SimpleNamespace) -> Recipe:
    """A horizon or a competing outcome also goes with a follow-up that is inferred."""
    recipe = replace(recipe, horizon=options.horizon, competing=tuple(options.competing))
    if not options.follow_up:
        return recipe
    if options.task not in (None, Task.CLASSIFICATION):
        raise UserError("--follow-up asks whether an event has happened. Leave --task out.")
    return with_follow_up(recipe, options.follow_up, start=options.start, event=options.positive)


def _kind(table: Table, text: str) -> tuple[str, Any]:
    name, _, kind = text.rpartition("=")
    kinds = [each for each in get_args(Kind) if each != "empty"]
    if kind not in kinds:
        raise UserError(f"Write --kind as COLUMN=KIND. {suggest_name(kind, kinds)}")
    return table[table.match_name(name)].name, kind


def _split(options: SimpleNamespace) -> Any:
    implied = {
        "time": options.time and "--time",
        "column": options.fold_column and "--fold-column",
        "test_file": options.test_file is not None and "--test-file",
    }
    if options.split:
        implied[options.split] = f"--split {options.split}"
    asked = {split: flag for split, flag in implied.items() if flag}
    if len(asked) > 1:
        raise UserError(f"{join_words(asked.values())} split the rows in different ways. Give one.")
    return next(iter(asked), "kfold")


def _models(recipe: Recipe, options: SimpleNamespace) -> tuple[ModelChoice, ...]:
    if options.models is not None:
        recipe = replace(recipe, models=())
        for key in (name.casefold().replace(" ", "") for name in options.models):
            if get_model(recipe.task, key).key != BASELINE:
                recipe = recipe.with_model(key)
    choices = {choice.name: replace(choice, tune=options.tune) for choice in recipe.models}
    for text in options.set:
        setting, _, value = text.partition("=")
        name, _, key = setting.partition(".")
        if name not in choices:
            raise UserError(
                f"--set names {quote(name)}, which does not run. {suggest_name(name, choices)}"
            )
        choice = choices[name]
        settings = {each.key: each for each in get_model(recipe.task, choice.key).settings}
        if key not in settings:
            hint = suggest_name(key, settings) if settings else "It has none."
            raise UserError(f"{quote(name)} has no setting {quote(key)}. {hint}")
        checked = settings[key].checked(_typed(value, settings[key].default))
        choices[name] = replace(choice, settings={**choice.settings, key: checked})
    return tuple(choices.values())


def _typed(text: str, default: object) -> object:
    if isinstance(default, bool):
        if text.casefold() not in ("true", "false", "yes", "no"):
            raise UserError(f"{quote(text)} is neither yes nor no.")
        return text.casefold() in ("true", "yes")
    try:
        return type(default)(text)  # type: ignore[call-arg]
    except ValueError:
        return text  # the setting refuses it, and gives its range
