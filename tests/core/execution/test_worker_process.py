import subprocess
import sys
import threading
import time
from pathlib import Path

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

from foldwise_core.execution.engine import Engine
from foldwise_core.recipe import ModelChoice


@pytest.fixture(scope="module")
def engine():
    with Engine(2) as engine:
        engine.warm()
        yield engine
        pids = [process.pid for process in engine.executor.processes if process.pid]
    assert all(map(is_gone, pids))


def during_the_long_fit(engine, act, seed):
    """Once the quick models are done, calls `act` with the SVM's worker and with Stop."""
    acted, stop = [], threading.Event()
    before = {process: process._holds for process in engine.executor.processes}

    def report(progress):
        snapshot = progress.snapshot()
        if snapshot["bayes"].test and snapshot["baseline"].test and not acted:
            time.sleep(0.5)
            (busy,) = [p for p in engine.executor.processes if p._turn.locked()]
            wait_until(lambda: busy._holds not in (None, "", before[busy]))  # it has the job
            acted.append(busy.pid)
            act(psutil.Process(busy.pid), stop)

    return engine.run(endless_study(seed), stop, report), acted[0]


def test_threads_and_processes_give_the_same_numbers(engine):
    models = ["logistic", "knn", "boosting", ModelChoice("forest", "forest", {"trees": 8})]
    study = study_of(awkward_frame(), models=models, learning_curve=True)
    alone = Engine(1).run(study)
    assert_same_results(alone, Engine(3).run(study))
    assert_same_results(alone, engine.run(study))


def test_a_killed_worker_marks_its_model_and_the_next_run_works(engine):
    results, _ = during_the_long_fit(engine, lambda worker, stop: worker.kill(), seed=0)
    assert results.state == "complete"
    assert "process ended" in results["svm"].error
    assert results["bayes"].test is not None
    assert len(engine.run(study_of(plain_frame(), models=["bayes"]))["bayes"].test) == 200


def test_stop_kills_a_long_fit_and_keeps_what_finished(engine):
    results, pid = during_the_long_fit(engine, lambda worker, stop: stop.set(), seed=1)
    assert results.state == "stopped"
    assert results["bayes"].test is not None
    assert (results["svm"].test, results["svm"].error) == (None, "")
    wait_until(lambda: is_gone(pid))


PARENT = """
import sys
sys.path.insert(0, {tests!r})
from foldwise_core.execution.engine import Engine
from engine_studies import endless_study
Engine(1).run(endless_study(0), report=lambda progress: print(progress.text, flush=True))
"""


def test_no_process_outlives_a_killed_parent(tmp_path):
    script = tmp_path / "parent.py"
    script.write_text(PARENT.format(tests=str(Path(__file__).parents[2])))
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        try:
            assert parent.stdout.readline() and parent.stdout.readline()
            time.sleep(0.5)
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert children
    wait_until(lambda: all(is_gone(child.pid) for child in children))
