"""Split each fit of an ensemble into a job for each member, and join their results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from foldwise_core.execution.estimate import member_seconds
from foldwise_core.execution.plan import Plan
from foldwise_core.models.catalogue import get_model
from foldwise_core.training.fold import make_fold
from foldwise_core.training.jobs import FitContext, FitJob, FitResult
from foldwise_core.training.members import blend_members


class MemberJobs:
    """A job that needs the fitted model itself, to explain or recalibrate it, stays whole."""

    def __init__(self, plan: Plan, context: FitContext, jobs: Sequence[FitJob]) -> None:
        self._context = context
        self._parts: dict[FitJob, list[FitResult | None]] = {}
        self.jobs: list[FitJob] = []
        for job in jobs:
            model = get_model(context.task, job.model)
            if not model.members or job.request or job.recalibrate:
                self.jobs.append(job)
                continue
            size = replace(plan.size, rows=len(plan.splits[job.split].pool) * job.share)
            seconds = member_seconds(plan.study, model, dict(job.settings), size)
            self.jobs += [replace(job, member=i, seconds=s) for i, s in enumerate(seconds)]
            self._parts[job] = [None] * len(seconds)

    def join(self, job: FitJob, result: FitResult) -> tuple[FitJob, FitResult] | None:
        """The planned job and its result, once all its members are in or one has failed."""
        if job.member is None:
            return job, result
        whole = replace(job, member=None)
        if (parts := self._parts.get(whole)) is None:
            return None
        parts[job.member] = result
        arrived = [part for part in parts if part]
        if not result.error and len(arrived) < len(parts):
            return None
        del self._parts[whole]
        if result.error:
            return whole, result
        return whole, blend_members(make_fold(self._context, job.split, job.share), whole, arrived)
