"""The fits that a study calls for, in the order that shows results soonest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from foldwise_core.errors import UserError
from foldwise_core.execution.estimate import (
    curve_folds,
    curve_shares,
    data_size,
    fit_seconds,
    is_recalibrated,
)
from foldwise_core.models.catalogue import get_model
from foldwise_core.models.spec import DataSize
from foldwise_core.recipe import BASELINE, ModelChoice, ScoringOptions
from foldwise_core.results import Scheme
from foldwise_core.scoring.groups.group_columns import columns_to_split_by, is_time
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.primary_metric import resolve_scoring
from foldwise_core.splitting.fold_count import curve_share
from foldwise_core.splitting.pending import with_pending_rows
from foldwise_core.splitting.splits import (
    Split,
    make_shuffled_folds,
    make_splits,
    split_constraints,
    split_scheme,
)
from foldwise_core.study.study import Study
from foldwise_core.training.jobs import FitJob
from foldwise_core.wording import quote, suggest_name

_GOLDEN = 0.618  # steps of this share of a circle leave no wide gap, however many are taken
_SPARE_FOLDS = 5
_FEWEST_ROWS = 8  # for a step of the learning curve


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    splits: Sequence[Split]
    scheme: Scheme
    scores: dict[str, list[FitJob]] = field(default_factory=dict)  # by the model's name
    curves: dict[str, list[FitJob]] = field(default_factory=dict)  # each step of each fold

    @cached_property
    def jobs(self) -> list[FitJob]:
        """Fold 1 of every model, cheapest first, then fold 2; learning curves after the scores."""

        def ordered(by_model: dict[str, list[FitJob]]) -> list[FitJob]:
            jobs = (job for its_jobs in by_model.values() for job in its_jobs)
            return sorted(jobs, key=lambda job: (job.split, job.share, job.seconds))

        return list(dict.fromkeys(ordered(self.scores) + ordered(self.curves)))

    @cached_property
    def size(self) -> DataSize:
        return data_size(self.study)

    @cached_property
    def scoring(self) -> ScoringOptions:
        """Without what only reads predictions, so that a new threshold refits nothing."""
        full = resolve_scoring(self.study)
        positive = (
            full.positive
            if full.average == "class" or METRICS[str(full.metric)].for_positive
            else None
        )
        beta = full.beta if full.metric == "fbeta" else ScoringOptions.beta
        scoring = ScoringOptions(
            positive=positive, metric=full.metric, average=full.average, beta=beta
        )
        option = METRICS[str(full.metric)].option
        return replace(scoring, **{option: getattr(full, option)}) if option else scoring

    def job(
        self,
        choice: ModelChoice,
        split: int,
        share: float = 1.0,
        record_training_scores: bool = False,
    ) -> FitJob:
        study, mine = self.study, self.splits[split]
        model = get_model(study.recipe.task, choice.key)
        return FitJob(
            "score" if study.task.has_folds else "cluster",
            choice.key,
            tuple(model.resolve_settings(choice.settings).items()),
            split,
            share,
            tune=self.scoring if choice.tune and model.tunable else None,
            recalibrate=is_recalibrated(study.recipe, choice),
            record_training_scores=record_training_scores,
            seconds=fit_seconds(study, choice, self.size, len(mine.pool) * share),
        )


def model_choices(study: Study) -> dict[str, ModelChoice]:
    everyone = (ModelChoice(BASELINE, BASELINE), *study.recipe.models)
    return {choice.name: choice for choice in everyone}


def get_choice(study: Study, name: str) -> ModelChoice:
    named = model_choices(study)
    if study.recipe.given:
        raise UserError("These predictions were made elsewhere, so there is no model to refit.")
    if name not in named:
        raise UserError(f"This run has no model called {quote(name)}. {suggest_name(name, named)}")
    return named[name]


def plan_with_spares(study: Study) -> tuple[Plan, range, Sequence[int]]:
    """The plan, its scored splits, and those that curves and importance can use.

    One test row says nothing on its own, so leave-one-out gets ordinary folds for these.
    """
    splits = make_splits(study)
    plan, scored = Plan(study, splits, split_scheme(study, splits)), range(len(splits))
    if plan.scheme == "loo":
        spares = make_shuffled_folds(
            study.rows, split_constraints(study), _SPARE_FOLDS, study.recipe.seed
        )
        splits += spares
        return plan, scored, range(len(scored), len(splits))
    once = range(sum(split.repeat == 0 for split in splits))
    if study.recipe.split == "time":  # its first folds have seen only a little of the past
        return plan, scored, once[::-1]
    if study.recipe.split in ("blocks", "column"):
        # Neighbouring folds are alike, so the first few must come from all over the file.
        spread = (int((0.5 + step * _GOLDEN) % 1 * len(once)) for step in once)
        return plan, scored, list(dict.fromkeys((*spread, *once)))
    return plan, scored, once


def plan_run(study: Study) -> Plan:
    plan, scored, usable = plan_with_spares(study)
    if _has_periods(study):
        splits = with_pending_rows(study, plan.splits[: len(scored)])
        plan = replace(plan, splits=[*splits, *plan.splits[len(scored) :]])
    if (part := curve_share(study)) < 1:
        plan = replace(plan, splits=[replace(split, curve_share=part) for split in plan.splits])
    count = curve_folds(study)
    studied = usable[:count]
    watched = scored[:count] if plan.scheme == "loo" else studied
    smallest = min(len(plan.splits[split].pool) for split in studied)
    fewest = max(_FEWEST_ROWS, 2 * len(study.classes) * (plan.size.outputs > 1))
    steps = curve_shares(study)
    shares = [share for share in steps if share * smallest >= fewest] or [steps[-1]]
    for name, choice in model_choices(study).items():
        plan.scores[name] = [
            plan.job(choice, split, record_training_scores=split in watched) for split in scored
        ]
        if study.recipe.learning_curve and study.task.has_folds:
            plan.curves[name] = [
                plan.job(choice, split, share, record_training_scores=True)
                for split in sorted(studied)
                for share in (*shares, 1.0)
            ]
    return plan


def _has_periods(study: Study) -> bool:
    return any(is_time(column, study.recipe) for column in columns_to_split_by(study).values())


def plan_retest(study: Study, names: Sequence[str]) -> Plan:
    """These models' test predictions, and nothing else."""
    splits = make_splits(study)
    plan = Plan(study, splits, split_scheme(study, splits))
    for name in names:
        choice = get_choice(study, name)
        plan.scores[name] = [plan.job(choice, split) for split in range(len(splits))]
    return plan


def plan_once(study: Study, name: str, split: Split) -> Plan:
    plan = Plan(study, [split], "single")
    plan.scores[name] = [plan.job(get_choice(study, name), 0)]
    return plan
