import numpy as np
import pandas as pd
import pytest
from table_files import cells_of, codes_of, write_workbook

from foldwise_core.data.inference import summary_rows
from foldwise_core.data.load import load_pasted, load_table
from foldwise_core.data.table import ImportOptions

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "depot": np.repeat(["Coast", "Hill", "Town"], [9, 12, 8]),
        "van": RANDOM.choice(["small", "large"], 29),
        "parcels": RANDOM.integers(20, 900, 29).astype(float),
        "cost": RANDOM.uniform(10, 900, 29).round(2),
    }
)


def summary(rows, label, statistic="sum", van="", digits=2):
    numbers = rows[["parcels", "cost"]].agg(statistic).round(digits)
    return pd.DataFrame([{"depot": label, "van": van, **numbers}])


def with_subtotals(label, statistic="sum", above=False):
    parts = []
    for name, rows in DATA.groupby("depot"):
        pair = [rows, summary(rows, label.format(name), statistic)]
        parts += pair[::-1] if above else pair
    return parts


def read(parts, **options):
    text = pd.concat(parts).to_csv(index=False, float_format="%.10g")
    return load_pasted(text, ImportOptions(**options))


CLEAN = cells_of(read([DATA]))
LAYOUTS = {
    **{
        f"subtotals called {label!r}": with_subtotals(label)
        for label in (
            "{} Total",
            "SUBTOTAL",
            "Summe {}",
            "Sous-total :",
            "{} 合計",
            "Итого",
            "",
            "{}",
        )
    },
    "subtotals in an unlisted language": with_subtotals("Jumlah {}"),
    "subtotals above their groups": with_subtotals("{} total", above=True),
    "group averages": with_subtotals("{} Average", "mean"),
    "subtotals and a grand total": [*with_subtotals("{} Total"), summary(DATA, "Grand Total")],
    "no labels at either level": [*with_subtotals(""), summary(DATA, "")],
    "a total on top": [summary(DATA, "Total"), DATA],
    "an unlabelled sum": [DATA, summary(DATA, "")],
    "an unlabelled sum and mean": [DATA, summary(DATA, ""), summary(DATA, "", "mean")],
    "an unlabelled mean and deviation": [
        DATA,
        *(summary(DATA, "", s, digits=5) for s in ("mean", "std")),
    ],
    "a label in the second column": [DATA, summary(DATA, "", van="Total:")],
    **{
        f"a block of {labels}": [
            DATA,
            *map(summary, [DATA] * 5, labels.split("|"), ["mean", "std", "min", "max", "count"]),
        ]
        for labels in ("Average|Std dev|Min|Max|N", "Mittelwert|Standardabweichung|MIN|MAX|Anzahl")
    },
    "a lone deviation": [DATA, summary(DATA, "Écart-type", "std")],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_summaries_are_left_out_with_a_way_back(layout):
    table = read(LAYOUTS[layout])
    assert cells_of(table) == CLEAN
    (finding,) = table.findings
    assert len(read(LAYOUTS[layout], **finding.fix.reread)) == sum(map(len, LAYOUTS[layout]))


def test_subtotals_in_a_workbook_and_with_decimal_commas(tmp_path):
    frame = pd.concat(with_subtotals("{} Ergebnis"))
    path = write_workbook(tmp_path / "a.xlsx", {"A": [frame.columns, *frame.to_numpy()]})
    assert cells_of(load_table(path)) == CLEAN
    frame["cost"] = [f"{n:,.2f} €".translate(str.maketrans(",.", ".,")) for n in frame["cost"]]
    assert cells_of(load_pasted(frame.to_csv(index=False, sep=";"))) == CLEAN


def test_a_sum_under_numbers_alone_and_under_a_long_file(monkeypatch):
    numbers = pd.concat([DATA[["parcels", "cost"]]] * 4)
    parts = [numbers, numbers.sum().to_frame().T]
    assert len(read(parts)) == len(numbers)
    monkeypatch.setattr(summary_rows, "_MAX_UNLABELLED_ROWS", 50)
    assert len(read(parts)) == len(numbers)


def test_a_person_called_max_does_not_hide_the_summaries():
    data = DATA.assign(depot=[*DATA["depot"][:5], "Max", *DATA["depot"][6:]])
    table = read([data, summary(data, "Median", "median"), summary(data, "SD", "std")])
    assert cells_of(table)["depot"] == data["depot"].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_sound_tables_keep_every_row(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([10, 25, 120]))
    score = random.integers(1, 6, rows)
    tables = [
        {"rating": np.array(["Poor", "Poor", "Average", "Good", "Good"])[score - 1], "n": score},
        {"who": random.choice(["Max", "Min", "Ann", "Bo", "Cy", "Di"], rows), "n": score},
        {"state": random.choice(["SD", "N", "SE", "TX"], rows), "n": random.poisson(1, rows)},
        {"film": ["Up", "Total Recall", *["Heat"] * (rows - 2)], "n": random.poisson(90, rows)},
        {"firm": random.choice(["Total", "Shell", "BP"], rows), "n": score},
        dict(zip("abcdefgh", random.normal(size=(8, rows)).round(1), strict=True)),
        {"replicate": np.arange(rows // 3 * 3) % 3 + 1},
    ]
    for columns in tables:
        table = read([frame := pd.DataFrame(columns)], header_row=1)
        assert (len(table), "rows_skipped" in codes_of(table)) == (len(frame), False), columns
