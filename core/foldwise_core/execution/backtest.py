"""Run a forecast and its back-test on the engine's workers."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from threading import Event

from foldwise_core.errors import Cancelled
from foldwise_core.execution.backtest_results import backtest_results
from foldwise_core.execution.engine import Engine
from foldwise_core.execution.progress import Progress, ProgressEstimator
from foldwise_core.models.forecasting.catalogue import FORECASTERS
from foldwise_core.models.forecasting.history import KnownPast
from foldwise_core.results import Results
from foldwise_core.splitting.origins import plan_origins
from foldwise_core.study.study import Study
from foldwise_core.training.forecast_fits import SERIES_IN_A_JOB, ForecastContext, known_enough
from foldwise_core.training.jobs import FitJob, FitResult


def run_backtest(
    study: Study, engine: Engine, stop: Event | None, report: Callable[[Progress], None]
) -> Results:
    """The real forecast comes first, then each test. After Stop, whole tests are kept."""
    panel = study.panel
    assert panel is not None
    plan, timeline = plan_origins(panel), panel.timeline
    values, inputs = panel.values[plan.kept], panel.inputs[plan.kept]
    past = KnownPast(values, inputs, panel.horizon, timeline.seasons, timeline.year)
    origins, jobs = [panel.periods, *plan.origins.tolist()], []
    for origin in origins:
        count = len(known_enough(values, origin))
        for name, model in FORECASTERS.items():
            batches = [None] if model.shared else range(-(-count // SERIES_IN_A_JOB))
            seconds = model.seconds * count / len(batches)
            jobs += [
                FitJob("forecast", name, (), origin, member=b, seconds=seconds) for b in batches
            ]
    done: dict[FitJob, FitResult] = {}
    clock, latest = ProgressEstimator(jobs), 1

    def snapshot() -> Results:
        return backtest_results(study, plan, jobs, done.copy(), "running")

    def finished(job: FitJob, result: FitResult) -> None:
        nonlocal latest
        done[job], latest = result, max(latest, origins.index(job.split))
        clock.tick(job, result)
        text = f"Test {latest} of {len(plan.origins)}"
        report(Progress(clock.done, text, clock.seconds_left, snapshot))

    try:
        engine.fit_each(ForecastContext(uuid.uuid4().hex, past), jobs, stop, finished)
    except Cancelled:
        return backtest_results(study, plan, jobs, done, "stopped")
    return backtest_results(study, plan, jobs, done, "complete")
