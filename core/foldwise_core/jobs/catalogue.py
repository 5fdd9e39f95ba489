"""Every job, and the steps that all of them share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.data.table import Table
from foldwise_core.design.infer import infer_design
from foldwise_core.findings import LEVELS, Finding
from foldwise_core.jobs.compare import COMPARE
from foldwise_core.jobs.forecast import FORECAST
from foldwise_core.jobs.groups import GROUPS
from foldwise_core.jobs.job import Description, History, Job
from foldwise_core.jobs.judge import JUDGE
from foldwise_core.jobs.judge_forecast import JUDGE_FORECAST
from foldwise_core.jobs.predict import PREDICT
from foldwise_core.jobs.raters import RATERS
from foldwise_core.jobs.recheck import describe_recheck
from foldwise_core.questions.promise.recheck_analysis import RecheckAnalysis
from foldwise_core.recipe import Recipe
from foldwise_core.results import Results
from foldwise_core.study.study import Data, Study

JOBS = (PREDICT, FORECAST, GROUPS, JUDGE, JUDGE_FORECAST, RATERS, COMPARE)
FIGURES = {spec.key: spec for job in JOBS for each in job.questions for spec in each.figures}


def job_of(recipe: Recipe) -> Job:
    return next(job for job in JOBS if job.holds(recipe))


def guess_job(table: Table) -> Job:
    """Later jobs are the more particular, so they are asked first."""
    return next((job for job in reversed(JOBS) if job.recognises(table)), PREDICT)


def prepare(data: Data, recipe: Recipe) -> tuple[Study, tuple[Finding, ...]]:
    """The study that will really be run, with its Design inferred, and the findings of its data."""
    study, found = infer_design(data, recipe, job_of(recipe).check)
    return study, _with_inferred(study, found)


def check_data(study: Study) -> tuple[Finding, ...]:
    """What reading the file and checking its development rows brought up, most serious first."""
    return _with_inferred(study, job_of(study.recipe).check(study))


def _with_inferred(study: Study, found: Iterable[Finding]) -> tuple[Finding, ...]:
    inferred = [each.finding for each in study.design.inferred]
    told = {(finding.code, finding.seen) for finding in inferred}
    findings = (*inferred, *(each for each in found if (each.code, each.seen) not in told))
    return tuple(sorted(findings, key=lambda finding: LEVELS.index(finding.level)))


def analyse(
    results: Results,
    checked: Sequence[Finding] = (),
    earlier: Sequence[PreviousRun] = (),
    recorded_model: str | None = None,
) -> Any:
    """The analysis that the results' job makes. `earlier` runs count towards picking the best."""
    job = job_of(results.recipe)
    return job.analyse(results, checked, job.questions, History(earlier, recorded_model))


def describe(analysis: BaseAnalysis) -> Description:
    if isinstance(analysis, RecheckAnalysis):
        return describe_recheck(analysis)
    return job_of(analysis.results.recipe).describe(analysis)
