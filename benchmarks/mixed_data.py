"""Made-up tables whose last column can be learnt from the others."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

TARGET = "outcome"


def mixed_frame(rows: int, seed: int = 0) -> pd.DataFrame:
    """An ID, 7 decimals, 4 whole numbers, 5 categories, a truth value, a date and the target."""
    random = np.random.default_rng(seed)
    measures = random.normal(size=(7, rows))
    counts = [random.poisson(mean, rows) for mean in (1, 5, 40, 3000)]
    levels = {size: random.integers(size, size=rows) for size in (2, 4, 12, 50, 500)}
    member = random.random(rows) < 0.3
    signal = measures[0] - 0.7 * measures[1] + measures[2] * measures[3] + 0.4 * counts[0]
    signal += random.normal(size=12)[levels[12]] + 0.8 * member + random.logistic(size=rows)
    measures[4:][random.random((3, rows)) < 0.05] = np.nan
    return pd.DataFrame(
        {
            "customer_id": "C" + pd.Series(random.permutation(rows) + 10**7).astype("str"),
            **{f"measure_{n}": (50 + 15 * values).round(4) for n, values in enumerate(measures, 1)},
            **{f"count_{n}": values for n, values in enumerate(counts, 1)},
            **{
                f"one_of_{size}": pd.Categorical.from_codes(
                    codes, [f"kind {n}" for n in range(size)]
                )
                for size, codes in levels.items()
            },
            "member": member,
            "joined": np.datetime64("2018-01-01") + random.integers(2500, size=rows),
            TARGET: pd.Categorical.from_codes((signal > 1.5).astype(int), ["no", "yes"]),
        }
    )


def write_mixed_csv(path: Path, rows: int, seed: int = 0) -> Path:
    table = pa.Table.from_pandas(mixed_frame(rows, seed), preserve_index=False)
    days = table["joined"].cast(pa.date32())
    table = table.set_column(table.column_names.index("joined"), "joined", days)
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    return path


def text_frame(rows: int, seed: int = 0) -> pd.DataFrame:
    """Texts of 5 to 30 words. As in a language, a few of 100,000 words make up most of them."""
    random, known = np.random.default_rng(seed), 100_000
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (known, 9))
    words = np.array(["".join(row[: 4 + place % 6]) for place, row in enumerate(letters)])
    chances = 1 / np.arange(1, known + 1) ** 1.1
    ends = np.cumsum(random.integers(5, 31, rows))
    texts = np.split(random.choice(known, ends[-1], p=chances / chances.sum()), ends[:-1])
    tone = random.normal(size=known) * (random.random(known) < 0.3)
    signal = np.array([tone[text].sum() for text in texts]) + random.logistic(size=rows) / 2
    return pd.DataFrame(
        {
            "comment": [" ".join(words[text]) for text in texts],
            TARGET: np.where(signal > np.median(signal), "yes", "no"),
        }
    )
