"""Predict a column: train models, and test them on rows that they did not learn from."""

from foldwise_core.checks.catalogue import check_study
from foldwise_core.jobs.job import Job
from foldwise_core.jobs.model_methods import training_methods
from foldwise_core.jobs.models import (
    analyse_models,
    describe_models,
    name_targets,
    plan_training,
    train_models,
)
from foldwise_core.jobs.training_recipe import first_recipe
from foldwise_core.questions.action.question import ACTION
from foldwise_core.questions.by_when.question import BY_WHEN
from foldwise_core.questions.diagnostic.question import DIAGNOSTIC
from foldwise_core.questions.failure.question import FAILURE
from foldwise_core.questions.model.question import MODEL
from foldwise_core.questions.odds.question import ADDED_VALUE, ODDS
from foldwise_core.questions.promise.question import PROMISE
from foldwise_core.questions.quality.question import QUALITY
from foldwise_core.questions.sample_size.model_scores import wide_scores
from foldwise_core.questions.sample_size.question import rows_needed
from foldwise_core.questions.trust.question import TRUST
from foldwise_core.questions.why.question import WHY

PREDICT = Job(
    key="predict",
    title="Predict a column",
    holds=lambda recipe: recipe.trains and recipe.task.needs_target,
    guess=first_recipe,
    check=check_study,
    plan=plan_training,
    run=train_models,
    analyse=analyse_models,
    questions=(
        QUALITY,
        BY_WHEN,
        TRUST,
        MODEL,
        ADDED_VALUE,
        WHY,
        ODDS,
        DIAGNOSTIC,
        ACTION,
        FAILURE,
        PROMISE,
        rows_needed(wide_scores),
    ),
    describe=lambda run: describe_models(
        run, f"How well can {name_targets(run.study)} be predicted?", training_methods(run.results)
    ),
)
