"""The script that a competent user writes: rival_script.py FILE TARGET [IGNORED ...]"""

import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

MODELS = {
    "logistic": LogisticRegression(max_iter=1000),
    "bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
    "knn": KNeighborsClassifier(15),
    "forest": RandomForestClassifier(100, random_state=0),
    "boosting": HistGradientBoostingClassifier(early_stopping=False, random_state=0),
}


def main(path: str, target: str, *ignored: str) -> None:
    data = pd.read_csv(path, na_values=" ") if path.endswith(".csv") else pd.read_parquet(path)
    x, y = data.drop(columns=[target, *ignored]), pd.factorize(data[target], sort=True)[0]
    numbers = x.select_dtypes("number").columns
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    for key, model in MODELS.items():
        pipeline = make_pipeline(prepare, model)
        scores = cross_val_predict(pipeline, x, y, cv=folds, n_jobs=-1, method="predict_proba")
        print("accuracy", key, (scores.argmax(axis=1) == y).mean())


if __name__ == "__main__":
    main(*sys.argv[1:])
