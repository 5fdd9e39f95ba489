"""The class to look for and the score that ranks the models, unless the user chose them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.data.values.cells import NA_WORDS
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, can_rank, metric_keys
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

_YES = ("1", "true", "yes")
_LARGE_CLASS = 100  # rows; smaller classes can be of one size by chance


def class_sizes(study: Study, drawn: bool = False) -> dict[str, float]:
    """How many development cases each class or label stands for or, with `drawn`, really has."""
    if study.actual is None or not study.classes:
        return {}
    actual = study.actual[study.rows]
    design = study.design.take(study.rows).at_horizon()
    weight = design.weights(len(actual))
    if drawn:
        weight = (weight > 0) * replace(design, sampling=None).weights(len(actual))
    if study.task is Task.MULTILABEL:
        sizes = np.array([weight[column].sum() for column in actual.T])
    else:
        sizes = np.bincount(actual[actual >= 0], weight[actual >= 0], len(study.classes))
    return dict(zip(study.classes, sizes.tolist(), strict=True))


def lacks_real_share(study: Study) -> bool:
    """Two large classes of exactly one size were sampled so, unless the user says otherwise."""
    scoring = study.recipe.judging
    answered = scoring.prevalence is not None or scoring.balancing == "no"
    if study.task != Task.CLASSIFICATION or answered or not scoring.heed_real_share:
        return False
    sizes = [size for size in class_sizes(study).values() if size]
    return len(sizes) == 2 and sizes[0] == sizes[1] >= _LARGE_CLASS


def _class_defaults(study: Study) -> ScoringOptions:
    sizes = {name: size for name, size in class_sizes(study).items() if size}
    given = study.recipe.given
    named = [name for model in given if len(model.class_scores) == 1 for name in model.class_scores]
    named = [study.follow_up.classes[1]] if study.follow_up else named
    # Beside two or more other classes, NA most likely marks the rows with no answer.
    answers = [name for name in sizes if name.casefold() not in NA_WORDS]
    answers = answers if len(answers) > 1 else list(sizes)
    yes = [name for name in answers if name.casefold() in _YES] if len(answers) <= 2 else []
    # Of classes of one size the last is taken, as 1 is taken before 0.
    rarest = sorted(answers, key=sizes.__getitem__, reverse=True)[::-1]
    positive = next(iter([*(n for n in named if n in study.classes), *yes, *rarest]), None)
    if len(sizes) > 2:
        return ScoringOptions(positive=positive, metric="f1", average="macro")
    scored = all(model.score or model.class_scores for model in given)
    labelled = all(model.predicted for model in given)
    metric = "balanced_accuracy" if labelled and not scored else "roc_auc"
    return ScoringOptions(positive=positive, metric=metric, average="class")


def _label_defaults(study: Study) -> ScoringOptions:
    sizes = class_sizes(study)
    commonest = max(sizes, key=sizes.__getitem__, default=None)
    return ScoringOptions(positive=commonest, metric="f1", average="macro")


_DEFAULTS: dict[Task, Callable[[Study], ScoringOptions]] = {
    Task.CLASSIFICATION: _class_defaults,
    Task.MULTILABEL: _label_defaults,
    Task.REGRESSION: lambda _: ScoringOptions(metric="rmse"),
    Task.CLUSTERING: lambda study: ScoringOptions(
        metric="silhouette" if study.actual is None else "adjusted_mutual_information"
    ),
}


def resolve_scoring(study: Study, classes: Sequence[str] = ()) -> ScoringOptions:
    """The recipe's scoring options, with a default for each that is open or no longer applies.

    `classes` may add those that are only ever predicted.
    """
    chosen, default = study.recipe.judging, _DEFAULTS[study.recipe.task](study)
    averages = {"class", "macro", "micro", "weighted"} if study.task.has_classes else set()
    if study.task is Task.MULTILABEL:
        averages.add("samples")
    known = study.task.has_classes and chosen.positive in (*study.classes, *classes)
    if study.task != Task.CLASSIFICATION:
        chosen = replace(chosen, order=(), prevalence=None, balancing=None)
    if not set(study.classes) <= set(chosen.order):
        chosen = replace(chosen, order=())
    if chosen.action_cost is not None and lacks_real_share(study):  # money has no cautious reading
        rule = "default" if chosen.rule == "profit" and chosen.budget is None else chosen.rule
        chosen = replace(chosen, action_cost=None, success_value=None, rule=rule)
    if chosen.order:
        default = replace(default, metric="quadratic_kappa")
    usable = chosen.metric in metric_keys(study.task) and can_rank(str(chosen.metric), chosen)
    return replace(
        chosen,
        positive=chosen.positive if known else default.positive,
        metric=chosen.metric if usable else default.metric,
        average=chosen.average if chosen.average in averages else default.average,
    )


def metric_key(scoring: ScoringOptions, metric: str | None = None) -> MetricKey:
    """The headline score, or another metric for the same class or average."""
    key = metric or str(scoring.metric)
    if not METRICS[key].by_class:
        return MetricKey(key)
    if scoring.average == "class":
        return MetricKey(key, label=scoring.positive)
    return MetricKey(key, str(scoring.average))


def primary_score(predictions: Predictions, scoring: ScoringOptions) -> float:
    """NaN where it is undefined. `scoring` must be resolved."""
    if not len(predictions):
        return np.nan
    return Scorecard(predictions, scoring).value(metric_key(scoring))


def higher_is_better(scoring: ScoringOptions) -> bool:
    return METRICS[str(scoring.metric)].higher_is_better
