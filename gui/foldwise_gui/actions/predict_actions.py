"""Applying the chosen model to new rows."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from foldwise_core.api.exporting import write_csv
from foldwise_core.api.predicting import predict_rows
from foldwise_core.api.running import RunProgress
from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs
from foldwise_gui.dialogs.files import ask_for_file, ask_where_to_save, show_in_desktop
from foldwise_gui.dialogs.messages import inform, show_error
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice


class PredictActions:
    def __init__(self, window: QWidget, session: Session, notice: Notice) -> None:
        self.window, self.session, self.notice = window, session, notice

    def predict(self) -> None:
        ask_for_file(
            self.window, self.session.preferences, "Open the rows to predict", self._predict
        )

    def _predict(self, path: Path) -> None:
        session, evaluation, recipe = self.session, self.session.evaluation, self.session.recipe
        out = ask_where_to_save(
            self.window, "Save the predictions", path.parent / f"{path.stem} predicted", ".csv"
        )
        if out is None or evaluation is None:
            return
        if out.resolve() in (path.resolve(), Path(session.setup.source)):
            show_error(self.window, f"That would replace {out.name}. Choose another name.")
            return

        def work(job: TaskHandle) -> tuple[int, tuple[Finding, ...]]:
            table = load_jobs.read(session, job, path)
            job.post_latest(session.report, RunProgress("Training on all rows, then predicting"))
            rows, findings = predict_rows(
                evaluation.analysis(recipe), session.engine, table, job.stop
            )
            write_csv(rows, out)
            return len(rows), tuple(f for f in findings if f.level != "note")

        def done(outcome: tuple[int, tuple[Finding, ...]]) -> None:
            count, findings = outcome
            written = f"Predictions for {pluralise(count, 'row')} are in {out}"
            self.notice.say(written, {"Open the folder": partial(show_in_desktop, out.parent)})
            if findings:
                more = [f"And {len(findings) - 5} more."] * (len(findings) > 5)
                lines = [
                    f"{written}. Before you rely on them:",
                    *(f.message for f in findings[:5]),
                    *more,
                ]
                inform(self.window, "\n\n".join(lines))

        session.start(f"Reading {path.name}", work, done)
