from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise_core.api.editing import first_recipe
from foldwise_core.checks.export_size import large_export
from foldwise_core.data.load import table_from_frame
from foldwise_core.design.context import CheckContext
from foldwise_core.recipe import ModelChoice
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task


@pytest.mark.parametrize(
    ("classes", "split", "said"),
    [(900, "kfold", ["about 130 MB"]), (900, "holdout", []), (60, "kfold", [])],
)
def test_many_classes_warn_only_where_the_file_would_be_large(classes, split, said):
    kinds = [f"kind {n % classes}" for n in range(3600)]
    table = table_from_frame(pd.DataFrame({"x": np.sin(range(3600)), "y": kinds}), "table")
    recipe = first_recipe(table, ["y"], Task.CLASSIFICATION)
    recipe = replace(recipe, split=split, models=(ModelChoice("bayes", "bayes"),))
    found = large_export(CheckContext(make_study(Data(table), recipe)))
    assert [finding.seen[-13:-1] for finding in found] == said
