from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_files import customers, written
from table_files import cells_of, write_workbook

import foldwise
from foldwise_core.api import combining
from foldwise_core.api.editing import without_step
from foldwise_core.api.loading import load_example, read_again
from foldwise_core.api.option_setups import read_new_rows, scoring_setup, training_setup
from foldwise_core.api.option_types import read_options
from foldwise_core.api.options import EvaluateOptions, PredictOptions, ScoreOptions
from foldwise_core.errors import UserError
from foldwise_core.jobs.catalogue import check_data
from foldwise_core.project.changes import setup_changes
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.study.build import make_study

PEOPLE = customers(200)
OUTCOMES = PEOPLE[["customer_id", "left"]][::-1]
INPUTS = PEOPLE.drop(columns="left")


def setup_of(source, **options):
    return training_setup(source, read_options(EvaluateOptions, options))


def study_of(source, **options):
    setup = setup_of(source, **options)
    return make_study(setup.data, setup.recipe)


def leaks(study):
    return [set(f.fix.ignore) for f in check_data(study) if f.code == "leak"]


@pytest.mark.filterwarnings("ignore:.no_better_than_baseline")
def test_a_saved_project_repeats_every_step_on_new_rows(tmp_path):
    calls = PEOPLE[["customer_id", "calls"]].rename(columns={"customer_id": "who"})
    rest = INPUTS.drop(columns="calls")
    same = {"target": "left", "models": "logistic", "folds": 3, "no_learning_curve": True}
    run = foldwise.evaluate(
        rest[:80],
        append=rest[80:160].rename(columns=str.upper),
        join=[OUTCOMES, written(calls[:180], tmp_path / "calls.csv")],
        on=["customer_id", "customer_id=who"],
        derive=[("rate", "over", "calls", "months")],
        workers=1,
        **same,
    )
    run.save(tmp_path / "p.foldwise")
    (tmp_path / "calls.csv").unlink()
    saved = foldwise.load(tmp_path / "p.foldwise")
    whole = PEOPLE.assign(rate=PEOPLE.calls / PEOPLE.months)
    whole = whole[["customer_id", "months", "plan", "left", "calls", "rate"]]
    by_hand = foldwise.evaluate(whole[:160], workers=1, **same)
    pd.testing.assert_frame_equal(saved.scores, by_hand.scores)

    expected = by_hand.predict(whole[160:].drop(columns="left")).iloc[:, 5:]
    predicted = saved.predict(rest[160:].rename(columns=str.upper), join=calls[160:])
    pd.testing.assert_frame_equal(predicted[expected.columns], expected)
    with pytest.raises(UserError, match=r"copy of that file has none of the IDs"):
        saved.predict(rest[180:])

    saved.export(tmp_path / "out", no_charts=True)
    summary = (tmp_path / "out" / "summary.json").read_text(encoding="utf-8")
    assert all(words in summary for words in ("rows of table 2", "of calls.csv", "divided by"))


def test_a_saved_summary_is_used_for_new_rows_with_a_warning():
    orders = pd.DataFrame({"customer_id": [*PEOPLE.customer_id] * 2, "amount": np.arange(400.0)})
    study = study_of(PEOPLE[:150], target="left", join=orders, on="customer_id", summarise="sum")
    new = read_new_rows(study, INPUTS[150:], read_options(PredictOptions, {}))
    assert new["sum amount"].values[0] == 150 + 350
    assert [(f.code, f.level) for f in new.findings] == [("saved_join", "warning")]


def test_a_test_file_gets_the_joined_and_derived_columns():
    study = study_of(
        INPUTS[:150],
        test_file=INPUTS[150:],
        join=OUTCOMES,
        on="customer_id",
        derive=[("twice", "times", "calls", 2)],
        target="left",
    )
    assert cells_of(study.table)["left"] == PEOPLE.left.tolist()
    assert study.table["twice"].values.tolist() == (2 * PEOPLE.calls).tolist()


def test_new_rows_get_the_last_known_target_of_their_subject():
    visits = pd.DataFrame(
        {"who": list("ab") * 10, "visit": np.arange(20) // 2, "y": np.arange(20.0)}
    )
    derive = [("before", "earlier", "y", "who,visit")]
    study = study_of(visits, target="y", task="regression", derive=derive)
    new = pd.DataFrame({"who": ["b", "c"], "visit": [10, 10]})
    longer, _ = with_new_rows(study, read_new_rows(study, new, read_options(PredictOptions, {})))
    assert cells_of(longer.table)["before"][-3:] == ["17", "19", ""]


NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "y"]).assign(
    who=list("pqr") * 20
)


@pytest.mark.parametrize(
    ("target", "derive", "expected"),
    [
        ("y", ["c over a y"], [{"c"}]),
        ("y", ["c bands y 0", "d earlier a c"], [{"c"}, {"d"}]),
        ("y", ["c over y a", "d times c b"], [{"c"}, {"d"}]),
        ("c", ["c times a b"], [{"a", "b"}]),
        ("y", ["c over a b"], []),
        ("y", ["c earlier y who", "d minus a c"], []),
        ("c", ["c bands y 0"], []),
    ],
)
def test_only_a_column_made_from_its_own_rows_answer_is_a_leak(target, derive, expected):
    study = study_of(NOISE, target=target, derive=[words.split() for words in derive])
    assert leaks(study) == expected


def test_joining_the_data_to_its_own_mean_target_is_a_leak():
    assert leaks(study_of(NOISE, target="y", join=NOISE, on="who", summarise="mean")) == [
        {"mean y"}
    ]


def test_the_source_orders_rows_in_time_and_is_an_input_only_if_asked(tmp_path):
    jan, feb = (written(PEOPLE[n::2], tmp_path / f"{m}.csv") for n, m in enumerate(("jan", "feb")))
    study = study_of(jan, append=feb, target="left", time="source file")
    assert study.design.times.tolist() == [0] * 100 + [1] * 100
    assert "source file" not in study_of(jan, append=feb, target="left").inputs
    assert "source file" in study_of(jan, append=feb, target="left", source_as_input=True).inputs


def test_the_same_customers_in_every_month_are_noticed():
    later = PEOPLE.assign(months=PEOPLE.months + 1, calls=PEOPLE.calls + 0.01)
    study = study_of(PEOPLE, append=[later, later.assign(months=later.months + 1)], target="left")
    assert "repeated_subjects" in {finding.code for finding in check_data(study)}


def test_one_file_settles_the_date_order_of_all_and_options_reach_all(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("day,y\n03/01/2024,a\n03/02/2024,b\n")
    second.write_text("day,y\n04/01/2024,a\n04/25/2024,b\n")
    days = cells_of(setup_of(first, append=second, target="y").data.table)["day"]
    assert days == ["2024-03-01", "2024-03-02", "2024-04-01", "2024-04-25"]
    second.write_text("day,y\n04/01/2024,a\n04/02/2024,b\n")
    setup = setup_of(first, append=second, target="y")
    again = read_again(setup, replace(setup.data.first_table.asked, day_first=False))
    assert cells_of(again.data.table)["day"][1::2] == ["2024-03-02", "2024-04-02"]


def test_sheets_of_one_workbook_give_rows_and_columns(tmp_path):
    frames = {"Jan": INPUTS[:30], "Feb": INPUTS[30:50], "Outcomes": OUTCOMES}
    sheets = {name: [list(f.columns), *f.to_numpy().tolist()] for name, f in frames.items()}
    book = write_workbook(tmp_path / "book.xlsx", sheets)
    options = {"append_sheet": "Feb", "join_sheet": "Outcomes", "on": "customer_id"}
    cells = cells_of(setup_of(book, sheet="Jan", target="left", **options).data.table)
    assert cells["left"] == PEOPLE.left[:50].tolist()
    assert cells["source file"][-1] == "2. book.xlsx (Feb)"


def test_existing_predictions_can_be_joined_and_derived():
    options = {"join": OUTCOMES, "on": "customer_id", "actual": "left", "score": "risk"}
    options["derive"] = [("risk", "over", "calls", "months")]
    setup = scoring_setup(INPUTS, read_options(ScoreOptions, options))
    assert len(make_study(setup.data, setup.recipe).rows) == 200
    assert [step.step for step in setup.recipe.steps] == ["join", "derive"]


def test_every_step_of_the_example_can_be_removed_and_is_named_for_undo():
    setup = load_example("gym")
    table = make_study(setup.data, setup.recipe).table
    for place, step in enumerate(setup.recipe.steps):
        if step.step == "derive":
            without = replace(setup, recipe=without_step(setup.recipe, table, place))
        else:
            without = combining.without_file_step(setup, step)
        assert len(make_study(without.data, without.recipe).table.names) < len(table.names)
        assert without.recipe.steps == tuple(s for s in setup.recipe.steps if s != step)
        assert setup_changes(setup, without)[0].startswith("removed the step")


def test_files_named_by_month_are_put_in_time_order():
    for names in (["Dec 2023", "Feb 2024", "April 2024"], ["part 2", "part 10"], ["jan", "feb"]):
        paths = [Path(f"{name}.csv") for name in names]
        assert combining.in_time_order(paths[::-1]) == paths
