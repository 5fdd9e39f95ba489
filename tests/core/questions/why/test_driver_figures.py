"""The captions and tables of Why?, against numbers that are worked out here."""

import numpy as np
import pandas as pd
import pytest
from engine_studies import study_of

from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.figure_set import make_figure


@pytest.mark.parametrize(
    ("step", "higher", "lower"), [(40, "gold", "basic"), (-40, "basic", "gold")]
)
def test_the_charts_say_which_way_a_column_goes_and_how_much_it_is_relied_on(step, higher, lower):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"plan": np.resize(["basic", "basic", "gold"], 900), "junk": random.random(900)}
    )
    frame["amount"] = 200 + step * (frame["plan"] == "gold") + random.normal(0, 0.1, 900)
    with Engine(1) as engine:
        results = engine.run(study_of(frame, "regression", ["linear"]))
        analysis = analyse(engine.importance(results, "linear"))
    effect, drivers, formula = (
        make_figure(analysis, key) for key in ("effect", "main_drivers", "coefficients")
    )
    means = frame.groupby("plan")["amount"].mean()
    assert effect.caption.startswith(
        f"amount averages {means[higher]:.0f} where plan is {higher}, against {means[lower]:.0f} "
        f"where it is {lower}."
    )
    for column in ("actual", "Model", "All else equal"):
        assert effect.table[column].tolist() == pytest.approx(means.tolist(), abs=0.1)
    # A shuffle changes 4 rows in 9 by the step, and guessing the average is out by 4/9 of it.
    assert drivers.table["value"].tolist() == pytest.approx([100, 0], abs=8)
    assert drivers.table["matters"].tolist() == ["clearly", "not clearly"]
    assert "Grey ones could be chance" in drivers.caption
    assert formula.table.iloc[0, 1:3].tolist() == ["gold, against basic", f"{step:+}"]
