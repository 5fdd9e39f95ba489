"""Foldwise installed away from the checkout, as pip does it for a user."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from bootstrap import PROGRAMS, ROOT
from made_up_files import customers, exported, written

SHIPPED = ("core", "gui", "resources", "docs", "packaging", "pyproject.toml", "README.md")
QUIET = ("--quiet", "--no-deps", "--no-build-isolation", "--no-cache-dir")


def _run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _wheel(folder):
    _run(sys.executable, "-m", "pip", "wheel", *QUIET, ROOT, cwd=folder)
    return next(folder.glob("foldwise-*.whl"))


def _git_url(folder):
    """A repository of the files as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ("git", f"--git-dir={folder / 'repository'}", f"--work-tree={ROOT}")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    _run("git", "init", "--bare", "repository", cwd=folder)
    _run(*git, "add", *SHIPPED, cwd=ROOT)
    _run(*git, *author, "commit", "--no-gpg-sign", "--message=Everything", cwd=ROOT)
    return f"git+{(folder / 'repository').as_uri()}"


@pytest.mark.parametrize("source", [_wheel, _git_url])
def test_an_install_does_the_main_job_and_adds_only_its_own_packages(source, tmp_path):
    home = tmp_path / "environment"
    venv.create(home)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    # The dependencies are borrowed. That folder's own .pth files, and so the checkout, are not.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, foldwise = (home / PROGRAMS.name / name for name in ("python", "foldwise"))
    install = ("-m", "pip", "install", *QUIET, "--ignore-installed", "--no-compile")
    _run(python, *install, source(tmp_path), cwd=tmp_path)

    added = {path.name for path in site.iterdir() if path.suffix not in (".pth", ".dist-info")}
    assert added == {"foldwise", "foldwise_core", "foldwise_gui", "foldwise_resources"}
    ask = "from foldwise_gui.dialogs.help import manual_folder; print(manual_folder())"
    manual = Path(_run(python, "-c", ask, cwd=tmp_path).strip())
    assert manual.is_relative_to(site)
    assert _names(manual) == _names(ROOT / "docs")

    written(customers(), tmp_path / "customers.csv")
    asked = ("--target", "left", "--models", "logistic", "--folds", "3", "--out", "report")
    _run(foldwise, "evaluate", "customers.csv", *asked, cwd=tmp_path)
    assert exported(tmp_path / "report", "predictions.csv").model.value_counts()["logistic"] == 300
    assert (tmp_path / "report" / "report.pdf").read_bytes().startswith(b"%PDF")

    script = "import foldwise; print(foldwise.evaluate('customers.csv', target='left').verdict)"
    assert "ROC AUC" in _run(python, "-c", script, cwd=tmp_path)
    assert (site / "foldwise" / "py.typed").exists()


def _names(folder):
    return {file.relative_to(folder) for kind in ("*.md", "*.png") for file in folder.rglob(kind)}


def test_a_clone_reads_its_own_manual():
    from foldwise_gui.dialogs.help import manual_folder

    assert manual_folder() == ROOT / "docs"
