"""foldwise predict: apply a project's chosen model to new rows."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise_core.api.predicting import predict_rows
from foldwise_core.data.load import load_table
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.export.csv import write_csv
from foldwise_core.project.archive import open_project
from foldwise_core.project.evaluation import Evaluation
from foldwise_core.project.store import ProjectStore
from foldwise_core.wording import pluralise
from foldwise_gui.cli.judging import say
from foldwise_gui.cli.reading import import_options


def predict(options: Namespace) -> None:
    if options.out.resolve() in (options.file.resolve(), options.project.resolve()):
        raise UserError(f"Writing to {options.out} would replace an input. Choose another name.")
    with TemporaryDirectory(prefix="foldwise-") as folder:
        store = ProjectStore(Path(folder))
        project = open_project(options.project, store)
        if project.shown_run is None:
            raise UserError(
                f"{options.project.name} has no results. Open it, press Run, and save it."
            )
        analysis = Evaluation(store.results(project.shown_run), ()).analysis(project.setup.recipe)
    table = load_table(options.file, import_options(options))
    with Engine() as engine:
        rows, findings = predict_rows(analysis, engine, table)
    write_csv(rows, options.out)
    for finding in (*table.findings, *findings):
        say(f"{finding.level} [{finding.code}]: {finding.message}")
    model = analysis.results[analysis.chosen or ""].title
    print(f"{model}: {pluralise(len(rows), 'row')} written to {options.out}")
