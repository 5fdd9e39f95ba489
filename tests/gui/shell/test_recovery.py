import os
import shutil
import subprocess
import sys

import pytest

from foldwise_gui.actions import load_jobs, run_jobs
from foldwise_gui.state.autosave import WorkFolder, find_abandoned

OTHER_WINDOW = """
from foldwise_gui.state.autosave import WorkFolder
folder = WorkFolder.new()
folder.mark("theirs")
print(folder.path, flush=True)
input()
"""


@pytest.fixture
def crashed(start, data_file, tmp_path):
    user = start()
    user.drop(data_file)
    user.click("Random forest")
    folder = shutil.copytree(user.session.store.folder, tmp_path / "home" / "work" / "crashed")
    user.leave()
    return folder


def test_a_double_click_recovers_once(crashed, start, data_file):
    user = start()
    user.click("Recover it", wait=False)
    user.click("Recover it")
    assert (user.dialog(), user.session.store.folder) == (None, crashed)
    assert (crashed / "project.json").exists()
    assert user.session.setup.source == str(data_file)


@pytest.mark.parametrize("choice", ["Discard it", "Recover it"])
def test_work_that_one_window_recovered_is_safe_from_another(crashed, start, choice):
    first, second = start(), start()
    first.click("Recover it")
    second.click(choice)
    assert second.session.project is None
    assert "closed before" not in second.text(second.window.welcome)
    second.leave()
    assert (crashed / "project.json").exists()


def test_other_work_that_follows_at_once_does_not_discard_what_was_recovered(crashed, start):
    user = start()
    example = load_jobs.loading.EXAMPLES[0].key
    user.click("Recover it", wait=False)
    user.workspace.actions.imports.open_example(example)
    assert "busy" in user.dialog().text()
    load_jobs.begin_with(user.session, "", lambda job: load_jobs.loading.load_example(example))
    user.wait()
    assert find_abandoned() == {crashed: "customers"}


def test_work_that_the_user_gives_up_is_discarded(crashed, start):
    user = start()
    user.click("Recover it")
    user.menu("close")
    user.click("Don't save")
    assert not crashed.exists()


def test_an_empty_autosave_is_explained_and_left(crashed, start):
    for name in ("project.json", "unsaved.txt"):
        (crashed / name).write_text("")
    user = start()
    user.click("Recover it")
    assert "autosave is damaged" in user.dialog().text()
    user.click("OK")
    assert (crashed / "tables").exists()
    user.click("Discard it")
    assert not crashed.exists()


def test_a_folder_is_its_process_own_until_that_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OTHER_WINDOW], **pipes) as other:
        path = type(tmp_path)(other.stdout.readline().strip())
        assert (find_abandoned(), WorkFolder.take_over(path)) == ({}, None)
        other.kill()
    assert find_abandoned() == {path: "theirs"}
    if os.name != "nt":
        assert {each.stat().st_mode & 0o777 for each in (path, path.parent)} == {0o700}


def test_save_works_from_memory(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    user.click("Run")
    user.click("Naive Bayes")
    user.click("Run")
    scores = user.session.open_project.analysis.scores
    shutil.rmtree(user.session.store.folder.parent)
    answer_files.append(tmp_path / "kept.foldwise")
    user.menu("save")
    user.menu("close")
    user.drop(tmp_path / "kept.foldwise")
    assert user.session.open_project.analysis.scores.equals(scores)
    first, _ = user.session.project.runs
    run_jobs.bring_back(user.session, first)
    user.wait()
    assert "run 1 are lost" in user.dialog().text()


def test_after_a_run_no_file_name_or_mark_is_lost(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    user.click("Run")
    run_jobs.measure_importance(user.session)
    user.session.name_run(1, "first try")
    user.wait()
    assert user.session.project.shown_run.name == "first try"

    view, other = user.look_at("confusion"), tmp_path / "other.csv"
    other.write_text("mine")
    before = data_file.read_bytes()
    for name, said in (
        ("customers", "will not replace"),
        ("customers.csv", "will not replace"),
        ("other", "exists already"),
    ):
        answer_files.append(tmp_path / name)
        view.menu.ask_and_save("csv")
        assert said in user.dialog().text()
        user.click("OK")
    assert (data_file.read_bytes(), other.read_text()) == (before, "mine")

    user.session.edit(ignored=("months", "plan", "calls"))
    user.wait()
    assert user.session.preflight.problem
    assert "out of date" in user.text(user.workspace.banner)
    assert "Press Run" not in user.workspace.banner.stale.text()
