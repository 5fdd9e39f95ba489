"""What the jobs that have models share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import Question
from foldwise_core.checks.declared import top_inputs
from foldwise_core.design.sentence import describe_test
from foldwise_core.execution.estimate import estimate_cost
from foldwise_core.findings import Finding
from foldwise_core.jobs.job import SCORE_COLUMNS, Description, History, RunContext, RunOutline
from foldwise_core.jobs.model_methods import scoring_methods
from foldwise_core.jobs.prediction_rows import row_files
from foldwise_core.questions.trust.retesting import add_other_readings
from foldwise_core.questions.trust.split_figure import split_figure
from foldwise_core.results import Results
from foldwise_core.scoring.format_scores import AVERAGES, metric_title
from foldwise_core.scoring.metrics.catalogue import METRICS, metric_keys
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote


def plan_training(study: Study, workers: int) -> RunOutline:
    split, cost = split_figure(study), estimate_cost(study, workers)
    return RunOutline(describe_test(study), tuple(cost.findings), cost, split, top_inputs(study))


def train_models(study: Study, context: RunContext) -> Results:
    results = context.engine.run(study, context.stop, context.report)
    return add_other_readings(results, context.engine, context.stop, context.say)


def analyse_models(
    results: Results, checked: Sequence[Finding], questions: Sequence[Question], history: History
) -> Analysis:
    return Analysis(results, checked, questions, history.earlier, history.recorded_model)


def name_targets(study: Study) -> str:
    names = join_words((quote(name, 40) for name in study.recipe.targets), 2)
    return f"{names} {study.follow_up.by_when}" if study.follow_up else names


def describe_models(run: Analysis, question: str, making: Iterable[str]) -> Description:
    """`making` says where the predictions came from."""
    results, scoring, targets = run.results, run.scoring, run.study.recipe.targets
    aim = "finding groups of similar rows"
    if run.study.task.needs_target:
        one = len(targets) == 1
        aim = f"predicting {quote(targets[0]) if one else pluralise(len(targets), 'label')}"
    models = {model.name: model.title for model in results.models}
    threshold = run.threshold(run.chosen) if run.chosen else None
    width = max(map(len, models.values()), default=0)
    return Description(
        title=f"Model report: {aim}",
        question=question,
        methods=chain(making, scoring_methods(run)),
        facts={
            "positive_class": scoring.positive,
            "headline_metric": scoring.metric,
            "headline_average": scoring.average,
            "best_model": run.best,
            "chosen_model": run.chosen,
            "threshold": None if threshold is None or np.isinf(threshold) else float(threshold),
        },
        titles=dict.fromkeys(("model", "model_a", "model_b"), models)
        | {"metric": {key: metric_title(key, scoring) for key in METRICS}, "average": AVERAGES},
        lines=tuple(
            f"{m.title:<{width}}  {m.error or run.headline(m.name)}" for m in results.models
        ),
        failures=tuple(f"{m.title} failed: {m.error}" for m in results.models if m.error),
        scores=lambda: _scores(run),
        row_files=row_files(run),
    )


def _scores(analysis: Analysis) -> pd.DataFrame:
    results, scoring, scores = analysis.results, analysis.scoring, analysis.scores
    titles = {model.name: model.title for model in results.models}
    indices = {name: n for n, name in enumerate(dict.fromkeys([*analysis.ranked, *titles]))}
    parts = []
    for key in sorted(metric_keys(results.study.task), key=lambda key: key != scoring.metric):
        score = metric_key(scoring, key)
        wanted = np.array([key, score.average, score.label or ""], dtype=object)
        rows = scores[(scores[["metric", "average", "class"]].fillna("") == wanted).all(axis=1)]
        rows = rows.sort_values("model", key=lambda names: names.map(indices))
        parts.append(
            rows.assign(
                score=analysis.title_of(score),
                meaning=METRICS[key].explanation,
                model=rows["model"].map(titles),
            )
        )
    return pd.concat(parts)[SCORE_COLUMNS]
