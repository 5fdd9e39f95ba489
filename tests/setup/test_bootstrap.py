import re
import subprocess
import sys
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
    monkeypatch.setattr(bootstrap, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(bootstrap, "venv_python", lambda: sys.version_info[:2])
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


def test_without_sudo_it_says_what_to_ask_for(commands, monkeypatch, capsys):
    monkeypatch.setattr(bootstrap.shutil, "which", lambda name: name != "sudo")
    bootstrap.install_packages(["libxcb-cursor0"])
    assert "administrator for:\n  apt-get install libxcb-cursor0" in capsys.readouterr().err
    assert not any("apt-get" in command for command in commands)


@pytest.mark.parametrize(("found", "anew"), [((3, 9), 1), ((), 1), (sys.version_info[:2], 0)])
def test_a_venv_of_another_python_is_made_anew(commands, monkeypatch, found, anew):
    monkeypatch.setattr(bootstrap, "venv_python", lambda: found)
    bootstrap.set_up([])
    assert sum("-m venv --clear" in command for command in commands) == anew


def test_a_venv_whose_python_was_removed_is_made_anew(commands, monkeypatch):
    bootstrap.set_up([])
    monkeypatch.setattr(bootstrap, "venv_python", lambda: ())
    bootstrap.set_up([])
    assert sum("-m venv --clear" in command for command in commands) == 1


@pytest.mark.parametrize("version", [(3, 10, 4), (3, 15, 0)])
def test_an_unsupported_python_is_refused_before_anything_runs(commands, monkeypatch, version):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11 to 3\.14"):
        patch.setattr(sys, "version_info", version)
        bootstrap.set_up([])
    assert not commands


def test_a_failed_install_names_the_systems_that_work_and_this_one(commands, monkeypatch):
    monkeypatch.setattr(bootstrap, "install_packages", lambda _: None)
    monkeypatch.setattr(
        bootstrap.subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 1)
    )
    with pytest.raises(SystemExit, match=r"(?s)glibc 2\.34.*This is Python 3"):
        bootstrap.set_up([])


def test_every_requirement_has_a_tested_version_within_its_bounds():
    lines = bootstrap.CONSTRAINTS.read_text().split()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    tested = {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines}
    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert tested[canonicalize_name(wanted.name)] in wanted.specifier
