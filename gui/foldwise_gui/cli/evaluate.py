"""foldwise evaluate: train and test models."""

from __future__ import annotations

import time
from argparse import Namespace
from dataclasses import replace
from typing import Any, get_args

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.kinds import convert_kind
from foldwise_core.data.load import load_table
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine, Progress
from foldwise_core.models.catalogue import get_model
from foldwise_core.project.project import Setup
from foldwise_core.recipe import BASELINE, Kind, ModelChoice, Recipe
from foldwise_core.results import Results
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import format_duration, join_words, quote, suggest_name
from foldwise_gui.cli.judging import judge_and_export, say
from foldwise_gui.cli.reading import import_options

_SAME_NAME = ("folds", "repeats", "seed", "test_share", "select", "max_words", "clusters", "sample")


def evaluate(options: Namespace) -> bool:
    """Returns whether the run finished."""
    reading = import_options(options)
    table = load_table(options.file, reading)
    setup = Setup.of(table, _recipe(table, options), str(options.file.resolve()))
    if options.test_file:
        alike = ImportOptions(decimal=reading.decimal, day_first=reading.day_first)
        setup = setup.with_data(test_table=load_table(options.test_file, alike))
    last_said = 0.0

    def report(progress: Progress) -> None:
        nonlocal last_said
        if time.monotonic() - last_said >= 2:
            last_said, left = time.monotonic(), progress.seconds_left
            say(progress.text + (f", about {format_duration(left)} left" if left else ""))

    def run(study: Study) -> Results:
        results = engine.run(study, report=report)
        if results.state != "complete":  # nobody can press Stop here, so the cluster was lost
            say("The run did not finish. The export holds what did.")
        return results

    with Engine(options.workers, options.cluster) as engine:
        return judge_and_export(setup, options, run).state == "complete"


def _recipe(table: Table, options: Namespace) -> Recipe:
    if not (options.target or table.targets or options.task == Task.CLUSTERING):
        raise UserError(
            f"Name the column to predict with --target. {table.name} has "
            f"{join_words(map(quote, table.names), 12)}."
        )
    kinds = dict(_kind(table, text) for text in options.kind)
    as_meant = tuple(convert_kind(c, kinds.get(c.name, c.kind)) for c in table.columns)
    recipe = first_recipe(replace(table, columns=as_meant), options.target, options.task)
    given = {name: getattr(options, name) for name in _SAME_NAME}
    return replace(
        recipe,
        kinds=kinds,
        ignored=(*recipe.ignored, *options.ignore),
        models=_models(recipe, options),
        split=_split(options),
        stratified=not options.no_stratify,
        group=options.group,
        time=options.time,
        fold_column=options.fold_column,
        learning_curve=not options.no_learning_curve,
        **{name: value for name, value in given.items() if value is not None},
    )


def _kind(table: Table, text: str) -> tuple[str, Any]:
    name, _, kind = text.rpartition("=")
    kinds = [each for each in get_args(Kind) if each != "empty"]
    if kind not in kinds:
        raise UserError(f"Write --kind as COLUMN=KIND. {suggest_name(kind, kinds)}")
    return table[name].name, kind


def _split(options: Namespace) -> Any:
    implied = {
        "time": options.time and "--time",
        "column": options.fold_column and "--fold-column",
        "test_file": options.test_file and "--test-file",
    }
    if options.split:
        implied[options.split] = f"--split {options.split}"
    asked = {split: flag for split, flag in implied.items() if flag}
    if len(asked) > 1:
        raise UserError(f"{join_words(asked.values())} split the rows in different ways. Give one.")
    return next(iter(asked), "kfold")


def _models(recipe: Recipe, options: Namespace) -> tuple[ModelChoice, ...]:
    if options.models is not None:
        recipe = replace(recipe, models=())
        for key in filter(None, options.models.casefold().replace(" ", "").split(",")):
            if get_model(recipe.task, key).key != BASELINE:
                recipe = recipe.with_model(key)
    choices = {choice.name: replace(choice, tune=options.tune) for choice in recipe.models}
    for text in options.set:
        place, _, value = text.partition("=")
        name, _, key = place.partition(".")
        if name not in choices:
            raise UserError(
                f"--set names {quote(name)}, which does not run. {suggest_name(name, choices)}"
            )
        choice = choices[name]
        settings = {setting.key: setting for setting in get_model(recipe.task, choice.key).settings}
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
