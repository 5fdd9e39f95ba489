import shutil

from made_up_files import customers, written
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox

from foldwise_gui.dialogs.help import PAGES


def _tables(folder):
    return {file.name: file.read_bytes() for file in folder.glob("tables/*.csv")}


def test_a_reopened_project_exports_the_same_tables(
    start, data_file, tmp_path, answer_files, reports
):
    user = start()
    user.drop(data_file)
    user.click("Run")
    user.click("Random forest")
    user.click("Run")
    user.menu("importance")
    user.look_at("threshold")
    user.choose("How to set the threshold", "Recall")
    user.click("Export")
    answer_files.append(tmp_path / "work.foldwise")
    user.menu("save")
    assert "not saved" not in user.window.windowTitle()
    verdict = user.verdict
    user.leave()
    data_file.unlink()

    user = start()
    user.drop(tmp_path / "work.foldwise")
    user.click("Export")
    assert (user.verdict, user.session.engine.fits) == (verdict, 0)
    assert "importance.csv" in _tables(reports / "work")
    assert _tables(reports / "work") == _tables(reports / "customers")


def test_closing_with_unsaved_work_asks(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    user.click("Random forest")
    user.window.close()
    user.click("Cancel")
    assert user.window.isVisible()
    user.window.close()
    answer_files.append(tmp_path / "kept")
    user.click("Save", wait=False)
    user.wait_until(lambda: not user.window.isVisible())
    assert (tmp_path / "kept.foldwise").exists()


def test_work_that_a_crash_left_is_offered_back(start, data_file, tmp_path):
    user = start()
    user.drop(data_file)
    user.click("Run")
    verdict = user.verdict
    shutil.copytree(user.session.store.folder, tmp_path / "home" / "work" / "crashed")
    user.leave()

    user = start()
    user.click("Recover it")
    assert (user.verdict, user.session.unsaved) == (verdict, True)


def test_another_windows_open_work_is_not_taken_for_a_crash(start, data_file):
    first = start()
    first.drop(data_file)
    first.click("Random forest")
    second = start()
    assert "closed before" not in second.text(second.window.welcome)
    assert (first.session.store.folder / "project.json").exists()


def test_the_recipe_runs_again_on_new_data(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    user.click("Random forest")
    user.click("Run")
    answer_files.append(written(customers(90).drop(columns="plan"), tmp_path / "short.csv"))
    user.menu("again")
    assert '"plan"' in user.dialog().text()
    user.click("OK")
    answer_files.append(written(customers(120, seed=3).assign(extra=1.5), tmp_path / "june.csv"))
    user.menu("again")
    results = user.session.evaluation.results
    assert (len(results["forest"].test), results.study.inputs) == (120, ("months", "plan", "calls"))
    assert [run.data_name for run in user.session.project.runs] == ["customers.csv", "june.csv"]


def test_every_page_of_the_help_opens(user):
    user.menu("guide")
    help = user.dialog()
    for place in range(len(PAGES)):
        help.contents.setCurrentRow(place)
        assert help.page.toPlainText().startswith(help.contents.item(place).text())


def test_controls_have_names_and_disabled_commands_say_why(user, data_file):
    user.drop(data_file)
    for key, action in user.window.commands.items():
        assert action.isEnabled() or "<" in action.toolTip(), key
    user.click("Run")
    user.click("More options")
    for kind in (QComboBox, QAbstractSpinBox, QAbstractItemView, QAbstractButton):
        for control in user.window.findChildren(kind):
            if control.isVisible() and not type(control).__name__.startswith(
                ("QHeader", "QAbstract")
            ):
                name = control.accessibleName() or (kind is QAbstractButton and control.text())
                assert name, control
