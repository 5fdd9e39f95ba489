"""foldwise score: judge predictions that were made elsewhere."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from foldwise_core.data.load import load_table
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError
from foldwise_core.external.join import join_by_id, join_by_position
from foldwise_core.external.options import recipe_from_options
from foldwise_core.external.results import results_from_predictions
from foldwise_core.project.project import Setup
from foldwise_core.study.edits import with_fold_column
from foldwise_gui.cli.judging import judge_and_export
from foldwise_gui.cli.reading import import_options


def score(options: Namespace) -> None:
    if bool(options.predictions_file) != bool(options.id):
        raise UserError(
            "--predictions-file and --id go together: the ID column joins the two files."
        )
    reading = import_options(options)
    alike = ImportOptions(decimal=reading.decimal, day_first=reading.day_first)
    table = load_table(options.file, reading)
    if options.predictions_file:
        table = join_by_id(table, load_table(options.predictions_file, alike), options.id)
    if options.scores_file:
        table, recipe = join_by_position(
            table, load_table(options.scores_file, alike), options.actual
        )
        recipe = with_fold_column(replace(recipe, count=options.count), options.fold_column)
        recipe = recipe.with_scoring(positive=options.positive)
    else:
        recipe = recipe_from_options(
            table,
            options.actual,
            options.predicted,
            options.score,
            options.task,
            options.positive,
            options.count,
            options.fold_column,
        )
    source = "" if options.predictions_file or options.scores_file else str(options.file.resolve())
    judge_and_export(
        Setup.of(table, replace(recipe, group=options.group), source),
        options,
        results_from_predictions,
    )
