"""Try the frozen app with an empty environment and no Python on the PATH.

A module that the freezing missed fails only when it is used, so this uses every model and reader.
"""

from __future__ import annotations

import argparse
import codecs
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import screen
import wine
from desktop import Desktop, do_main_job, reopen_and_stop
from places import APP, DIST

from foldwise_core.api.text_models import DEFAULT_MODEL
from foldwise_core.data.readers.formats import FORMATS
from foldwise_core.models.catalogue import default_models, model_keys
from foldwise_core.recipe import BASELINE
from foldwise_core.tasks import Task

ROWS = 90
FOLDER = "Études de marché"  # paths with spaces and accents are tried throughout
TARGETS = {
    Task.CLASSIFICATION: ["left"],
    Task.MULTILABEL: ["left", "complained"],
    Task.REGRESSION: ["spent"],
    Task.CLUSTERING: ["left"],
}
LEAN = ["--folds", "2", "--no-learning-curve", "--no-charts"]
SIGNATURES = {
    ".csv": codecs.BOM_UTF8,
    ".docx": b"pk",
    ".html": b"<html",
    ".json": b"{",
    ".pdf": b"%pdf",
    ".png": b"\x89png",
    ".xlsx": b"pk",
}
PROGRAM = {"darwin": DIST / "Foldwise.app/Contents/MacOS/foldwise", "win32": APP / "foldwise.exe"}


@dataclass(frozen=True)
class App:
    program: Path
    folder: Path
    prefix: wine.Prefix | None = None  # for a Windows app on Linux

    @classmethod
    def with_data(cls, program: Path, parent: Path, prefix: wine.Prefix | None = None) -> App:
        app = cls(program, parent / FOLDER, prefix)
        app.folder.mkdir()
        customers().to_csv(app.data, index=False)
        return app

    @property
    def data(self) -> Path:
        return self.folder / "customers.csv"

    @property
    def environment(self) -> dict[str, str]:
        if self.prefix:
            return self.prefix.environment
        home = dict.fromkeys(("HOME", "USERPROFILE", "TEMP"), str(self.folder))
        windows = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
        return {"PATH": str(self.folder / "nothing"), **home, **windows}

    def spell(self, word: str | Path) -> str:
        return wine.windows_path(word) if self.prefix and isinstance(word, Path) else str(word)

    def run(self, *words: str | Path, **variables: str) -> None:
        start = ["wine", self.program] if self.prefix else [self.program]
        done = subprocess.run(
            [*start, *map(self.spell, words)],
            env=self.environment | variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=900,
        )
        errors = done.stderr.decode(errors="replace")
        assert done.returncode == 0 and "Traceback" not in errors, errors

    @contextmanager
    def desktop(self) -> Iterator[Desktop]:
        if self.prefix:
            window = self.program.with_name("foldwise-window.exe")
            yield Desktop(
                screen=screen.Screen(self.prefix.display),
                home=self.prefix.user,
                # Python for Windows cannot start with a Linux file as its output.
                command=["sh", "-c", 'exec wine "$@" >/dev/null 2>&1', "sh", window],
                environment=self.environment,
                spell=wine.windows_path,
                helpers=wine.helpers,
            )
        else:
            with screen.virtual_screen() as shown:
                environment = self.environment | {"LANG": "C.UTF-8"}
                yield Desktop(shown, self.folder, [self.program], environment)

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / name, encoding="utf-8-sig")


def customers() -> pd.DataFrame:
    random = np.random.default_rng(0)
    calls = random.normal(3, 1.5, ROWS).round(2)
    words = ["price", "router", "slow", "friendly", "bill", "moved", "late", "signal", "refund"]
    return pd.DataFrame(
        {
            "calls": calls,
            "months": random.integers(1, 60, ROWS),
            "plan": random.choice(["basic", "plus", "família"], ROWS),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(ROWS), "D"),
            "note": [" ".join(random.choice(words, 8)) for _ in range(ROWS)],
            "spent": (20 * calls + random.normal(0, 25, ROWS)).round(2),
            "complained": (calls + random.normal(0, 2, ROWS) > 3).astype(int),
            "left": (calls + random.normal(0, 1.5, ROWS) > 3).astype(int),
        }
    )


def _write_arff(frame: pd.DataFrame, path: Path) -> None:
    head = ["@relation customers", *(f"@attribute {name} numeric" for name in frame), "@data", ""]
    path.write_text("\n".join(head) + frame.to_csv(index=False, header=False, lineterminator="\n"))


def _write_text(frame: pd.DataFrame, path: Path) -> None:
    text = frame.assign(city="Besançon").to_csv(index=False, sep=";", decimal=",")
    path.write_bytes(gzip.compress(text.encode("cp1252")))


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    ".csv": _write_text,
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
    ".parquet": lambda frame, path: frame.to_parquet(path),
    ".sav": lambda frame, path: pyreadstat.write_sav(frame, str(path)),
    ".dta": lambda frame, path: frame.to_stata(path, write_index=False),
    ".arff": _write_arff,
    ".html": lambda frame, path: frame.to_html(path, index=False),
    ".json": lambda frame, path: frame.to_json(path, orient="records"),
}


def try_reader(app: App, suffix: str) -> None:
    frame, name = customers()[["left", "complained", "calls"]], suffix[1:]
    file = app.folder / f"scored{suffix}"
    WRITERS[suffix](frame, file)
    app.run(
        "score", file, "--actual", "left", "--predicted", "complained", "--no-charts", "--out", name
    )
    accuracy = app.table(f"{name}/scores.csv").set_index(["model", "metric"]).value.sort_index()
    assert np.allclose(accuracy["complained", "accuracy"], (frame.left == frame.complained).mean())


def try_models(app: App, task: Task) -> None:
    asked = [f"--target={name}" for name in TARGETS[task]]
    asked += ["--task", task, "--models", ",".join(model_keys(task))]
    app.run("evaluate", app.data, *asked, *LEAN, "--out", task)
    scored = set(app.table(f"{task}/scores.csv").dropna(subset="value").model)
    assert scored >= set(model_keys(task)), app.table(f"{task}/findings.csv").message.tolist()


def try_report_and_project(app: App) -> None:
    asked = ["--target", "left", "--models", "logistic", "--tune", "--select", "3", "--folds", "2"]
    app.run("evaluate", app.data, *asked, "--save", "work.foldwise", "--out", "report")
    summary = json.loads((app.folder / "report" / "summary.json").read_text(encoding="utf-8"))
    assert {Path(name).suffix for name in summary["files"]} >= set(SIGNATURES)
    for file in (app.folder / "report" / name for name in summary["files"]):
        assert SIGNATURES[file.suffix] in file.read_bytes()[:200].lower(), file.name
    assert summary["versions"]["pandas"] == pd.__version__
    app.run("predict", "work.foldwise", app.data, "--out", "predicted.csv")
    assert app.table("predicted.csv").predicted.count() == ROWS
    app.run("export", "work.foldwise", "--out", "again")
    assert set(os.listdir(app.folder / "again")) == set(summary["files"])
    assert app.table("again/scores.csv").equals(app.table("report/scores.csv"))


def try_text_model(app: App) -> None:
    """The app downloads the model, so this one trial keeps the settings of the network."""
    network = {k: v for k, v in os.environ.items() if re.match(r"(?i)HF_|SSL_|https?_proxy", k)}
    for name, value in network.items():
        if name.startswith("SSL_CERT"):
            network[name] = app.spell(Path(value))
        elif name.endswith("_TIMEOUT"):  # a socket of Windows refuses one of over 24 days
            network[name] = str(min(int(value), 86_400))
    asked = ["--target", "left", "--kind", "note=text", "--text-model", DEFAULT_MODEL]
    app.run("evaluate", app.data, *asked, "--models", "logistic", *LEAN, "--out", "text", **network)
    assert "logistic" in set(app.table("text/scores.csv").dropna(subset="value").model)
    assert DEFAULT_MODEL in (app.folder / "text/summary.json").read_text(encoding="utf-8")


def try_raters(app: App) -> None:
    app.run("agree", app.data, "--rater", "left", "--rater", "complained", "--out", "raters")
    frame, table = customers(), app.table("raters/agreement.csv")
    observed = table.value[table.metric == "observed"]
    assert len(observed) and np.allclose(observed, (frame.left == frame.complained).mean())


def orders() -> pd.DataFrame:
    months = np.arange(60)
    expected = 200 + months + 30 * np.sin(months * np.pi / 6)
    dates = pd.date_range("2020", periods=60, freq="MS")
    return pd.DataFrame({"month": dates, "orders": expected + customers().calls[:60]}).assign(
        forecast=expected + 3
    )


def try_forecast(app: App, out: str = "forecast", *more: str) -> None:
    orders().drop(columns="forecast").to_csv(app.folder / f"{out}.csv", index=False)
    asked = ["--target", "orders", "--horizon", "3", "--no-charts", *more]
    app.run("evaluate", f"{out}.csv", *asked, "--out", out)
    assert app.table(f"{out}/forecast.csv").predicted.between(230, 320).sum() == 3
    assert "model_failed" not in set(app.table(f"{out}/findings.csv").code)


def try_judging(app: App) -> None:
    """A forecast from elsewhere, a cut-off with grades, and a rate from a few checked rows."""
    orders().to_csv(app.folder / "bought.csv", index=False)
    asked = ["--actual", "orders", "--predicted", "forecast", "--no-charts"]
    app.run("score", "bought.csv", *asked, "--out", "bought")
    assert "same_season" in set(app.table("bought/scores.csv").dropna(subset="value").model)
    frame = customers().assign(risk=lambda frame: 1 / (1 + np.exp(3 - frame.calls)))
    frame.to_csv(app.folder / "risks.csv", index=False)
    asked = ["--actual", "left", "--score", "risk", "--cut-off", "youden", "--grade", "plan"]
    app.run("score", "risks.csv", *asked, "--no-charts", "--out", "risks")
    assert len(app.table("risks/cutoffs.csv")) and len(app.table("risks/grades.csv")) >= 3
    checked = frame[["complained"]].assign(left=frame.left[:40].astype("Int64"))
    checked.to_csv(app.folder / "checked.csv", index=False)
    asked = ["--actual", "left", "--predicted", "complained", "--no-charts"]
    app.run("score", "checked.csv", *asked, "--out", "checked")
    assert len(app.table("checked/rate.csv"))


def try_follow_up_and_recheck(app: App) -> None:
    asked = ["--target", "left", "--follow-up", "months", "--horizon", "30", "--weight", "hours"]
    frame = customers().assign(hours=np.arange(ROWS) % 3 + 1.5)
    frame.to_csv(app.folder / "watched.csv", index=False)
    frame.assign(calls=frame.calls + 0.1).to_csv(app.folder / "later.csv", index=False)
    saving = ["--save", "watched.foldwise", "--out", "watched"]
    app.run("evaluate", "watched.csv", *asked, "--models", "cox,boosting", *LEAN, *saving)
    assert set(app.table("watched/scores.csv").dropna(subset="value").model) >= {"cox", "boosting"}
    app.run("recheck", "watched.foldwise", "later.csv", "--no-charts", "--out", "later")
    assert app.table("later/promise.csv").came.count()


def try_odds_and_systems(app: App) -> None:
    asked = ["--target", "left", "--ignore", "note", "--models", "logistic", "--explain"]
    app.run("evaluate", app.data, *asked, *LEAN, "--out", "odds")
    assert "(intercept)" in set(app.table("odds/odds_ratios.csv").term)
    passes = customers()[["left", "complained"]].reset_index().melt("index", var_name="system")
    passes.to_csv(app.folder / "passes.csv", index=False)
    asked = ["--item", "index", "--model", "system", "--result", "value", "--no-charts"]
    app.run("compare", "passes.csv", *asked, "--out", "systems")
    assert len(app.table("systems/comparisons.csv")) == 1


def try_cluster(app: App) -> None:
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        asked = ["--target", "left", "--models", "tree", "--cluster", cluster.scheduler_address]
        app.run("evaluate", app.data, *asked, *LEAN, "--out", "cluster")
        assert (fits := cluster.workers[0].state.executed_count) > 0
        try_forecast(app, "forecast on a cluster", "--cluster", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > fits
    assert set(app.table("cluster/predictions.csv").model) == {BASELINE, "tree"}


def try_window_by_keys(app: App) -> None:
    """The window does all its fits in worker processes."""
    project, slow = app.folder / "kept.foldwise", app.folder / "slow.csv"
    noise = np.random.default_rng(0).normal(size=(30_000, 30)).round(2)
    kinds = [f"kind {number % 40}" for number in range(len(noise))]
    pd.DataFrame(noise).add_prefix("x").assign(target=kinds).to_csv(slow, index=False)
    with app.desktop() as desktop:
        first = do_main_job(desktop, app.data, project)
        second = reopen_and_stop(desktop, project, slow)
    scores = pd.read_csv(first / "tables/scores.csv").dropna(subset="value")
    assert set(scores.model) >= {choice.key for choice in default_models(Task.CLASSIFICATION)}
    assert (second / "tables/scores.csv").read_bytes() == (first / "tables/scores.csv").read_bytes()


def try_window_opens(app: App) -> None:
    """Where no keys can be pressed: it reads a file, and its workers start and end with it."""
    home = app.folder / "user"
    program = next(app.program.parent.glob("foldwise-window*"), app.program)
    environment = {**app.environment, "FOLDWISE_HOME": str(home)}
    with screen.running([program, app.data], environment) as window:
        screen.wait_for("the file to open", lambda: list(home.glob("work/*/project.json")))
        children = screen.wait_for("a worker", window.children)
        assert screen.survivors([window, *children]) == [window, *children]
    assert not screen.survivors(children)
    assert "Traceback" not in (home / "foldwise.log").read_text(encoding="utf-8")


def try_documents(app: App) -> None:
    from foldwise_gui.dialogs.help import PAGES

    inside = app.program.parent / ("../Resources" if sys.platform == "darwin" else "_internal")
    for page in PAGES:
        assert (inside / "foldwise_resources" / "docs" / page).is_file(), page
    notices = (inside / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    assert f"pandas {pd.__version__}" in notices and "LESSER GENERAL PUBLIC LICENSE" in notices


def trials(app: App) -> dict[str, Callable[[App], None]]:
    """The longest come first, so that the cores finish together."""
    return {
        "window": try_window_by_keys if sys.platform == "linux" else try_window_opens,
        "report and project": try_report_and_project,
        # Dask for Windows waits to see a coarse clock tick, and Wine's clock is too fine.
        **({} if app.prefix else {"cluster": try_cluster}),
        **{f"models: {task}": partial(try_models, task=task) for task in Task},
        **{f"reader: {f.title}": partial(try_reader, suffix=f.extensions[0]) for f in FORMATS},
        "text model": try_text_model,
        "raters": try_raters,
        "forecast": try_forecast,
        "judging": try_judging,
        "follow-up and recheck": try_follow_up_and_recheck,
        "odds ratios and systems": try_odds_and_systems,
        "help and notices": try_documents,
    }


def passes(app: App, name: str, trial: Callable[[App], None]) -> bool:
    start = time.monotonic()
    try:
        trial(app)
    except Exception:
        print(f"FAILED {name}\n{traceback.format_exc()}", flush=True)
        return False
    print(f"ok     {name} ({time.monotonic() - start:.0f} s)", flush=True)
    return True


def passes_all(app: App, only: str = "") -> bool:
    chosen = [(name, trial) for name, trial in trials(app).items() if name.startswith(only)]
    with ThreadPoolExecutor(2) as pool:
        return all(list(pool.map(lambda trial: passes(app, *trial), chosen)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = PROGRAM.get(sys.platform, APP / "foldwise")
    parser.add_argument("program", nargs="?", type=Path, default=default)
    parser.add_argument("--only", default="", help="only the trials whose names start with this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        app = App.with_data(options.program.resolve(), Path(folder))
        return 0 if passes_all(app, options.only) else 1


if __name__ == "__main__":
    sys.exit(main())
