"""Small made-up figures of every shape."""

import numpy as np
import pandas as pd

from foldwise_core.figure import NEUTRAL, Axis, Control, Figure, Guide, Series

CAPTION = "How to read this chart, with the user's own counts, at some length. " * 4
WORDS = {"caption": CAPTION, "source": "churn.csv, 7,043 rows, 10 folds"}
MODELS = ("Gradient boosting", "Logistic regression", "Naive Bayes", "Decision tree")


def heatmap(counts=((50, 7), (21, 30)), names=("No", "Yes")):
    counts = np.asarray(counts)
    cells = [
        (actual, predicted, float(counts[i, j]), f"{counts[i, j]:,}")
        for i, actual in enumerate(names)
        for j, predicted in enumerate(names)
    ]
    cells += [(name, "Total", np.nan, f"{counts[i].sum():,}") for i, name in enumerate(names)]
    return Figure(
        "confusion",
        "heatmap",
        "Confusion matrix",
        pd.DataFrame(cells, columns=["actual", "predicted", "count", "text"]),
        x=Axis("predicted", "Predicted"),
        y=Axis("actual", "Actual"),
        value="count",
        text="text",
        pickable=True,
        controls=(Control("show", "Show", {"counts": "Counts", "row": "Share of row"}, "counts"),),
        **WORDS,
    )


def big_heatmap(classes, stem=""):
    counts = np.random.default_rng(0).poisson(0.7, (classes, classes)) + np.eye(classes) * 700
    return heatmap(counts.astype(int), [f"{stem}{n}" for n in range(classes)])


def lines(names=MODELS, points=101):
    x = np.linspace(0, 1, points)
    curves = {name: x ** (0.2 + 0.6 * n / len(names)) for n, name in enumerate(names)}
    table = pd.concat(
        pd.DataFrame({"model": name, "fpr": x, "tpr": y, "threshold": 1 - x}).assign(
            low=y * 0.95, high=np.minimum(y * 1.05, 1)
        )
        for name, y in curves.items()
    )
    return Figure(
        "roc",
        "lines",
        "ROC curve",
        table,
        x=Axis("fpr", "False alarms, as a share of all No", (0, 1)),
        y=Axis("tpr", "Found, as a share of all who are Yes", (0, 1)),
        low="low",
        high="high",
        by="model",
        series=tuple(Series(m, f"{m} 0.845", n, n, strong=n == 0) for n, m in enumerate(names)),
        guides=(Guide("Chance", slope=1),),
        threshold=0.5,
        **WORDS,
    )


def points(count=300):
    rng = np.random.default_rng(0)
    actual = rng.normal(5000, 1500, count)
    return Figure(
        "predicted_actual",
        "points",
        "Predicted against actual",
        pd.DataFrame({"actual": actual, "predicted": actual + rng.normal(0, 500, count)}),
        x=Axis("actual", "Actual"),
        y=Axis("predicted", "Predicted"),
        guides=(Guide("Perfect", slope=1),),
        pickable=True,
        **WORDS,
    )


def bars():
    x = np.arange(20) / 20 + 0.025
    heights = np.r_[900 * (1 - x) ** 3, 200 * x].round()
    return Figure(
        "threshold",
        "bars",
        "Scores by class",
        pd.DataFrame(
            {"class": np.repeat(["No", "Yes"], 20), "score": np.r_[x, x], "rows": heights}
        ),
        x=Axis("score", "Score", (0, 1)),
        y=Axis("rows", "Rows"),
        by="class",
        series=(Series("No", "No", 0), Series("Yes", "Yes", 1)),
        threshold=0.5,
        **WORDS,
    )


def ranges(names=MODELS):
    values = np.r_[np.linspace(0.85, 0.7, len(names)), np.nan]
    table = pd.DataFrame({"model": [*names, "Baseline"], "value": values}).assign(
        low=values - 0.02, high=values + 0.02, Accuracy=values * 0.9, Recall=values * 0.7, note=""
    )
    table.loc[len(names), "note"] = "It gives no scores."
    series = [Series(name, colour=n, strong=n == 0) for n, name in enumerate(names)]
    return Figure(
        "leaderboard",
        "ranges",
        "Leaderboard",
        table,
        x=Axis("value", "ROC AUC"),
        y=Axis("model"),
        low="low",
        high="high",
        by="model",
        series=(*series, Series("Baseline", colour=NEUTRAL)),
        guides=(Guide("Guessing", 0.5, upright=True),),
        extras=("Accuracy", "Recall"),
        tips={"Recall": "The share that it found"},
        pickable=True,
        **WORDS,
    )


def table(frame=None):
    if frame is None:
        frame = pd.DataFrame({"name": ["b", "=1+1", "<b>a</b>"], "score": [0.5, np.nan, -1.25]})
    return Figure(
        "rows", "table", "Rows", frame, tips={"score": "A <score>"}, pickable=True, **WORDS
    )


DRAWN = (heatmap, lines, points, bars, ranges)
