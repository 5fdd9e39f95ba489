import errno
import shutil

from foldwise_core.project import store
from foldwise_gui.state import paths


def _saved(start, data_file, answer_files):
    user, path = start(), data_file.with_name("churn study.foldwise")
    user.drop(data_file)
    answer_files.append(path)
    user.menu("save")
    return user, path


def test_a_project_that_another_window_saved_is_offered_as_a_copy(start, data_file, answer_files):
    first, path = _saved(start, data_file, answer_files)
    second = start()
    second.drop(path)
    first.click("Random forest")
    first.menu("save")
    theirs = path.read_bytes()
    second.click("Decision tree")
    second.menu("save")
    assert "another window" in second.dialog().text()
    answer_files.append(path.with_stem("mine"))
    second.click("Save a copy")
    assert (path.read_bytes(), second.session.title) == (theirs, "mine")
    assert not second.session.unsaved


def test_recovered_work_knows_its_project_and_any_change_to_it(
    start, data_file, tmp_path, answer_files
):
    user, path = _saved(start, data_file, answer_files)
    user.click("Random forest")
    shutil.copytree(user.session.store.folder, tmp_path / "home" / "work" / "crashed")
    user.click("Decision tree")
    user.menu("save")
    user.leave()

    user = start()
    user.click("Recover it")
    assert user.window.windowTitle().startswith("churn study (not saved)")
    user.menu("save")
    user.click("Replace it")
    assert (user.session.path, user.session.unsaved) == (path, False)


def test_without_a_home_the_window_works_and_says_so_once(
    start, data_file, tmp_path, answer_files, monkeypatch
):
    monkeypatch.setenv("FOLDWISE_HOME", str(data_file / "home"))  # inside a file
    with paths.open_log() as log:
        log.write("lost, but harmless")
    user = start()
    user.drop(data_file)
    user.click("Decision tree")
    assert "cannot autosave" in user.dialog().text()
    user.click("OK")
    user.click("Naive Bayes")
    answer_files.append(tmp_path / "kept.foldwise")
    user.menu("save")
    user.drop(tmp_path / "kept.foldwise")
    assert (user.dialog(), user.session.title) == (None, "kept")


def test_a_run_outlives_a_full_autosave_disk(user, data_file, tmp_path, answer_files, monkeypatch):
    write = store._write_json

    def full_at_home(content, path):
        if path.is_relative_to(paths.home()):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(content, path)

    user.drop(data_file)
    with monkeypatch.context() as patch:
        patch.setattr(store, "_write_json", full_at_home)
        user.click("Run")
        assert "No space left" in user.dialog().text()
        user.click("OK")
        verdict = user.verdict
        answer_files.append(tmp_path / "kept.foldwise")
        user.menu("save")
    assert user.dialog() is None
    user.menu("close")
    user.drop(tmp_path / "kept.foldwise")
    assert (user.verdict, len(user.session.project.runs)) == (verdict, 1)
