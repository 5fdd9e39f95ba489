"""Compare raters, where nobody is the truth and there is no model."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.checks.catalogue import reading_findings
from foldwise_core.checks.classes import left_out
from foldwise_core.checks.raters import check_ratings
from foldwise_core.data.table import Table
from foldwise_core.design.context import CheckContext
from foldwise_core.design.sentence import describe_test
from foldwise_core.findings import Finding
from foldwise_core.jobs.job import Description, Job, RunContext, RunOutline
from foldwise_core.questions.agreement.mark_analysis import analyse_raters
from foldwise_core.questions.agreement.question import AGREEMENT
from foldwise_core.questions.agreement.rater_analysis import COEFFICIENTS
from foldwise_core.questions.agreement.tables import rater_facts, rater_methods
from foldwise_core.recipe import Recipe
from foldwise_core.results import Results
from foldwise_core.study.guess_raters import guess_on_trial, guess_raters, looks_like_ratings
from foldwise_core.study.study import Study
from foldwise_core.wording import pluralise


def rater_recipe(table: Table, before: Recipe | None = None) -> Recipe:
    """With the columns guessed. Any kinds and steps of the recipe before are kept."""
    before = before or Recipe()
    layout = guess_raters(table)
    recipe = Recipe(kinds=before.kinds, steps=before.steps, rating=layout)
    return recipe.with_scoring(on_trial=guess_on_trial(layout.raters))


def _check(study: Study) -> Iterator[Finding]:
    assert study.recipe.rating and study.ratings
    # NA and NULL are gaps among ratings, so they are not kept as the reader says.
    rated = study.recipe.rating.columns
    yield from (f for f in reading_findings(study) if f.code != "na_kept" or f.column not in rated)
    yield from left_out(CheckContext(study))
    yield from check_ratings(study.ratings)


def _run(study: Study, context: RunContext) -> Results:
    assert study.ratings
    return Results(study, (), f"Agreement of {pluralise(len(study.ratings.raters), 'rater')}")


RATERS = Job(
    key="raters",
    title="Compare raters",
    holds=lambda recipe: recipe.rating is not None,
    guess=rater_recipe,
    recognises=looks_like_ratings,
    check=_check,
    plan=lambda study, workers: RunOutline(describe_test(study)),
    run=_run,
    analyse=lambda results, checked, questions, _: analyse_raters(results, checked, questions),
    questions=AGREEMENT,
    describe=lambda run: Description(
        title="Agreement between raters",
        question="How far do the raters agree?",
        methods=rater_methods(run),
        facts=rater_facts(run),
        titles={"metric": COEFFICIENTS},
    ),
    no_model="This project compares raters, so there is no model here to apply.",
)
