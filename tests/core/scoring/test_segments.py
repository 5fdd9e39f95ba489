import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.scoring.segments import bin_column


def test_bands_are_named_after_the_values_that_they_hold():
    values = pd.Series([*np.arange(1.0, 101), np.nan])
    split = bin_column(Column("age", "number", values), np.arange(101))
    names = list(map(split.name, range(split.count)))
    assert names == ["up to 21", "22 to 41", "42 to 61", "62 to 81", "82 and up", "(missing)"]
    assert split.band[[0, 20, 21, 100]].tolist() == [0, 0, 1, 5]
