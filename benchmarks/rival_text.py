"""The plain scikit-learn pipeline for free text: rival_text.py FILE TARGET TEXT_COLUMN"""

import sys

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline


def main(path: str, target: str, text: str) -> None:
    data = pd.read_csv(path)
    pipeline = make_pipeline(TfidfVectorizer(max_features=50_000), LogisticRegression())
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    said = cross_val_predict(pipeline, data[text], data[target], cv=folds, n_jobs=-1)
    print("accuracy logistic", (said == data[target]).mean())


if __name__ == "__main__":
    main(*sys.argv[1:])
