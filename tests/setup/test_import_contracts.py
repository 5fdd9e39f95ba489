import os
import shutil
import subprocess
import sysconfig

import pytest
from bootstrap import ROOT

PLANTED = {
    "The engine never imports Qt or a front end": ("foldwise_core/export", "PySide6.QtCore"),
    "The front ends compute no statistics": ("foldwise_gui/panels", "sklearn.metrics"),
    "Data flows one way": ("foldwise_core/data", "foldwise_core.analysis.analysis"),
}


@pytest.mark.parametrize("contract", PLANTED)
def test_a_planted_import_breaks_its_contract_and_no_other(contract, tmp_path):
    linter = shutil.which("lint-imports", path=sysconfig.get_path("scripts"))
    if linter is None:
        pytest.skip("import-linter is not installed")
    for package in ("core/foldwise_core", "gui/foldwise_gui"):
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, tmp_path / package.partition("/")[2], ignore=unwanted)
    folder, module = PLANTED[contract]
    (tmp_path / folder / "planted.py").write_text(f"import {module}\n")
    done = subprocess.run(
        [linter, "--no-cache", "--config", ROOT / "pyproject.toml"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1
    assert f"{contract} BROKEN" in done.stdout and done.stdout.count("BROKEN") == 1
