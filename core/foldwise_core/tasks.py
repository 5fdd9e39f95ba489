"""The kinds of problem. Each names its models, metrics and charts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    key: str
    title: str
    models: tuple[str, ...]
    quick: tuple[str, ...]  # ticked by default
    metrics: tuple[str, ...]
    # The four areas under the leaderboard, left to right and top to bottom; each is a row of tabs.
    charts: tuple[tuple[str, ...], ...]
    has_classes: bool = False  # a class or label can be looked for
    has_folds: bool = True
    needs_target: bool = True


_CLASSIFIERS = ("logistic", "bayes", "tree", "knn", "forest", "boosting", "svm", "mlp")
_BY_CLASS = ("precision", "recall", "specificity", "f1", "fbeta")
_RANKING = ("roc_auc", "average_precision", "pr_auc")

CLASSIFICATION = Task(
    "classification",
    "Predict a category",
    models=_CLASSIFIERS,
    quick=("logistic", "bayes", "tree", "boosting"),
    metrics=(
        *("accuracy", "balanced_accuracy", *_BY_CLASS, "mcc", "kappa"),
        *(*_RANKING, "log_loss", "brier"),
    ),
    charts=(
        ("confusion", "class_scores", "mistakes"),
        ("roc", "precision_recall", "threshold", "calibration", "gains"),
        ("learning_curve", "fold_scores", "importance", "words", "tuning"),
        ("segments", "comparisons"),
    ),
    has_classes=True,
)
MULTILABEL = Task(
    "multilabel",
    "Predict several labels",
    models=_CLASSIFIERS,
    quick=("logistic", "bayes", "tree"),
    metrics=(
        *("exact_match", "hamming_loss", "jaccard", *_BY_CLASS, *_RANKING),
        *("ranking_loss", "coverage_error", "label_ranking_average_precision"),
    ),
    charts=(
        ("label_scores", "label_confusion", "class_scores"),
        ("roc", "precision_recall"),
        ("learning_curve", "fold_scores", "importance", "words", "tuning"),
        ("segments", "comparisons"),
    ),
    has_classes=True,
)
REGRESSION = Task(
    "regression",
    "Predict a number",
    models=("linear", "ridge", "lasso", "svr", "tree", "knn", "forest", "boosting", "mlp"),
    quick=("ridge", "tree", "boosting"),
    metrics=("rmse", "mse", "mae", "median_error", "r2", "mape"),
    charts=(
        ("predicted_actual", "class_scores", "mistakes"),
        ("residuals", "error_distribution"),
        ("learning_curve", "fold_scores", "importance", "words", "tuning"),
        ("segments", "comparisons"),
    ),
)
CLUSTERING = Task(
    "clustering",
    "Find groups of similar rows",
    models=("kmeans", "spectral", "meanshift", "agglomerative", "hdbscan"),
    quick=("kmeans", "agglomerative"),
    metrics=(
        *("adjusted_mutual_information", "normalised_mutual_information", "mutual_information"),
        *("homogeneity", "completeness", "v_measure", "adjusted_rand"),
        *("silhouette", "davies_bouldin", "stability"),
    ),
    charts=(
        ("cluster_map", "cluster_classes"),
        ("cluster_profile", "class_scores"),
        ("cluster_count",),
        ("comparisons",),
    ),
    has_folds=False,
    needs_target=False,
)

TASKS = {task.key: task for task in (CLASSIFICATION, MULTILABEL, REGRESSION, CLUSTERING)}
