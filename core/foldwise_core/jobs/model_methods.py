"""How models were trained, scored and compared, as sentences of the methods paragraph."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.recipe import BASELINES, LAST_VALUE, ScoringOptions
from foldwise_core.results import ModelResult, Results
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.thresholds.rules import PICKED_RULES
from foldwise_core.splitting.fold_count import fewer_folds
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

_ROW_INTERVALS = {
    "wilson": "Wilson's interval",
    "f1": "Wilson's interval on the Jaccard index, converted to F1",
    "auc": "Newcombe's interval",
    "bootstrap": "a percentile bootstrap of the rows",
    "centred": "a percentile bootstrap of the rows, centred on the estimate",
    "npv": "Wilson's interval",
    "population": "the middle 95% of draws from Jeffreys' posteriors of recall and specificity",
    "resamples": "the range over the resamples",
}


_RECALIBRATED = "Probabilities were recalibrated by a monotone logistic map of their log-odds"


_RULES = {
    "fixed": "The threshold was fixed at {level:g}",
    "cost": "The threshold was chosen for the lowest cost, with a miss costing {miss_cost:,g} and "
    "a false alarm {alarm_cost:,g}",
    "recall": "The threshold was chosen for a recall of at least {level:.0%}",
    "specificity": "The threshold was chosen for a specificity of at least {level:.0%}",
    "youden": "The threshold was chosen for the highest Youden's index",
    "fbeta": "The threshold was chosen for the best F{beta:g}",
    "top": "The threshold was chosen to flag the top {level:,.0f} rows",
    "top_threshold": "The threshold was chosen to flag the top {level:,.0f} tested rows",
    "profit": "The likeliest rows were flagged, within any budget, for as long as acting paid",
}


def given_methods(results: Results) -> Iterator[str]:
    names = (quote(model.title) for model in results.models if model.name not in BASELINES)
    how = "then recalibrated" if results.recipe.recalibrate else "judged as given"
    if results.recipe.recalibrate:
        yield f"{_RECALIBRATED}, fitted for each part of the rows on the other parts."
    yield (
        f"The predictions of {join_words(names, 12)} were made elsewhere and {how}. "
        f"{results.method}. Whether the models had seen these rows could not be checked."
    )


def training_methods(results: Results) -> Iterator[str]:
    study, recipe = results.study, results.recipe
    unused = [name for name in study.table.names if study.role(name) == "ignored"]
    without = f", leaving out {join_words(map(quote, unused), 8)}" if unused else ""
    yield f"The models used {pluralise(len(study.inputs), 'input column')}{without}."
    tuned = {choice.name for choice in recipe.models if choice.tune}
    models = [_model(m, m.name in tuned) for m in results.models if m.name not in BASELINES]
    yield f"These were compared with a baseline that ignores the inputs: {'; '.join(models)}."
    if any(model.name == LAST_VALUE for model in results.models):
        yield "A second baseline repeated the outcome's previous value in time."
    yield (
        f"They were assessed by {results.method}."
        if study.task.has_folds
        else (f"The scheme was: {results.method}.")
    )
    if fewer_folds(study):
        curve = ", and one was enough for the learning curve" if recipe.learning_curve else ""
        yield f"The default number of folds was lowered because the rows were so many{curve}."
    preparation = ["filling in missing values", "scaling", "encoding categories"]
    if study.text_inputs and recipe.text_model:
        yield (
            f"Free text was also embedded by the pretrained model {quote(recipe.text_model.name)} "
            f"(hash {recipe.text_model.sha256}), which was not trained further."
        )
    if study.text_inputs:
        weights = "TF-IDF" if recipe.word_weights == "tfidf" else "counts"
        preparation.append(f"{weights} of at most {pluralise(recipe.max_words, 'word')}")
    if recipe.select:
        preparation.append(f"keeping the best {pluralise(recipe.select, 'input')}")
    if recipe.reduction:
        preparation.append(f"{recipe.reduction.upper()} to {pluralise(recipe.components, 'part')}")
    rows = "the training rows only" if study.task.has_folds else "the rows being clustered"
    yield (
        f"Preparation, as each model needed it ({join_words(preparation, 9)}), was fitted on "
        f"{rows}."
    )
    if recipe.class_weights:
        yield "Training rows were weighted so that each class counted equally."
    if recipe.recalibrate and recipe.task == Task.CLASSIFICATION:
        yield f"{_RECALIBRATED}, fitted by cross-validation within each training fold."


def _model(model: ModelResult, tuned: bool) -> str:
    settings = [f"{name}: {_setting(value)}" for name, value in model.settings.items()]
    if tuned:
        settings.append("tuned by a search nested in each training fold")
    return f"{model.title} ({', '.join(settings)})" if settings else model.title


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def scoring_methods(analysis: Analysis) -> Iterator[str]:
    results, score = analysis.results, analysis.score
    metric = METRICS[score.metric]
    tests = list(analysis.tested.values())
    scheme = tests[0].scheme if results.study.task.has_folds else "single"
    yield f"The main score was {analysis.score_title}."
    yield from _follow_up(results)
    if order := analysis.scoring.order:
        yield f"From lowest to highest, the classes were {join_words(map(quote, order), 25)}."
    if share := analysis.scoring.prevalence:
        yield (
            f"The classes were weighted to a prevalence of {share:g}, except in the confusion "
            "matrix, precision and NPV. Probabilities that were learnt here were shifted to it."
            if analysis.scoring.heed_real_share
            else f"Predictive values and calibration were restated for a prevalence of {share:g}."
        )
    rows = _ROW_INTERVALS["bootstrap" if score.average else metric.interval]
    if scheme == "folds":
        areas = "ROC AUC and average precision were averaged over folds, and the other scores"
        pooled = areas if results.study.task.has_classes else "Scores were"
        repeats = ", then averaged over repeats" if tests[0].repeat.any() else ""
        yield f"{pooled} pooled over folds{repeats}."
        rows = f"the span of Nadeau and Bengio's corrected t interval over folds and {rows}"
    elif scheme == "loo":
        rows += ", widened for leave-one-out"
    elif rows == _ROW_INTERVALS["auc"]:
        rows = "DeLong's interval, or Newcombe's for a small class or an extreme AUC"
    design = tests[0].design
    units = {"a subject": design.subjects, "a stretch of time": design.stretches}
    together = " or ".join(name for name, unit in units.items() if unit is not None)
    alike = f", allowing for the rows of {together} being alike" if together else ""
    yield f"The main score's 95% interval is {rows}{alike}."
    if methods := analysis.comparisons["method"].unique().tolist():
        yield (
            f"Pairs of models were compared by the two-sided {join_words(methods)} test, with "
            "Holm's adjustment over all pairs."
        )
    yield from _threshold(results, analysis.scoring)
    yield from _caveats(results)


def _threshold(results: Results, scoring: ScoringOptions) -> Iterator[str]:
    if scoring.rule in _RULES and results.study.task.has_classes:
        yield f"{_RULES[scoring.rule].format(**vars(scoring))}, for {quote(scoring.positive)}."
        if scoring.rule in PICKED_RULES:
            yield (
                "Its own counts were corrected for optimism by the bootstrap. The full table of "
                "scores judges each row by a threshold that was chosen on other rows."
            )


def _caveats(results: Results) -> Iterator[str]:
    if failed := [model.title for model in results.models if model.error]:
        yield f"{join_words(failed, 12)} failed to run."
    if results.state != "complete":
        yield "The run was not finished, so the scores cover only the folds that were."
    if final := results.final:
        again = f" This was look {final.look} at that set, so the score is not independent."
        yield (
            f"{results[final.model].title} was then scored on the final test set."
            f"{again if final.look > 1 else ''}"
        )


def _follow_up(results: Results) -> Iterator[str]:
    follow_up, recipe = results.study.follow_up, results.recipe
    if follow_up is None:
        return
    since = f", from {quote(recipe.start)} and at most to {follow_up.until}" if recipe.start else ""
    yield (
        f"The event was {quote(follow_up.classes[1])} {follow_up.by_when}, with follow-up in "
        f"{quote(follow_up.column)}{since}. Rows with a known outcome by then were weighted by the "
        "inverse Kaplan-Meier probability of remaining uncensored, which assumes that censoring "
        "is unrelated to risk. Harrell's C was truncated at the horizon."
    )
    if recipe.competing:
        yield (
            f"Observed risks are Aalen-Johansen's, with {join_words(map(quote, recipe.competing))} "
            "as a competing outcome, and any Cox model is Fine and Gray's."
        )
