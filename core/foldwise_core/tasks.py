"""The kinds of problem. Models, metrics, checks and figures each name those that they serve."""

from enum import StrEnum


class Task(StrEnum):
    """Its value is the name on the command line and in saved projects."""

    CLASSIFICATION = "classification"
    MULTILABEL = "multilabel"
    REGRESSION = "regression"
    CLUSTERING = "clustering"

    @property
    def label(self) -> str:
        """The task in plain words."""
        return _LABELS[self]

    @property
    def has_classes(self) -> bool:
        """Whether a class or label can be looked for."""
        return self in WITH_CLASSES

    @property
    def has_folds(self) -> bool:
        """Whether models are scored on held-out rows."""
        return self in SUPERVISED

    @property
    def needs_target(self) -> bool:
        return self in SUPERVISED


# A part of the engine opts in to each kind that it supports, so a new kind is in none of these.
CLASSES, LABELS = (Task.CLASSIFICATION,), (Task.MULTILABEL,)
NUMBERS, CLUSTERS = (Task.REGRESSION,), (Task.CLUSTERING,)
ALL_TASKS = (Task.CLASSIFICATION, Task.MULTILABEL, Task.REGRESSION, Task.CLUSTERING)
SUPERVISED = (Task.CLASSIFICATION, Task.MULTILABEL, Task.REGRESSION)
ONE_CLASS = (Task.CLASSIFICATION, Task.CLUSTERING)  # a row's outcome is one class or known group
WITH_CLASSES = (Task.CLASSIFICATION, Task.MULTILABEL)

_LABELS = {
    Task.CLASSIFICATION: "Predict a category",
    Task.MULTILABEL: "Predict several labels",
    Task.REGRESSION: "Predict a number",
    Task.CLUSTERING: "Find groups of similar rows",
}
