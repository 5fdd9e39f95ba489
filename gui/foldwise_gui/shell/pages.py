"""The window's pages, and which docks each holds. Nothing else knows the layout.

A key names a panel of `panel_catalogue`, or else a figure. A dock that does not apply to the
results is absent. A page shows at most four docks and six tabs; the rest go under `more`.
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
    # Top left, top right, bottom left and bottom right. Each is a row of tabs, and may be empty.
    areas: tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...], tuple[str, ...]]
    more: tuple[str, ...] = ()  # closed until asked for, and then tabs of the last area in use
    question: Heading | None = None  # its answers head the page
    # Called while the page is in view, idle and up to date: once for each run and chosen model.
    on_open: Callable[[Actions], object] | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        return (*(key for area in self.areas for key in area), *self.more)


PAGES = (
    PageSpec(
        key="quality",
        title=Heading.QUALITY,
        question=Heading.QUALITY,
        areas=(
            ("leaderboard", "rater_standing"),
            (
                "confusion",
                "confused_pairs",
                "label_scores",
                "over_time",
                "predicted_actual",
                "cluster_map",
                "pair_matrix",
                "pair_marks",
            ),
            (
                "roc",
                "precision_recall",
                "residuals",
                "error_distribution",
                "cluster_classes",
                "rater_pairs",
            ),
            ("learning_curve", "cluster_count", "label_agreement", "rater_leniency"),
        ),
        more=("class_scores",),
    ),
    PageSpec(
        key="trust",
        title=Heading.TRUST,
        question=Heading.TRUST,
        areas=(
            ("checks",),
            ("questions",),
            ("calibration", "agreement_scores"),
            ("harder_tests", "population_shift", "comparisons", "fold_scores"),
        ),
        more=("tuning",),
    ),
    PageSpec(
        key="why",
        title=Heading.WHY,
        question=Heading.WHY,
        areas=(
            ("main_drivers", "cluster_groups"),
            ("effect", "cluster_profile"),
            ("simple_rules", "words", "coefficients", "rules"),
            ("row_reasons",),
        ),
        more=("importance",),
        on_open=lambda actions: run_jobs.measure_drivers_once(actions.session),
    ),
    PageSpec(
        key="action",
        title=Heading.ACTION,
        question=Heading.ACTION,
        areas=(
            ("profit", "disputed_items"),
            ("threshold", "sure_rows", "gains"),
            ("new_rows", "confusion"),
            (),
        ),
        on_open=lambda actions: actions.predictions.lead_with_sure_rows(),
        more=("decision_curve",),
    ),
    PageSpec(
        key="failure",
        title=Heading.FAILURE,
        question=Heading.FAILURE,
        areas=(
            ("periods",),
            ("groups",),
            ("segments",),
            ("mistakes", "label_confusion", "doubtful_labels"),
        ),
    ),
    PageSpec(key="data", title="Data", areas=(("columns",), ("split",), ("data",), ())),
    PageSpec(key="history", title="History", areas=(("history",), (), (), ())),
)
