import re
import subprocess
import tomllib

import bootstrap
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """What the set-up would run, in a clone with nothing installed."""
    ran = []

    def run(command, **_):
        ran.append(" ".join(command))
        return subprocess.CompletedProcess(command, 0, stdout="installed libglib2.0-0t64\n")

    (tmp_path / "pyproject.toml").write_text("first")
    monkeypatch.setattr(bootstrap, "ROOT", tmp_path)
    monkeypatch.setattr(bootstrap, "STAMP", tmp_path / "stamp")
    monkeypatch.setattr(bootstrap.subprocess, "run", run)
    monkeypatch.setattr(bootstrap.shutil, "which", lambda name, path=None: name)
    monkeypatch.setattr(bootstrap.os, "geteuid", lambda: 1000, raising=False)
    return ran


def test_it_installs_once_and_again_only_for_new_needs(commands, tmp_path):
    for extras in (["cluster"], ["cluster"], ["test"], ["cluster"]):
        bootstrap.set_up(extras)
    (tmp_path / "pyproject.toml").write_text("second")
    bootstrap.set_up(["cluster"])
    installed = [command.split()[-1] for command in commands if "pip install" in command]
    assert installed == [".[cluster]", ".[cluster,test]", ".[cluster,test]"]


@pytest.mark.parametrize(("answer", "installs"), [("y", 1), ("", 0)])
def test_it_asks_before_sudo(commands, monkeypatch, answer, installs):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: answer)
    bootstrap.install_packages(["libglib2.0-0", "libxcb-cursor0"])
    with_sudo = [command for command in commands if command.startswith("sudo")]
    assert len(with_sudo) == 2 * installs
    assert sum(command.endswith("install -y libxcb-cursor0") for command in with_sudo) == installs


def test_every_requirement_has_a_tested_version_within_its_bounds():
    lines = bootstrap.CONSTRAINTS.read_text().split()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    tested = {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines}
    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert tested[canonicalize_name(wanted.name)] in wanted.specifier
