from pathlib import Path

PANICS = Path(__file__).parents[2] / "core/data/readers/files/panics-the-reader.xlsx"


def test_the_user_sets_the_header_rows_and_keeps_totals(user, tmp_path):
    rows = "".join(f"{'ab'[n % 2]},{n * 7 % 31}.5,{('yes', 'no')[n % 3 > 0]}\n" for n in range(40))
    (path := tmp_path / "a.csv").write_text(f"Shop,Basket,Came\nname,size,back\n{rows}Total,620,\n")
    user.drop(path)
    assert len(user.session.table) == 41
    user.click("Import options")
    dialog = user.dialog()
    user.wait_until(dialog.cells.rowCount)
    user.type_into(dialog.header_rows, "2")
    user.wait_until(lambda: dialog.cells.item(1).font().bold())
    assert not dialog.cells.item(2).font().bold()
    user.click("Keep rows of totals and averages as data")
    user.click("Read it this way")
    assert user.session.table.names == ("Shop - name", "Basket - size", "Came - back")
    assert user.session.table["Shop - name"].values.tolist() == ["a", "b"] * 20 + ["Total"]


def test_a_panic_in_the_reader_is_a_message(user):
    user.drop(PANICS)
    assert "Row 4 of sheet" in user.text(user.window)
