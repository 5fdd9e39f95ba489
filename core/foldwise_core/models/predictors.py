"""The records of the models that predict a class, labels or a number."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.models import boosting, linear, mlp, naive_bayes, neighbours, svm, trees
from foldwise_core.models.spec import Hyperparameter, ModelSpec
from foldwise_core.recipe import BASELINE


def _penalty(default: float) -> Hyperparameter:
    tip = "Higher keeps the model simpler, which helps when it overfits."
    return Hyperparameter("penalty", "Penalty", tip, default, 0.0001, 10_000)


_LEAF = Hyperparameter(
    "leaf",
    "Rows per leaf",
    "The fewest training rows behind any answer; higher is simpler. 0 lets the data decide.",
    *(0, 0, 100_000),
)
_STEPS = Hyperparameter(
    "steps", "Most steps", "How long the fit may search before it gives up.", 1_000, 1, 100_000
)

AVERAGE = ModelSpec(
    BASELINE,
    "Baseline",
    "Ignores the inputs and always gives the usual answer. A useful model must beat it.",
    "none",
    linear.fit_baseline,
    lambda n, s: 0.001 + 5e-8 * n.rows,
    all_labels=True,
)
LOGISTIC = ModelSpec(
    "logistic",
    "Logistic regression",
    "Adds up a weight for each input. Quick, steady and easy to explain.",
    "linear",
    linear.fit_logistic,
    lambda n, s: 0.01 + 4e-8 * n.rows * (n.width + 20) * n.outputs,
    (_penalty(1.0), _STEPS),
    {"penalty": (100.0, 10.0, 1.0, 0.1, 0.01)},
)
BAYES = ModelSpec(
    "bayes",
    "Naive Bayes",
    "Weighs the evidence of each input on its own. Very quick, and good with text.",
    "parts",
    naive_bayes.fit_naive_bayes,
    lambda n, s: 0.002 + 3e-8 * n.rows * (n.columns + n.outputs),
    (
        Hyperparameter(
            "smoothing",
            "Smoothing",
            "Imagined rows added to every count, so that one rare value cannot decide alone.",
            *(1.0, 0.001, 1_000),
        ),
    ),
    {"smoothing": (10.0, 3.0, 1.0, 0.3, 0.1)},
)
LINEAR = ModelSpec(
    "linear",
    "Linear regression",
    "The straight-line formula that fits the training rows best.",
    "linear",
    linear.fit_least_squares,
    lambda n, s: 0.005 + 1e-9 * n.rows * n.width * (n.width + 20),
)
RIDGE = ModelSpec(
    "ridge",
    "Ridge regression",
    "A straight-line formula with its weights held back. Steady when inputs overlap.",
    "linear",
    linear.fit_ridge,
    lambda n, s: 0.005 + 2e-8 * n.rows * n.width,
    (_penalty(1.0),),
    {"penalty": (1000.0, 100.0, 10.0, 1.0, 0.1)},
)
LASSO = ModelSpec(
    "lasso",
    "Lasso regression",
    "A straight-line formula that drops the inputs that add little.",
    "linear",
    linear.fit_lasso,
    lambda n, s: 0.005 + 3e-8 * n.rows * n.width,
    (_penalty(0.005), _STEPS),
    {"penalty": (0.1, 0.03, 0.01, 0.003, 0.001)},
)
TREE = ModelSpec(
    "tree",
    "Decision tree",
    "A flowchart of yes/no questions. Easy to follow, but it changes with the data.",
    "trees",
    trees.fit_tree,
    lambda n, s: 0.003 + 6e-8 * n.rows**1.15 * n.columns,
    (
        _LEAF,
        Hyperparameter("depth", "Most questions", "The longest chain of questions.", 30, 1, 200),
    ),
    {"leaf": (50, 20, 10, 5, 1)},
)
NEIGHBOURS = ModelSpec(
    "knn",
    "k-nearest neighbours",
    "Answers as the most similar training rows did. Slow on large tables.",
    "dense",
    neighbours.fit_knn,
    lambda n, s: 0.02 + 4e-12 * n.rows**2 * (n.width + 40),
    (Hyperparameter("neighbours", "Neighbours", "How many similar rows have a say.", 15, 1, 500),),
    {"neighbours": (51, 25, 15, 7, 3, 1)},
    all_labels=True,
)
FOREST = ModelSpec(
    "forest",
    "Random forest",
    "The average of many different trees. Reliable with no tuning.",
    "trees",
    trees.fit_forest,
    lambda n, s: s["trees"] * (1.5e-3 + 2e-6 * n.rows**0.75 * n.columns**0.5 * n.outputs**0.3),
    (
        Hyperparameter("trees", "Trees", "More trees are steadier and slower.", 100, 1, 5_000),
        _LEAF,
        Hyperparameter(
            "rows",
            "Rows per tree",
            "On a large, noisy table, trees that each draw fewer rows do as well and are quicker.",
            "auto",
            choices={"auto": "Fewer if the data is noisy", "all": "As many as there are"},
        ),
    ),
    {"leaf": (20, 8, 3, 1)},
)
BOOSTING = ModelSpec(
    "boosting",
    "Gradient boosting",
    "Small trees, each correcting those before it. Often the most accurate on tables.",
    "trees",
    boosting.fit_boosting,
    lambda n, s: 0.005 + s["rounds"] * n.outputs * (3e-4 + 5e-9 * n.rows * (n.columns + 10)),
    (
        Hyperparameter(
            "rounds", "Rounds", "How many trees are added, one after another.", 60, 1, 10_000
        ),
        Hyperparameter(
            "rate", "Learning rate", "How much of each correction is taken.", 0.15, 0.001, 1
        ),
        Hyperparameter(
            "leaves", "Leaves per tree", "The most; a small table gets fewer.", 31, 2, 1_024
        ),
    ),
    {"rate": (0.04, 0.08, 0.15, 0.3), "leaves": (4, 31)},
)
SVM = ModelSpec(
    "svm",
    "Support vector machine",
    "Draws the widest boundary between classes. Strong on small tables, very slow on large ones.",
    "linear",
    svm.fit_svm,
    lambda n, s: 0.02 + 1.5e-9 * n.rows**2 * (n.width + 30),
    (
        _penalty(1.0),
        Hyperparameter(
            "boundary",
            "Shape",
            "A curved shape can follow any pattern; a straight one is simpler.",
            "rbf",
            choices={"rbf": "Curved", "linear": "Straight"},
        ),
    ),
    {"penalty": (10.0, 1.0, 0.1, 0.01)},
)
SVR = replace(
    SVM,
    key="svr",
    title="Support vector regression",
    explanation="A smooth curve that ignores small errors. Very slow on large tables.",
)
NETWORK = ModelSpec(
    "mlp",
    "Neural network",
    "Layers of simple units that learn curved patterns. Needs many rows.",
    "dense",
    mlp.fit_mlp,
    lambda n, s: 0.2 + 1.5e-8 * n.rows * s["layers"] * s["units"] * (n.width + 100) ** 0.9,
    (
        Hyperparameter(
            "units", "Units per layer", "More units can learn more, and overfit.", 64, 1, 2_048
        ),
        Hyperparameter("layers", "Layers", "Hidden layers between inputs and answer.", 1, 1, 5),
        Hyperparameter(
            "epochs",
            "Most epochs",
            "Passes over the training rows. It stops sooner once it no longer improves.",
            *(200, 1, 10_000),
        ),
        _penalty(0.01),
    ),
    {"penalty": (1.0, 0.01), "units": (16, 128)},
    threaded=False,
)

CHAIN = Hyperparameter(
    "chain",
    "Chain the labels",
    "Each label's model also sees the labels before it, so it can learn which go together.",
    False,
)
