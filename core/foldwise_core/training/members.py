"""An ensemble's fit as one job for each member, so that workers can share it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from foldwise_core.models.catalogue import get_model
from foldwise_core.training.bagging import blend
from foldwise_core.training.fold import Fold
from foldwise_core.training.jobs import FitJob, FitResult, MemberAnswers


def run_member(fold: Fold, job: FitJob) -> FitResult:
    """Only its answers travel back: a fitted forest can be hundreds of megabytes."""
    assert job.member is not None
    member = get_model(fold.context.task, job.model).members[job.member]
    fitted, inputs = fold.bagging.fit_member(member, dict(job.settings)), fold.context.inputs
    answers = MemberAnswers(
        held_out=fitted.held_out,
        test=fitted.predict(inputs.take(fold.test)),
        sample=fitted.predict(inputs.take(fold.sample)) if job.record_training_scores else None,
        pending=fitted.predict(inputs.take(fold.pending)) if len(fold.pending) else None,
    )
    return FitResult(member=answers)


def blend_members(fold: Fold, job: FitJob, results: Sequence[FitResult]) -> FitResult:
    """What the whole job gives, from the results of its members in their order."""
    model = get_model(fold.context.task, job.model)
    members = [result.member for result in results if result.member]
    weights = fold.bagging.weights(model, [member.held_out for member in members])
    used = [member for member, weight in zip(members, weights, strict=True) if weight]
    shares = pd.DataFrame({"member": [m.title for m in model.members], "weight": weights})
    result = FitResult(
        test=fold.predictions(blend([m.test for m in used], weights[weights > 0]), fold.test),
        settings=dict(job.settings),
        tables={"blend": shares.assign(repeat=fold.split.repeat, fold=fold.split.fold)},
        seconds=sum(result.seconds for result in results),
    )
    if waiting := [m.pending for m in used if m.pending is not None]:
        tables = fold.pending_tables(blend(waiting, weights[weights > 0]))
        result = replace(result, tables=result.tables | tables)
    if not job.record_training_scores:
        return result
    seen = blend([m.sample for m in used if m.sample is not None], weights[weights > 0])
    return replace(result, training=fold.predictions(seen, fold.sample, part="training"))
