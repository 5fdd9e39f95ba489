import pytest

from foldwise_core.recipe import YesNo


@pytest.mark.parametrize("command", ["yes_no", "rename", "keep"])
def test_a_dialog_asked_for_as_a_project_opens_lists_its_made_target(user, data_file, command):
    user.drop(data_file)
    session = user.session
    number = next(column.name for column in session.table.columns if column.kind == "number")
    session.edit(steps=(YesNo(number, ">", "30", "made"),), targets=("made",))
    session.begin(session.project)
    user.menu(command)
    assert user.dialog().column.value == "made"
