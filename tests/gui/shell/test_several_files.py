import pandas as pd
from made_up_files import customers, written
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit


def settle(user):
    user.wait()
    user.wait_until(lambda: not getattr(user.dialog(), "busy", False))
    return user.text(user.dialog())


def test_months_and_orders_become_one_table_that_predicts_new_rows(user, tmp_path, answer_files):
    people = customers(240)[["months", "calls"]].assign(client=[f"{n:05}" for n in range(240)])
    people["left"] = ["yes" if n % 3 == 0 else "no" for n in range(240)]
    orders = pd.DataFrame({"client": [*range(240), *range(0, 240, 2)], "amount": range(360)})
    shouted = people[100:200].rename(columns=str.upper)
    user.drop(
        written(shouted, tmp_path / "february.csv"),
        written(people[:100], tmp_path / "january.csv"),
        written(orders[orders.client < 190], tmp_path / "orders.csv"),
    )
    user.choose("Main file", "january.csv")
    user.click("Next")
    assert "Together they have 200 rows" in settle(user) and '"LEFT" is "left"' in settle(user)
    assert user.dialog().files.item(0).text().startswith("1. january.csv")
    user.click("Add the rows")
    shown = settle(user)
    assert "190 of 200 rows have a match" in shown and '"00000" is taken to be "0"' in shown
    assert not user.button("Add the columns").isEnabled()
    user.click("Count")
    settle(user)
    user.click("Add the columns")
    assert user.session.table["rows in orders"].values[:3].tolist() == [2, 1, 2]

    user.menu("derive")
    user.choose("Column", "calls")
    user.choose("Divided by", "months")
    user.type_into(user.field("Name", QLineEdit), "rate")
    settle(user)
    cells = user.dialog().grid.cells
    calls, months, rate = (float(cells.item(0, place).text()) for place in range(3))
    assert rate == round(calls / months, 4)
    user.click("Add the column")

    user.menu("keep")
    user.choose("Column", "source file")
    settle(user)
    user.pick(user.field("Values", QComboBox), "2. february.csv")
    assert "100 of 200 rows remain" in settle(user)
    user.click("Cancel")

    user.session.edit(models=user.session.recipe.models[:1], folds=3, learning_curve=False)
    user.click("Run")
    study = user.session.evaluation.results.study
    assert study.inputs == ("months", "calls", "rows in orders", "rate")
    answer_files += [
        written(people[200:].drop(columns="left"), tmp_path / "march.csv"),
        written(orders[orders.client >= 200], tmp_path / "new orders.csv"),
    ]
    user.menu("predict")
    user.click("Choose a newer file")
    predicted = user.workspace.actions.predictions.new_rows.ranked
    assert predicted is not None and not answer_files

    user.click("Remove this step")
    assert (len(user.session.table), "rate" in user.session.table) == (100, True)
    user.menu("undo")
    assert len(user.session.table) == 200


def test_a_file_of_leavers_alone_becomes_the_outcome(user, tmp_path, answer_files):
    people = customers(240)[["months", "calls"]].assign(client=[f"C{n}" for n in range(240)])
    user.drop(written(people, tmp_path / "people.csv"))
    answer_files.append(
        written(people[["client"]][::4].assign(reason="price"), tmp_path / "leavers.csv")
    )
    user.menu("add_columns")
    assert "lists only the cases that had the outcome" in settle(user)
    user.click("Count")
    settle(user)
    user.choose("Column to predict", "rows in leavers")
    user.button("Cancel").setFocus()
    user.qtbot.keyClick(user.button("Cancel"), Qt.Key.Key_Return)
    user.wait()
    assert user.session.recipe.targets == ("rows in leavers",)
    assert user.session.preflight.study.classes == ("0", "1")
    assert user.session.table["rows in leavers"].values.astype(int).sum() == 60
    assert "reason" not in user.session.table
