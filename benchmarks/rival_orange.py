"""Orange's own learners, run by Orange's own Python: rival_orange.py FILE TARGET [IGNORED ...]"""

import sys

import pandas as pd
from Orange import classification as learners
from Orange.data import Domain, table_from_frame
from Orange.evaluation import CA, CrossValidation

MODELS = {
    "logistic": learners.LogisticRegressionLearner(),
    "bayes": learners.NaiveBayesLearner(),
    "tree": learners.TreeLearner(min_samples_leaf=5),
    "knn": learners.KNNLearner(n_neighbors=15),
    "forest": learners.RandomForestLearner(n_estimators=100, random_state=0),
    "boosting": learners.GBClassifier(random_state=0),
}


def main(path: str, target: str, *ignored: str) -> None:
    data = pd.read_csv(path, na_values=" ") if path.endswith(".csv") else pd.read_parquet(path)
    data = data.drop(columns=list(ignored))
    words = data.select_dtypes(exclude="number").columns
    table = table_from_frame(data.astype(dict.fromkeys(words, "category")))
    inputs = [column for column in table.domain.attributes if column.name != target]
    table = table.transform(Domain(inputs, table.domain[target]))
    results = CrossValidation(k=10, random_state=0)(table, list(MODELS.values()))
    if any(results.failed):
        sys.exit(str(results.failed))
    for key, accuracy in zip(MODELS, CA(results), strict=True):
        print("accuracy", key, accuracy)


if __name__ == "__main__":
    main(*sys.argv[1:])
