from dataclasses import replace

import numpy as np

from foldwise_core.models.boosting import BOOSTING
from foldwise_core.models.spec import FitData


def test_a_fit_is_the_same_whatever_was_fitted_before_on_its_rows():
    random = np.random.default_rng(0)
    x, rows = random.normal(size=(10_000, 2)).astype(np.float32), np.arange(10_000)
    settings = BOOSTING.resolve_settings({"rate": 0.9})
    data = FitData(x, x[:, 0] + random.normal(size=len(x)), 0, None, settings, 0)
    stopped = replace(data, splitter=lambda folds, count: [(rows[1_000:], rows[:1_000])])
    data = replace(data, settings=settings | {"rounds": 3})
    others = {"y": -data.y}, {"weight": random.random(len(x))}, {"x": x[::-1].copy()}
    for each in (data, stopped, data, *(d for o in others for d in (replace(data, **o), data))):
        after, alone = (BOOSTING.fit(d).predict(x[:50]) for d in (each, replace(each, shared={})))
        assert np.array_equal(after, alone)
