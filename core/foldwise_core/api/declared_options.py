"""Apply the options that state what only the user knows, once the classes and inputs are known."""

from __future__ import annotations

from dataclasses import replace
from types import SimpleNamespace

from foldwise_core.design.rules import SEPARATE
from foldwise_core.errors import UserError
from foldwise_core.project.project import Setup
from foldwise_core.recipe import Recipe
from foldwise_core.scoring.metrics.catalogue import METRICS, can_rank
from foldwise_core.scoring.metrics.ordinal import match_order
from foldwise_core.scoring.primary_metric import lacks_real_share
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.study.build import reshape_table
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import quote

_FOR_CLASSES = ("order", "prevalence", "balanced")


def with_declared(recipe: Recipe, study: Study, options: SimpleNamespace) -> Recipe:
    for name in _FOR_CLASSES:
        if getattr(options, name) and study.task != Task.CLASSIFICATION:
            raise UserError(
                f"--{name} is for predicting a category, and the task here is {study.task}. "
                "Leave it out, or give --task classification."
            )
    unused = {
        "start": options.start and not study.recipe.start,
        "competing": options.competing and not study.follow_up,
        "horizon": recipe.horizon is not None and not study.follow_up,
    }
    for name in filter(unused.get, unused):
        raise UserError(f"--{name} is for time to an event. Name the column with --follow-up.")
    if options.balanced == "no" and options.prevalence:
        raise UserError("--balanced no says that the file has the real share. Leave one out.")
    recipe = recipe.with_scoring(
        metric=options.metric or recipe.judging.metric,
        prevalence=options.prevalence,
        margin=options.margin,
        balancing=options.balanced,
        inputs_picked=None if options.inputs_picked is None else options.inputs_picked == "yes",
    )
    if Amounts.of(recipe.judging).priced and lacks_real_share(replace(study, recipe=recipe)):
        raise UserError(
            "The two classes are of exactly one size, as if they were sampled so, and a profit "
            "hangs on how common each really is. Give that share with --prevalence, or give "
            "--balanced no if this mix is the real one."
        )
    if options.order:
        recipe = recipe.with_scoring(order=match_order(options.order, study.classes))
    if options.metric and not can_rank(options.metric, recipe.judging):
        needed = METRICS[options.metric].option
        if METRICS[options.metric].followed == "only":
            raise UserError(
                "Models are ranked by a score at the horizon, such as roc_auc or brier. "
                f"With follow-up, {options.metric} is in scores.csv."
            )
        raise UserError(
            f"--metric {options.metric} needs --{needed} too."
            if needed
            else f"Models cannot be ranked by {quote(options.metric)}: neither the highest nor the "
            "lowest need be the best. It is in scores.csv. Rank by scaled_brier or roc_auc instead."
        )
    return recipe


def with_design_options(setup: Setup, options: SimpleNamespace) -> Setup:
    """Apply the options by which the user overrules what Foldwise would infer."""
    names = ("known", "known_later", "as_written")
    given = [getattr(options, name, ()) for name in names]
    table = reshape_table(setup.data, setup.recipe)[0] if any(given) else setup.data.table
    known, late, as_written = (
        tuple(table[table.match_name(n)].name for n in each) for each in given
    )
    if both := [name for name in known if name in late]:
        raise UserError(f"{quote(both[0])} is given as both --known and --known-later. Choose one.")
    recipe = replace(
        setup.recipe,
        known=known,
        as_written=as_written,
        overruled=SEPARATE if getattr(options, "independent", False) else (),
        split_given=getattr(options, "split", None) == "kfold",
        model_column=getattr(options, "model_column", None),
    )
    return replace(setup, recipe=recipe.with_scoring(known_inputs=known, late_inputs=late))
