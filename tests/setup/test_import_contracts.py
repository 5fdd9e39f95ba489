"""Each import contract is broken by a violation that is planted for it."""

import os
import shutil
import subprocess
import sysconfig
import tomllib

import pytest
from bootstrap import ROOT

# contract: the modules to write, and what each imports
PLANTED = {
    "The engine never imports Qt or a front end": {"foldwise_core.export.qt": "PySide6.QtCore"},
    "The front ends compute no statistics": {"foldwise_gui.panels.stats": "sklearn.metrics"},
    "The engine's layers": {"foldwise_core.scoring.sideways": "foldwise_core.models.spec"},
    "The front ends' layers": {"foldwise_gui.cli.sideways": "foldwise_gui.shell.menus"},
    "The front ends act only through the API": {
        "foldwise_gui.panels.direct": "foldwise_core.study.build"
    },
    "No circles": {
        "foldwise_core.scoring.hen": "foldwise_core.scoring.egg",
        "foldwise_core.scoring.egg": "foldwise_core.scoring.hen",
    },
}


def test_every_contract_has_a_violation():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert {each["name"] for each in settings["tool"]["importlinter"]["contracts"]} == set(PLANTED)


@pytest.mark.parametrize("contract", PLANTED)
def test_a_planted_import_breaks_its_contract_and_no_other(contract, tmp_path):
    linter = shutil.which("lint-imports", path=sysconfig.get_path("scripts"))
    if linter is None:
        pytest.skip("import-linter is not installed")
    for package in ("core/foldwise", "core/foldwise_core", "gui/foldwise_gui"):
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, tmp_path / package.partition("/")[2], ignore=unwanted)
    for module, imported in PLANTED[contract].items():
        hidden = f"def later():\n    import {imported}\n"
        (tmp_path / f"{module.replace('.', '/')}.py").write_text(hidden)
    done = subprocess.run(
        [linter, "--no-cache", "--config", ROOT / "pyproject.toml"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1
    assert f"{contract} BROKEN" in done.stdout and done.stdout.count("BROKEN") == 1
