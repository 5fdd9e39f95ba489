"""Which of a model's intervals are too wide to decide."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.questions.sample_size.precision import WIDE, Precision
from foldwise_core.scoring.format_scores import PERCENT_METRICS
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.wording import Noun

_WIDE_ERROR = 0.1  # the margin of an error, as a share of it


def wide_scores(run: Analysis) -> list[Precision]:
    """The headline score's, if it is wide or the user wants a margin, then recall and precision."""
    judged: Analysis = run.final_test or run
    model = judged.chosen
    if model is None or model not in judged.tested or run.results.state != "complete":
        return []
    sizes = {name: size for name, size in class_sizes(judged.study, drawn=True).items() if size}
    rows = np.flatnonzero(np.bincount(judged.tested[model].row))
    # Where only part is tested, the count is of all the rows that the test needs.
    cases = judged.study.design.cases(judged.study.rows if not len(run.study.test_rows) else rows)
    rarest = min(sizes, key=sizes.__getitem__, default=None)
    total = judged.study.design.cases(judged.study.rows)
    rarer = None if rarest is None else (run.quote_class(rarest), sizes[rarest] / total)
    noun = run.noun
    if judged is not run or len(run.study.test_rows):
        noun = Noun(f"test {noun.one}", f"test {noun.many}")

    def precision(score: MetricKey) -> Precision:
        low, high = judged.interval(model, score)
        what = f"its {run.title_of(score)}"
        return Precision(
            what, (high - low) / 2, cases, noun, score.metric in PERCENT_METRICS, rarer
        )

    main, is_error = precision(judged.score), METRICS[judged.score.metric].log_scale
    limit = _WIDE_ERROR * abs(judged.value(model)) if is_error else WIDE
    if not (np.isfinite(main.margin) and (main.margin > limit or run.scoring.margin)):
        return []
    if is_error or not run.two_classes or judged.predictions(model).predicted is None:
        return [main]
    others = (MetricKey(key, label=run.scoring.positive) for key in ("recall", "precision"))
    return [main, *(precision(score) for score in others if score != judged.score)]
