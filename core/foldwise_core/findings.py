"""What Foldwise noticed, and the one-click fix where there is one."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from foldwise_core.recipe import Recipe, ScoringOptions, Step

# Every kind of finding. docs/checks.md describes each, and a test holds it to this list.
Code = Literal[
    "assumed_date_order",
    "assumed_decimal",
    "assumed_encoding",
    "balanced_classes",
    "blank_column",
    "closed_periods",
    "cluster_inputs",
    "cluster_lost",
    "cluster_numbers",
    "confidence_scores",
    "conflicting_labels",
    "constant_column",
    "converted",
    "copied_rater",
    "count_column",
    "curve_incomplete",
    "different_columns",
    "drift",
    "duplicates",
    "empty_periods",
    "ended_series",
    "few_events",
    "few_rows",
    "final_test_spent",
    "fold_column",
    "follow_up",
    "future_inputs",
    "grade_fails",
    "guessed_class",
    "guessed_horizon",
    "group_gap",
    "heavy_tails",
    "id_column",
    "imbalance",
    "incomplete_period",
    "kept_as_words",
    "known_rows",
    "large_export",
    "late_input",
    "leak",
    "memory",
    "miscalibrated",
    "missing_code",
    "missing_prediction",
    "missing_results",
    "missing_target",
    "mixed_units",
    "model_failed",
    "na_kept",
    "narrow_ranges",
    "near_copies",
    "never_predicted",
    "no_better_than_baseline",
    "no_better_than_last_value",
    "no_future_values",
    "no_header",
    "no_structure",
    "not_converged",
    "only_predicted",
    "ordered_classes",
    "other_sheets",
    "overfitting",
    "own_labels",
    "percent_scores",
    "picked_inputs",
    "possible_leak",
    "predictions_as_inputs",
    "rare_class",
    "rated_amounts",
    "recent_outcomes",
    "renamed_columns",
    "repeated_ids",
    "repeated_subjects",
    "reversed_score",
    "row_order",
    "rows_left_out",
    "rows_skipped",
    "sample",
    "saved_join",
    "score_decline",
    "score_not_used",
    "scored_class_absent",
    "scores_not_adding_up",
    "sealed_late",
    "selection_unused",
    "several_rows",
    "shared_subjects",
    "short_history",
    "short_series",
    "similar_labels",
    "spelt_out",
    "stacked_models",
    "stray_quotes",
    "texts_cut",
    "threshold_scales",
    "tied_rows",
    "time_order",
    "time_to_event",
    "top_rows_threshold",
    "train_test_column",
    "uneven_rows",
    "unknown_periods",
    "unmatched_ids",
    "unreadable_cells",
    "unseen_categories",
    "unseen_class",
    "zero_periods",
    "weak_segment",
    "weight_column",
    "weights_unused",
    "corrected_labels",
]
Level = Literal["serious", "warning", "note"]
LEVELS: tuple[Level, ...] = ("serious", "warning", "note")


@dataclass(frozen=True)
class Fix:
    """A change to the recipe, or to how the file is read. `label` is the button's text."""

    label: str
    ignore: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)  # fields of Recipe
    judging: dict[str, Any] = field(default_factory=dict)  # fields of ScoringOptions
    reread: dict[str, Any] = field(default_factory=dict)  # fields of ImportOptions
    extend: dict[str, tuple[str, ...]] = field(default_factory=dict)  # added to fields of Recipe

    def applied_to(self, recipe: Recipe) -> Recipe:
        longer: dict[str, Any] = {
            name: tuple(dict.fromkeys((*getattr(recipe, name), *more)))
            for name, more in {"ignored": self.ignore, **self.extend}.items()
        }
        changed = replace(recipe, steps=recipe.steps + self.steps, **longer)
        return replace(changed, **self.settings).with_scoring(**self.judging)

    def is_in_effect(self, scoring: ScoringOptions) -> bool:
        """Whether it changes only how predictions are read, and they are read so already."""
        only_scoring = self.judging and self == Fix(self.label, judging=self.judging)
        return bool(only_scoring) and replace(scoring, **self.judging) == scoring


@dataclass(frozen=True)
class Finding:
    """A serious finding means that the score cannot be trusted until it is dealt with.

    Reports are sent on, so only `examples` may quote a cell, an ID or a word of the data. The
    other sentences count them, and may name files, columns and the target's classes.
    """

    code: Code
    level: Level
    seen: str
    why: str = ""
    advice: str = ""
    column: str = ""
    fix: Fix | None = None
    examples: str = ""  # whole sentences that follow `seen`
    evidence: str = ""  # the technical figures behind `seen`, which is in plain words
    done: bool = False  # Foldwise has dealt with it, and `advice` says how
    question: str = ""  # what only the user can settle, with no question mark
    choices: tuple[Fix, ...] = ()  # the answers to that question
    doubts_score: bool = False  # while it stands, no score is called good

    @property
    def seen_with_examples(self) -> str:
        return " ".join(filter(None, (self.seen, self.evidence, self.examples)))

    @property
    def message(self) -> str:
        return " ".join(
            filter(
                None,
                (
                    self.seen_with_examples,
                    self.why,
                    self.question and f"{self.question}?",
                    self.advice,
                ),
            )
        )
