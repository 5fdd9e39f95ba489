"""Carry out plans on an executor, taking from the cache whatever has been fitted before."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from foldwise_core.checks.new_rows import differences
from foldwise_core.data.table import Table
from foldwise_core.errors import Cancelled, Refusal
from foldwise_core.execution.cache import FitCache, Key
from foldwise_core.execution.collector import Gatherer, State
from foldwise_core.execution.estimate import estimate
from foldwise_core.execution.executors import Executor
from foldwise_core.execution.plan import Plan, plan_importance, plan_once, plan_run
from foldwise_core.execution.progress import Clock, Progress
from foldwise_core.execution.scheduler import work_through
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE
from foldwise_core.results import FinalTest, Predictions, Results
from foldwise_core.splitting.holdout import final_split
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.study.study import Study
from foldwise_core.training.jobs import Job, Outcome, Problem, make_problem, problem_key

Stopped = Callable[[], bool]
Report = Callable[[Progress], None] | None


class Runner:
    """Serves one call at a time."""

    def __init__(self, executor: Executor, workers: int) -> None:
        self._executor, self._workers = executor, workers
        self.cache = FitCache()
        self.fits = 0
        self._problem: Problem | None = None
        self._last_run: set[Key] = set()

    def run(self, study: Study, stopped: Stopped, report: Report) -> Results:
        plan = plan_run(study)
        gatherer, scored = Gatherer(plan), len(plan.scores[BASELINE])
        done: dict[Job, Outcome] = {}
        latest = 0

        def say(job: Job) -> str:
            nonlocal latest
            latest = max(latest, job.split + 1 if job.share == 1 else scored + 1)
            if latest > scored:
                return "Learning curves"
            return f"Fold {latest:,} of {scored:,}" if scored > 1 else "Fitting the models"

        def snapshot() -> Results:
            return gatherer.results(done.copy(), "running")

        state: State = "complete"
        findings = []
        self._last_run = set()
        try:
            self._carry_out(plan, done, stopped, _Teller(report, say, snapshot))
        except Cancelled:
            state = "stopped"
        except Refusal as refusal:  # only a cluster refuses once the work has begun
            if not done:
                raise
            state = "stopped"
            advice = "What had finished is kept, and will not be fitted again."
            findings.append(Finding("cluster_lost", "warning", str(refusal), advice=advice))
        return gatherer.results(done, state, findings)

    def final_test(
        self, results: Results, model: str, look: int, stopped: Stopped, report: Report
    ) -> Results:
        plan = plan_once(results.study, model, final_split(results.study))
        teller = _Teller(report, lambda job: "Final test", lambda: results)
        test = self._all_of(plan, stopped, teller)[0].test
        assert test is not None
        return replace(results, final=FinalTest(model, replace(test, part="sealed"), look))

    def importance(self, results: Results, model: str, stopped: Stopped, report: Report) -> Results:
        teller = _Teller(report, lambda job: "Shuffling each column", lambda: results)
        outcomes = self._all_of(plan_importance(results.study, model), stopped, teller)
        table = pd.concat([outcome.importance for outcome in outcomes], ignore_index=True)
        models = (replace(m, importance=table) if m.name == model else m for m in results.models)
        return replace(results, models=tuple(models))

    def predict(
        self, study: Study, model: str, table: Table, stopped: Stopped
    ) -> tuple[Predictions, tuple[Finding, ...]]:
        longer, split = with_new_rows(study, table)
        test = self._all_of(plan_once(longer, model, split), stopped, None)[0].test
        assert test is not None
        predictions = replace(test, row=np.arange(len(table)), actual=None, group=None)
        return predictions, differences(longer, split)

    def _all_of(self, plan: Plan, stopped: Stopped, teller: _Teller | None) -> list[Outcome]:
        done: dict[Job, Outcome] = {}
        self._carry_out(plan, done, stopped, teller)
        for outcome in done.values():
            if outcome.error:
                raise Refusal(f"The model gave no answer. {outcome.error}")
        return [done[job] for job in plan.jobs]

    def _carry_out(
        self, plan: Plan, done: dict[Job, Outcome], stopped: Stopped, teller: _Teller | None
    ) -> None:
        key = problem_key(plan.study, plan.splits, plan.design)
        needed = {(key, job) for job in plan.jobs}
        self._last_run = self._last_run or needed
        done.update({job: fit for job in plan.jobs if (fit := self.cache.get((key, job)))})
        self.cache.trim(needed | self._last_run)
        jobs = [job for job in plan.jobs if job not in done]
        if not jobs:
            return
        if self._problem is None or self._problem.key != key:
            self._problem = None  # freed before the next is made
            self._problem = make_problem(plan.study, plan.splits, plan.design, key, stopped)
        clock = Clock(jobs)

        def finished(job: Job, outcome: Outcome) -> None:
            done[job] = outcome
            self.fits += 1
            self.cache.put((key, job), outcome)
            clock.tick(job, outcome)
            if teller:
                teller.tell(job, clock)

        workers = estimate(plan.study, self._workers).workers
        try:
            lanes = self._executor.lanes(self._problem, jobs, workers, stopped)
            with threadpool_limits(1):  # fits in threads lower the limit; this puts it back
                work_through(jobs, lanes, stopped, finished)
        finally:
            self._executor.rest()


class _Teller:
    def __init__(
        self, report: Report, say: Callable[[Job], str], snapshot: Callable[[], Results]
    ) -> None:
        self._report, self._say, self._snapshot = report, say, snapshot

    def tell(self, job: Job, clock: Clock) -> None:
        if self._report:
            self._report(Progress(clock.done, self._say(job), clock.seconds_left, self._snapshot))
