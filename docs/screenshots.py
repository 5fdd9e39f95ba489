"""Take the pictures in docs/images from the real window, on made-up and bundled data."""

from __future__ import annotations

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from foldwise_core.external.guess import guess_recipe
from foldwise_gui.shell.app import start_qt
from foldwise_gui.shell.window import Window

IMAGES = Path(__file__).with_name("images")


def customers(rows: int = 3000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    months, calls = random.integers(1, 72, rows), random.poisson(1.6, rows)
    contract = random.choice(["Monthly", "One year", "Two years"], rows, p=[0.5, 0.3, 0.2])
    fee = random.gamma(9, 7, rows).round(2)
    risk = 1.3 * (contract == "Monthly") - months / 25 + 0.5 * calls + 1.4 * (fee > 75) - 1.9
    return pd.DataFrame(
        {
            "Customer ID": [f"C{n:05d}" for n in random.permutation(rows)],
            "Months": months,
            "Contract": contract,
            "Monthly fee": fee,
            "Support calls": calls,
            "Region": random.choice(["North", "South", "East", "West"], rows),
            "Churn": np.where(risk + random.logistic(size=rows) > 0, "Yes", "No"),
        }
    )


def main(folder: Path) -> None:
    os.environ["FOLDWISE_HOME"] = str(folder)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, window = start_qt(), Window()
    window.showNormal()
    window.resize(1366, 768)

    def settle() -> None:
        calm = 0
        while calm < 20:
            app.processEvents()
            time.sleep(0.01)
            space = window.workspace
            idle = (
                space
                and space.results_model.settled
                and not any(x.busy for x in space.session.queues)
            )
            calm = calm + 1 if idle else 0

    settle()
    assert window.workspace is not None
    space = window.workspace

    def picture(name: str) -> None:
        settle()
        window.grab().save(str(IMAGES / f"{name}.png"))

    def begin(frame: pd.DataFrame, name: str) -> None:
        space.session.begin(None)
        settle()
        frame.to_csv(folder / name, index=False)
        window.open_path(folder / name)
        settle()

    def run(name: str) -> None:
        window.commands["run"].trigger()
        picture(name)

    data = customers()
    begin(data, "made-up customers.csv")
    picture("setup")
    run("results")
    space.stack.bring_up("threshold")
    space.session.set_scoring(
        rule="profit", action_cost=20.0, success_value=300.0, success_rate=0.3, budget=500
    )
    picture("threshold")

    data.insert(6, "Exit survey", data["Churn"].map({"Yes": "Sent", "No": "Not sent"}))
    begin(data, "made-up customers.csv")
    run("leak")

    noise = np.random.default_rng(1).normal(size=(2, len(data)))
    signal = 2.0 * (data["Churn"] == "Yes").to_numpy() - 1.6
    scores = 1 / (1 + np.exp(-(signal + noise * [[1.3], [1.9]])))
    given = data[["Customer ID", "Region"]].assign(
        actual=data["Churn"], vendor_a_score=scores[0].round(3), vendor_b_score=scores[1].round(3)
    )
    begin(given, "made-up predictions.csv")
    space.notice.hide()
    space.session.use_recipe(guess_recipe(space.session.table))
    run("predictions")

    for example, name in (("diabetes", "regression"), ("irises", "clustering")):
        space.session.begin(None)
        space.actions.imports.open_example(example)
        settle()
        run(name)
    window.close_without_asking()
    while window.isVisible():
        app.processEvents()


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
