"""Find groups of similar rows: clustering."""

from dataclasses import replace

from foldwise_core.checks.catalogue import check_study
from foldwise_core.jobs.job import Job
from foldwise_core.jobs.model_methods import training_methods
from foldwise_core.jobs.models import analyse_models, describe_models, plan_training, train_models
from foldwise_core.jobs.training_recipe import first_recipe
from foldwise_core.questions.model.question import MODEL
from foldwise_core.questions.quality.question import QUALITY
from foldwise_core.questions.trust.question import TRUST
from foldwise_core.questions.why.question import WHY
from foldwise_core.tasks import Task

GROUPS = Job(
    key="groups",
    title="Find groups",
    holds=lambda recipe: recipe.trains and recipe.task is Task.CLUSTERING,
    guess=lambda table: first_recipe(replace(table, targets=()), task=Task.CLUSTERING),
    check=check_study,
    plan=plan_training,
    run=train_models,
    analyse=analyse_models,
    questions=(QUALITY, TRUST, MODEL, WHY),
    describe=lambda run: describe_models(
        run, f"Do the {run.noun.many} fall into real groups?", training_methods(run.results)
    ),
)
