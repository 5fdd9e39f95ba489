"""New rows are read on the clock that the project's own times are on."""

import pytest
from table_files import cells_of

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.combining.conform import conform_rows
from foldwise_core.data.load import load_pasted
from foldwise_core.project import stored_tables
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


@pytest.mark.parametrize(("released", "clock"), [(True, "06 02:30"), (False, "05 21:30")])
def test_new_times_follow_the_stored_ones(tmp_path, released, clock):
    rows = (f"2024-01-{n % 28 + 1:02} 10:00,{n % 7},{'ab'[n % 2]}" for n in range(60))
    table = load_pasted("\n".join(["when,size,left", *rows]))
    about = stored_tables.description(table)
    if released:
        del about["times_in_utc"]
    stored_tables.write_values(table, tmp_path / "values")
    table = stored_tables.read_table(about, tmp_path / "values")
    study = make_study(Data(table), first_recipe(table, ("left",)))
    longer, _ = with_new_rows(
        study, conform_rows(load_pasted("when,size\n2024-01-05T21:30-05:00,3"), table)
    )
    assert cells_of(longer.table)["when"][-1] == f"2024-01-{clock}:00"
