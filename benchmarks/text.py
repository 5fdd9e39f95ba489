"""Logistic regression on Banking77, by words alone and with a sentence model."""

from __future__ import annotations

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import foldwise
from foldwise_core.api.text_models import DEFAULT_MODEL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds banking77-train.csv and -test.csv")
    parser.add_argument("--text-model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    ways = {"words": "", "meaning": arguments.text_model, "meaning, cached": arguments.text_model}
    for way, model in ways.items():
        started = time.perf_counter()
        scores = foldwise.evaluate(
            arguments.folder / "banking77-train.csv",
            target="category",
            test_file=arguments.folder / "banking77-test.csv",
            models="logistic",
            no_learning_curve=True,
            text_model=model,
        ).scores
        found = scores.query("model == 'logistic' and metric == 'f1' and average == 'macro'")
        print(
            f"{way}: macro F1 {found['value'].iloc[0]:.3f}, {time.perf_counter() - started:.1f} s"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home  # so that no vector is cached at the start
        main()
