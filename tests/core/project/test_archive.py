import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from foldwise_core.errors import UserError
from foldwise_core.project.archive import ProjectChanged, open_project, save_project
from foldwise_core.project.store import ProjectStore


@pytest.fixture
def path(tmp_path):
    (tmp_path / "shared").mkdir()
    source = Path(__file__).with_name("version-1") / "history.foldwise"
    return Path(shutil.copyfile(source, tmp_path / "shared" / "work.foldwise"))


def opened(path, folder, seed=None):
    """The project and its store, as one window holds them, with an edit if a seed is given."""
    store = ProjectStore(path.parents[1] / folder)
    project = open_project(path, store)
    if seed is not None:
        setup = replace(project.setup, recipe=replace(project.setup.recipe, seed=seed))
        project = replace(project, setup=setup)
    return project, store


def seed_in(path):
    return opened(path, "reader")[0].setup.recipe.seed


def test_saving_over_anothers_changes_needs_consent(path):
    first, second = opened(path, "first", seed=1), opened(path, "second", seed=2)
    save_project(*first, path)
    save_project(*first, path)
    with pytest.raises(ProjectChanged, match=r"work\.foldwise has been changed"):
        save_project(*second, path)
    assert seed_in(path) == 1
    save_project(*second, path, overwrite=True)
    assert seed_in(path) == 2


def test_a_file_that_was_only_touched_or_was_removed_is_no_conflict(path):
    mine = opened(path, "mine", seed=1)
    os.utime(path, (0, 0))
    save_project(*mine, path)
    path.unlink()
    save_project(*mine, path)
    assert seed_in(path) == 1


def test_of_saves_at_one_moment_one_is_kept_whole_and_the_others_are_told(path):
    windows = {seed: opened(path, f"window {seed}", seed) for seed in range(1, 5)}
    with ThreadPoolExecutor(4) as pool:
        saves = {seed: pool.submit(save_project, *each, path) for seed, each in windows.items()}
    assert sum(isinstance(save.exception(), ProjectChanged) for save in saves.values()) == 3
    assert saves[seed_in(path)].exception() is None
    assert os.listdir(path.parent) == [path.name]


def test_a_read_only_project_is_not_replaced(path):
    before = path.read_bytes()
    path.chmod(0o444)
    with pytest.raises(UserError, match=r"work\.foldwise\. It is read-only"):
        save_project(*opened(path, "mine", seed=1), path)
    assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and modes")
def test_a_save_keeps_a_link_and_the_files_permissions(path):
    link = path.with_name("link.foldwise")
    link.symlink_to(path)
    path.chmod(0o600)
    save_project(*opened(link, "mine", seed=1), link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777, seed_in(path)) == (True, 0o600, 1)


def test_a_store_that_cannot_be_written_is_not_blamed_on_the_project(path, tmp_path):
    (tmp_path / "blocked").write_text("a file, where the folder should be")
    with pytest.raises(UserError, match=r"cannot write in .*blocked"):
        opened(path, "blocked/work")


def test_runs_that_the_store_cannot_write_are_kept_and_saved(path, tmp_path):
    project, source = opened(path, "source")
    (tmp_path / "blocked").write_text("")
    store = ProjectStore(tmp_path / "blocked" / "work")
    runs = tuple(replace(run, key=store.put_results(source.results(run))) for run in project.runs)
    save_project(replace(project, runs=runs), store, path)
    again, reader = opened(path, "reader")
    for before, after in zip(project.runs, again.runs, strict=True):
        scores = source.results(before)["tree"].test.scores
        assert (reader.results(after)["tree"].test.scores == scores).all()
