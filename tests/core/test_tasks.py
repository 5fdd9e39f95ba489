"""Nothing is missing for any task, and no name means two things."""

import ast
import importlib
import pkgutil
from collections import Counter

import pytest
from bootstrap import ROOT

import foldwise_core
from foldwise_core.checks.catalogue import CHECKS
from foldwise_core.jobs.catalogue import FIGURES
from foldwise_core.models.catalogue import CATALOGUE, default_models
from foldwise_core.scoring.metrics.catalogue import metric_keys
from foldwise_core.tasks import ALL_TASKS, SUPERVISED, Task

# The tables that are only ever asked about some tasks. Every other must have all of them.
PARTIAL = {
    "TASK_ADAPTERS": SUPERVISED,
    "ROW_LOSSES": SUPERVISED,
    "_SEARCHES": SUPERVISED,
    "_ANSWERS": SUPERVISED,
}


def per_task_tables():
    for found in pkgutil.walk_packages(foldwise_core.__path__, "foldwise_core."):
        for name, value in vars(importlib.import_module(found.name)).items():
            if isinstance(value, dict) and any(isinstance(key, Task) for key in value):
                yield found.name, name, value


def test_no_per_task_table_has_a_gap():
    tables = list(per_task_tables())
    assert len(tables) > 10
    for module, name, table in tables:
        assert set(table) == set(PARTIAL.get(name, ALL_TASKS)), f"{module}.{name}"


@pytest.mark.parametrize("task", Task)
def test_a_task_has_models_metrics_checks_and_figures(task):
    assert "baseline" in CATALOGUE[task] and default_models(task) and metric_keys(task)
    assert any(task in check.tasks for check in CHECKS)
    assert sum(task in figure.tasks for figure in FIGURES.values()) > 3


def test_no_class_name_is_used_twice():
    files = [*(ROOT / "core").rglob("*.py"), *(ROOT / "gui").rglob("*.py")]
    trees = (ast.parse(file.read_text(encoding="utf-8")) for file in files)
    names = Counter(n.name for t in trees for n in t.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
