"""Judge predictions that were made elsewhere."""

from itertools import chain

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.checks.catalogue import check_study
from foldwise_core.design.sentence import describe_test
from foldwise_core.external.guess import guess_recipe, looks_like_predictions
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.job import Description, Job, RunOutline
from foldwise_core.jobs.model_methods import given_methods
from foldwise_core.jobs.models import (
    analyse_models,
    describe_models,
    name_targets,
)
from foldwise_core.questions.action.question import ACTION
from foldwise_core.questions.by_when.question import BY_WHEN
from foldwise_core.questions.diagnostic.question import DIAGNOSTIC
from foldwise_core.questions.failure.question import FAILURE
from foldwise_core.questions.grades.question import GRADES
from foldwise_core.questions.model.question import MODEL
from foldwise_core.questions.promise.question import PROMISE
from foldwise_core.questions.quality.question import QUALITY
from foldwise_core.questions.rate.question import RATE, rate_methods, rate_precision
from foldwise_core.questions.sample_size.model_scores import wide_scores
from foldwise_core.questions.sample_size.precision import Precision
from foldwise_core.questions.sample_size.question import rows_needed
from foldwise_core.questions.trust.question import TRUST
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task


def _plan(study: Study, workers: int) -> RunOutline:
    results = results_from_predictions(study)
    return RunOutline(describe_test(results.study), results.findings, study=results.study)


def _describe(run: Analysis) -> Description:
    question = f"How good are these predictions of {name_targets(run.study)}?"
    if run.study.task is Task.CLUSTERING:
        question = f"Do the {run.noun.many} fall into real groups?"
    return describe_models(run, question, chain(given_methods(run.results), rate_methods(run)))


def _wide_intervals(run: Analysis) -> list[Precision]:
    return rate_precision(run) or wide_scores(run)


MORE_ROWS = rows_needed(_wide_intervals)

JUDGE = Job(
    key="judge",
    title="Judge predictions",
    holds=lambda recipe: bool(recipe.given) and recipe.forecast is None,
    guess=guess_recipe,
    recognises=looks_like_predictions,
    check=check_study,
    plan=_plan,
    run=lambda study, context: results_from_predictions(study),
    analyse=analyse_models,
    questions=(
        RATE,
        QUALITY,
        BY_WHEN,
        GRADES,
        TRUST,
        MODEL,
        DIAGNOSTIC,
        ACTION,
        FAILURE,
        PROMISE,
        MORE_ROWS,
    ),
    describe=_describe,
    no_model="These predictions were made elsewhere, so there is no model here to apply. Train "
    "models on the data first.",
)
