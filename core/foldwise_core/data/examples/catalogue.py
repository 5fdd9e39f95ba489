"""Tables to try Foldwise on. The welcome page lists them, so nothing heavy is imported here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from foldwise_core.data.examples import synthetic, synthetic_files, synthetic_scores
from foldwise_core.data.examples.synthetic_ratings import labelled_tickets
from foldwise_core.recipe import Step
from foldwise_core.tasks import Task

if TYPE_CHECKING:
    from foldwise_core.data.combining.parts import Part
    from foldwise_core.data.table import Table

Columns = dict[str, Any]


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    description: str
    task: Task
    targets: tuple[str, ...]
    columns: Callable[[], Columns] = dict
    score: str | None = None  # the column of existing predictions, where those are to be judged
    parts: Callable[[], tuple[Part, ...]] | None = None  # several files, in place of `columns`
    steps: tuple[Step, ...] = ()
    has_raters: bool = False  # to be compared

    @property
    def job(self) -> str:
        if self.has_raters:
            return "compare raters"
        return "judge existing predictions" if self.score else self.task.label.lower()

    def load(self) -> Table:
        import pandas as pd

        from foldwise_core.data.combining.parts import combine_parts
        from foldwise_core.data.load import table_from_frame

        if self.parts:
            return replace(combine_parts(self.parts()), targets=self.targets)
        table = table_from_frame(pd.DataFrame(self.columns()), self.title)
        return replace(table, targets=self.targets)


def _with_classes(bundle: Any, target: str, classes: list[str]) -> Columns:
    inputs = dict(zip(map(str, bundle.feature_names), bundle.data.T, strict=True))
    return {**inputs, target: [classes[code] for code in bundle.target]}


def _tumours() -> Columns:
    from sklearn.datasets import load_breast_cancer

    return _with_classes(load_breast_cancer(), "diagnosis", ["malignant", "benign"])


def _wines() -> Columns:
    from sklearn.datasets import load_wine

    return _with_classes(load_wine(), "grower", ["Grower A", "Grower B", "Grower C"])


def _irises() -> Columns:
    from sklearn.datasets import load_iris

    return _with_classes(load_iris(), "species", ["setosa", "versicolor", "virginica"])


def _diabetes() -> Columns:
    from sklearn.datasets import load_diabetes

    bundle = load_diabetes(scaled=False)
    names = ["age", "sex", "body mass index", "blood pressure", "total cholesterol", "LDL", "HDL"]
    names += ["cholesterol to HDL ratio", "log triglycerides", "blood sugar"]
    return {**dict(zip(names, bundle.data.T, strict=True)), "progression": bundle.target}


def _gym_parts() -> tuple[Part, ...]:
    import pandas as pd

    from foldwise_core.data.combining.parts import Part
    from foldwise_core.data.load import table_from_frame

    joins = {join.file: join for join in synthetic_files.JOINS}
    return tuple(
        Part(table=table_from_frame(pd.DataFrame(rows), name), join=joins.get(name))
        for name, rows in synthetic_files.gym_files().items()
    )


EXAMPLES = (
    Example(
        "customers",
        "Customers who leave (made up)",
        "Start here: which of 3,000 made-up customers will leave, why, and whom to call.",
        Task.CLASSIFICATION,
        ("Left",),
        synthetic.customers,
    ),
    Example(
        key="tickets",
        title="Labelled tickets (made up)",
        description="An AI and two people, all simulated, sort 400 tickets. How good is the AI?",
        task=Task.CLASSIFICATION,
        targets=(),
        columns=labelled_tickets,
        has_raters=True,
    ),
    Example(
        "tumours",
        "Breast tumours",
        "Two classes: tell malignant from benign in 569 samples from Wisconsin.",
        Task.CLASSIFICATION,
        ("diagnosis",),
        _tumours,
    ),
    Example(
        "wines",
        "Italian wines",
        "Several classes: name the grower of 178 wines from their chemistry.",
        Task.CLASSIFICATION,
        ("grower",),
        _wines,
    ),
    Example(
        "diabetes",
        "Diabetes a year on",
        "A number: how far the disease progressed in 442 patients.",
        Task.REGRESSION,
        ("progression",),
        _diabetes,
    ),
    Example(
        "extras",
        "Hotel extras (made up)",
        "Several labels: which of five extras go with each of 800 made-up bookings.",
        Task.MULTILABEL,
        synthetic.EXTRAS,
        synthetic.bookings,
    ),
    Example(
        "irises",
        "Iris flowers",
        "Groups: find them among 150 flowers, and compare them with the species.",
        Task.CLUSTERING,
        ("species",),
        _irises,
    ),
    Example(
        "messages",
        "Support messages (made up)",
        "Free text: send each of 600 made-up messages to the right team.",
        Task.CLASSIFICATION,
        ("team",),
        synthetic.messages,
    ),
    Example(
        key="vendor",
        title="Monthly vendor scores (made up)",
        description="Existing predictions: is a vendor's risk score getting worse, and is it fair?",
        task=Task.CLASSIFICATION,
        targets=("defaulted",),
        columns=synthetic_scores.vendor_scores,
        score="risk score",
    ),
    Example(
        key="gym",
        title="Gym members in five files (made up)",
        description="Several files: three months of members, joined to their visits and renewals.",
        task=Task.CLASSIFICATION,
        targets=("renewed",),
        parts=_gym_parts,
        steps=synthetic_files.STEPS,
    ),
    Example(
        "tremors",
        "A hidden trap (made up)",
        "A score that is too good: 600 made-up wrist readings, five from each person, with no ID.",
        Task.CLASSIFICATION,
        ("diagnosis",),
        synthetic.tremors,
    ),
)
