"""Against a real scheduler and two workers on loopback. The tests use them up in order."""

import json
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from engine_studies import (
    assert_same_results,
    awkward_frame,
    endless_study,
    is_gone,
    plain_frame,
    study_of,
    wait_until,
)

import foldwise
from foldwise_core.api import batch
from foldwise_core.api.listing import with_results
from foldwise_core.api.recheck import recheck_analysis, results_with_recheck
from foldwise_core.data.load import table_from_frame
from foldwise_core.errors import UserError
from foldwise_core.execution import dask_executor, dask_worker
from foldwise_core.execution.engine import Engine

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("dask")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    note, started = folder / "scheduler.json", []

    def start(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", note]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        scheduler = start("scheduler", "--port", "0")
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        address = json.loads(note.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_results_equal_the_local_ones_and_the_data_is_sent_once(dask, monkeypatch):
    calls, submit = [], distributed.Client.submit

    def counted(client, call, *given, **options):
        calls.append(call)
        return submit(client, call, *given, **options)

    monkeypatch.setattr(distributed.Client, "submit", counted)
    study = study_of(awkward_frame(), models=["logistic", "knn", "boosting"], learning_curve=True)
    with Engine(cluster=dask.address) as engine:
        engine.run(study_of(awkward_frame(), models=["logistic"]))
        assert_same_results(Engine(1).run(study), engine.run(study))
    assert calls.count(dask_worker.WorkerState) == 1


def test_the_members_of_one_ensemble_spread_over_the_workers(dask, monkeypatch):
    workers, submit = [], distributed.Client.submit

    def noted(client, call, *given, **options):
        workers.extend(options["workers"] if "ensemble" in options["key"] else ())
        return submit(client, call, *given, **options)

    monkeypatch.setattr(distributed.Client, "submit", noted)
    study = study_of(plain_frame(60), models=["ensemble"], split="holdout")
    with Engine(cluster=dask.address) as engine:
        assert_same_results(Engine(1).run(study), engine.run(study))
    assert (len(workers), len(set(workers))) == (6, 2)


def watched(rows=160, seed=0):
    random, frame = np.random.default_rng(seed + 10), plain_frame(rows, seed)
    return frame[["signal", "noise"]].assign(
        left=np.where(frame["signal"] + random.normal(size=rows) > 0, "yes", "no"),
        claim=np.exp(frame["signal"] + random.normal(size=rows)),
        years=random.exponential(4, rows),
        w=random.uniform(1, 3, rows),
        shop=np.arange(rows) % 2,
        day=pd.date_range("2024-01-01", periods=rows // 2).repeat(2),
        customer=[f"C{number % 40}" for number in range(rows)],
    )


INPUTS = ["signal", "noise"]
JOBS = {
    "forecast": (["shop", "day"], {"target": "claim", "horizon": 3, "series": "shop"}),
    "weighted time to an event": (
        [*INPUTS, "years", "w"],
        {"target": "left", "follow_up": "years", "horizon": 2, "weight": "w", "folds": 2},
    ),
    "subjects over time, with odds ratios": (
        [*INPUTS, "day", "customer"],
        {"target": "left", "time": "day", "group": "customer", "adds": "noise", "folds": 3},
    ),
    "a skewed amount and its list": (
        INPUTS,
        {"target": "claim", "new_rows": watched(20, 1)[INPUTS], "folds": 2},
    ),
    "groups": (INPUTS, {"target": "left", "task": "clustering", "models": "kmeans"}),
}


@pytest.mark.parametrize("job", JOBS)
def test_each_job_that_fits_gives_the_local_tables(dask, job):
    columns, options = JOBS[job]
    frame = watched()[[*columns, options["target"]]]
    here, there = (
        foldwise.evaluate(frame, no_learning_curve=True, **options, **where)
        for where in ({}, {"cluster": dask.address})
    )
    assert here.scores["value"].notna().any() and "model_failed" not in set(there.findings["code"])
    assert here.verdict == there.verdict and here.tables.keys() == there.tables.keys()
    for stem, table in here.tables.items():
        pd.testing.assert_frame_equal(table, there.tables[stem], obj=stem)


def test_a_recheck_gives_the_local_promise(dask):
    first, later = (watched(seed=seed)[[*INPUTS, "left"]] for seed in (0, 1))
    opened = batch.evaluate(first, {"target": "left", "models": "logistic", "folds": 2})
    with Engine(cluster=dask.address) as engine:
        results = results_with_recheck(opened, engine, table_from_frame(later, "later"))
        assert engine.fits
    here, there = (
        recheck_analysis(each.analysis).review.claims
        for each in (batch.recheck(opened, later, {}), with_results(opened, results))
    )
    assert here[0].came.value > 0.7 and repr(here) == repr(there)


def test_workers_with_other_versions_are_refused(dask, monkeypatch):
    theirs = {**dask_worker.versions(), "scikit-learn": "0.1"}
    monkeypatch.setattr(distributed.Client, "run", lambda *given, **options: {"tcp://w": theirs})
    with (
        Engine(cluster=dask.address) as engine,
        pytest.raises(UserError, match=r"scikit-learn 0\.1"),
    ):
        engine.run(study_of(plain_frame()))
    with pytest.raises(UserError, match="cannot load Foldwise"):
        dask_executor.check_versions("tcp://w", ModuleNotFoundError("foldwise_core"))


def test_a_scheduler_of_another_version_is_not_called_unreachable(dask, monkeypatch):
    theirs = distributed.__version__
    monkeypatch.setattr(distributed, "__version__", "2099.1.0")
    with pytest.raises(UserError, match=f"has Dask {theirs}, and this computer has 2099.1.0"):
        Engine(cluster=dask.address).run(study_of(plain_frame()))


def test_stop_ends_a_long_fit_on_the_cluster(dask):
    stop, fitting = threading.Event(), []

    def fits():
        children = [c for worker in dask.workers for c in psutil.Process(worker.pid).children()]
        return [child.pid for child in children if "spawn_main" in " ".join(child.cmdline())]

    def report(progress):
        if progress.snapshot()["bayes"].test:
            fitting.extend(wait_until(fits))
            stop.set()

    with Engine(cluster=dask.address) as engine:
        results = engine.run(endless_study(0), stop, report)
        wait_until(lambda: all(map(is_gone, fitting)))
    assert (results.state, results["svm"].test) == ("stopped", None)
    assert results["bayes"].test is not None


def test_a_lost_worker_costs_only_time(dask):
    study = study_of(plain_frame(), models=["tree", "bayes"], folds=10)
    with Engine(cluster=dask.address) as engine:
        results = engine.run(study, report=lambda progress: dask.workers[0].kill())
    assert results.state == "complete"
    assert_same_results(Engine(1).run(study), results)


def test_a_lost_scheduler_keeps_what_finished(dask):
    study = study_of(plain_frame(), folds=50)
    with Engine(cluster=dask.address) as engine:
        results = engine.run(study, report=lambda progress: dask.scheduler.kill())
    assert results.state == "stopped"
    assert 0 < len(results["baseline"].test) < 200
    assert results.findings[0].code == "cluster_lost"
    assert "was lost" in results.findings[0].message


def test_an_unreachable_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr(dask_executor, "TIMEOUT", 0.3)
    with socket.socket() as held:  # a port of our own, on which nothing listens
        held.bind(("127.0.0.1", 0))
        engine = Engine(cluster=f"tcp://127.0.0.1:{held.getsockname()[1]}")
        with pytest.raises(UserError, match="No Dask scheduler could be reached"):
            engine.run(study_of(plain_frame()))
