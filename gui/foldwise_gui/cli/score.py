"""foldwise score: judge predictions that were made elsewhere."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from foldwise_core.data.load import load
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import Refusal
from foldwise_core.external.join import join_by_id, side_by_side
from foldwise_core.external.options import recipe_from_options
from foldwise_core.external.results import judge
from foldwise_core.project.project import Setup
from foldwise_core.study.edits import with_fold_column
from foldwise_gui.cli.judging import judge_and_export
from foldwise_gui.cli.reading import import_options


def score(options: Namespace) -> None:
    if bool(options.predictions_file) != bool(options.id):
        raise Refusal("--predictions-file and --id go together: the ID column joins the two files.")
    reading = import_options(options)
    alike = ImportOptions(decimal=reading.decimal, day_first=reading.day_first)
    table = load(options.file, reading)
    if options.predictions_file:
        table = join_by_id(table, load(options.predictions_file, alike), options.id)
    if options.scores_file:
        table, recipe = side_by_side(table, load(options.scores_file, alike), options.actual)
        recipe = with_fold_column(replace(recipe, count=options.count), options.fold_column)
        recipe = recipe.judged(positive=options.positive)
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
    judge_and_export(Setup.of(table, replace(recipe, group=options.group), source), options, judge)
