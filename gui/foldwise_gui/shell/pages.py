"""The pages that jobs choose from, and which docks each holds.

A key names a panel of `panel_catalogue`, or else a figure. A dock that does not apply to the
results is absent, and so is a page with no dock.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from foldwise_core.answer import Heading
from foldwise_gui.actions import run_jobs
from foldwise_gui.actions.actions import Actions

ROWS = "rows"  # the dock that lists the rows behind a click; any page with figures has one


@dataclass(frozen=True)
class PageSpec:
    key: str
    title: str
    # Left and right, then on a first page bottom left and right. Each is a row of tabs. A first
    # page opens them all. Any other opens one in each: that which backs its answers, or the first.
    # An empty area leaves its room to the one beside it.
    areas: tuple[tuple[str, ...], ...]
    more: tuple[str, ...] = ()  # closed until asked for, and then tabs of the last area
    is_first: bool = False  # the main answers head it
    question: Heading | None = None  # its answers head the page
    next_step: str = ""  # the key of a command, offered on its first answer while it can be used
    # Called while the page is in view, idle and up to date: once for each run and chosen model.
    on_open: Callable[[Actions], object] | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        return (*(key for area in self.areas for key in area), *self.more)


SCORES_PAGE = PageSpec(
    key="quality",
    title=Heading.QUALITY,
    is_first=True,
    areas=(
        ("true_rate", "leaderboard"),
        ("confusion", "confused_pairs", "label_scores", "over_time", "predicted_actual"),
        ("roc", "precision_recall", "residuals", "error_distribution", "cluster_classes"),
        ("learning_curve", "cluster_map"),
    ),
    more=("class_scores",),
)
BY_WHEN_PAGE = PageSpec(
    key="by_when",
    title="By when?",
    question=Heading.QUALITY,
    areas=(("risk_curves",), ("horizons",)),
)
CLUSTERS_PAGE = PageSpec(
    key="clusters",
    title="The groups",
    is_first=True,
    areas=(
        ("cluster_groups",),
        ("cluster_map",),
        ("leaderboard",),
        ("cluster_classes", "cluster_count"),
    ),
    more=("class_scores",),
)
AGREEMENT_PAGE = PageSpec(
    key="agreement",
    title="Do they agree?",
    is_first=True,
    areas=(
        ("rater_standing",),
        ("pair_matrix", "pair_marks"),
        ("rater_pairs",),
        ("label_agreement", "rater_leniency"),
    ),
)
SYSTEMS_PAGE = PageSpec(
    key="systems",
    title=Heading.BEST,
    is_first=True,
    areas=(("system_scores",), ("system_pairs",), ("system_categories",), ("system_costs",)),
)
ITEMS_PAGE = PageSpec(
    key="items",
    title="Where do they fail?",
    question=Heading.FAILURE,
    areas=(("differing_items",), ("failed_items",)),
)
GRADES_PAGE = PageSpec(
    key="grades",
    title=Heading.GRADES,
    question=Heading.GRADES,
    areas=(("grade_table",), ("grades", "grade_summary")),
)
FORECAST_PAGE = PageSpec(
    key="forecast",
    title="The forecast",
    is_first=True,
    areas=(("forecast", "past_tests"), (), ("forecast_table",), ("forecast_models",)),
)
JUDGED_FORECAST_PAGE = PageSpec(
    key="judged_forecast",
    title=Heading.QUALITY,
    is_first=True,
    areas=(("past_tests", "predicted_actual", "residuals"), ("forecast_models", "leaderboard")),
    more=("class_scores", "error_distribution", "over_time"),
)
FORECAST_FAILURE_PAGE = PageSpec(
    key="forecast_failure",
    title=Heading.FAILURE,
    question=Heading.FAILURE,
    areas=(("step_errors", "periods", "mistakes"), ("series_errors", "segments", "groups")),
)
TRUST_PAGE = PageSpec(
    key="trust",
    title=Heading.TRUST,
    question=Heading.TRUST,
    areas=(
        ("checks",),
        (
            "harder_tests",
            "population_shift",
            "calibration",
            "agreement_scores",
            "fold_scores",
            "rows_needed",
        ),
    ),
    more=("comparisons", "tuning", "questions"),
)
WHY_PAGE = PageSpec(
    key="why",
    title=Heading.WHY,
    question=Heading.WHY,
    areas=(
        ("main_drivers", "cluster_profile"),
        ("effect", "simple_rules", "words", "coefficients", "rules", "odds_ratios", "added_value"),
    ),
    more=("row_reasons", "importance"),
    on_open=lambda actions: run_jobs.measure_drivers_once(actions.session),
)
ACTION_PAGE = PageSpec(
    key="action",
    title=Heading.ACTION,
    question=Heading.ACTION,
    areas=(
        ("profit", "cut_off", "confusion", "predicted_actual", "label_scores"),
        ("threshold", "sure_rows", "gains"),
    ),
    more=("markers", "cutoffs", "predictive_values", "decision_curve"),
    next_step="predict",
)
LIST_PAGE = PageSpec(key="list", title="The list", areas=(("new_rows",),))
REVIEW_PAGE = PageSpec(
    key="review", title="What to review", question=Heading.ACTION, areas=(("disputed_items",),)
)
FAILURE_PAGE = PageSpec(
    key="failure",
    title=Heading.FAILURE,
    question=Heading.FAILURE,
    areas=(
        ("periods", "segments", "mistakes", "label_confusion", "doubtful_labels"),
        ("groups",),
    ),
)
PROMISE_PAGE = PageSpec(
    key="promise",
    title=Heading.PROMISE,
    question=Heading.PROMISE,
    areas=(
        ("rechecks",),
        ("forecast_and_came", "promised_and_came", "what_changed", "remedies", "recheck_findings"),
    ),
)
DATA_PAGE = PageSpec(key="data", title="Data", areas=(("columns",), ("data", "split")))
HISTORY_PAGE = PageSpec(key="history", title="History", areas=(("history",),))
