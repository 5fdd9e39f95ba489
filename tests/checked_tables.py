"""Made-up tables for the tests of the checks and of existing predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.load import table_from_frame
from foldwise_core.external.options import recipe_from_options
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import check_data, prepare
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def ordinary(rows=400, seed=0):
    """Four measurements, a category, and a target `y` that they predict fairly well."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(3), columns=list("abcd"))
    frame["region"] = random.choice(["north", "south", "east"], rows)
    frame["y"] = np.where(frame.a + random.normal(size=rows) > 0.3, "yes", "no")
    return frame


def table_of(columns, name="made up"):
    return table_from_frame(pd.DataFrame(columns).reset_index(drop=True), name)


def study_of(frame, targets=("y",), task=None, test=None, **changes):
    table = table_of(frame)
    recipe = first_recipe(table, targets, task)
    if test is not None:
        changes["split"] = "test_file"
    data = Data(table, None if test is None else table_of(test))
    return make_study(data, replace(recipe, **changes))


def found(study, code):
    return [finding for finding in check_data(study) if finding.code == code]


def fixed(study, finding):
    """The study after the fix, which must have made the finding go away."""
    after = make_study(study.data, finding.fix.applied_to(study.recipe))
    assert not found(after, finding.code)
    return after


def judged(columns, **options):
    table = table_of(columns)
    options.setdefault("actual", ["actual"])
    return results_from_predictions(make_study(Data(table), recipe_from_options(table, **options)))


def said(results, code):
    return " ".join(finding.message for finding in results.findings if finding.code == code)


def inferred(frame, targets=("y",), task=None, **changes):
    """The study that would be run, and the codes of what was inferred."""
    study = study_of(frame, targets, task, **changes)
    study, _ = prepare(study.data, study.recipe)
    return study, [each.finding.code for each in study.design.inferred]
