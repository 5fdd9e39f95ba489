"""groups.csv and suspect_labels.csv."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.questions.failure.breakdown import NEED_NO_OUTCOME, Breakdown, breakdowns
from foldwise_core.questions.failure.group_gaps import HEADLINE
from foldwise_core.questions.failure.label_issues import label_issues
from foldwise_core.questions.failure.period_drift import score_drift

GROUP_COLUMNS = [
    *("model", "column", "group", "rows", "metric", "value", "low", "high", "note"),
    *("reference", "ratio", "ratio_low", "ratio_high"),
]


def _measure_tables(each: Breakdown) -> list[pd.DataFrame]:
    score, parts = each.run.score, []
    for measure, seen in each.measures.items():
        metric = score.metric if measure == HEADLINE else measure
        if measure == HEADLINE and metric in each.measures:
            if not score.average:
                continue  # the rate of that name is the same number
            metric = f"{metric}_{score.average}"
        part = pd.DataFrame(
            {
                "rows": each.scored_cases if measure in NEED_NO_OUTCOME else each.cases,
                "metric": metric,
                "value": seen.value,
                "low": seen.low,
                "high": seen.high,
                "note": each.notes(measure),
            }
        )
        if each.has_ratios(measure):
            part["reference"] = each.groups.names[each.reference]
            part["ratio"], part["ratio_low"], part["ratio_high"] = seen.ratios(each.reference)
        parts.append(part)
    if each.by_period:
        drift = score_drift(each)
        facts = {"rows": each.scored_cases, "value": drift.psi, "note": drift.notes}
        parts.append(pd.DataFrame(facts | {"metric": "score_psi", "reference": drift.against}))
    return parts


def groups_table(run: ScoredRun) -> pd.DataFrame:
    """One row for each model, grouping, group and measure."""
    tables = [
        pd.concat(
            part.assign(model=model, column=each.by.title, group=each.groups.names)
            for part in _measure_tables(each)
        ).sort_index(kind="stable")
        for model in run.candidates
        for each in breakdowns(run, model)
    ]
    if not tables:
        return pd.DataFrame(columns=GROUP_COLUMNS)
    table = pd.concat(tables, ignore_index=True).reindex(columns=GROUP_COLUMNS)
    return table.assign(rows=table["rows"].round().astype(np.int64))


def suspect_labels_table(run: ScoredRun) -> pd.DataFrame:
    """Only the rows whose labels look wrong, likeliest first."""
    found = label_issues(run)
    if found is None or not found[1].wrong:
        return pd.DataFrame(columns=["row", "actual", "suggested", "score"])
    model, issues = found
    classes = np.array(run.predictions(model).classes, dtype=object)
    return pd.DataFrame(
        {
            "row": run.study.row_numbers(issues.row),
            "actual": classes[issues.actual],
            "suggested": classes[issues.suggested],
            "score": issues.score,
        }
    )
