"""A saved forecast held against the periods that have passed since it was made."""

from dataclasses import replace
from functools import cached_property
from math import sqrt

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.questions.forecast.backtest import backtest_of
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.questions.promise.claims import Claim, Ranged
from foldwise_core.questions.promise.later_rows import join_later_rows
from foldwise_core.questions.promise.review import Review
from foldwise_core.results import LaterRows, Predictions
from foldwise_core.scoring.comparison import least_change
from foldwise_core.scoring.estimates import wilson_interval
from foldwise_core.scoring.forecast_ranges import COVERAGE
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.study.series.panel import read_panel
from foldwise_core.study.series.times import read_times
from foldwise_core.tasks import Task
from foldwise_core.wording import quote

_LEVEL = 0.03  # as for any headline score
_FEWEST_TESTS = 3
_WIDEST_LUCK = 2.5  # times the promised error, beyond which a pass proves little


def later_periods(
    run: ForecastAnalysis, table: Table
) -> tuple[Predictions, pd.DataFrame, list[Finding]]:
    """Each line of forecast.csv with what came; the `rows` of LaterRows; and what was noticed.

    The file is read with the project's own rows, but for any from its first date on.
    """
    joined, saved, cells = (
        join_later_rows(run.study, table),
        backtest_of(run).panel,
        run.table("forecast"),
    )
    recipe, both, unit = run.study.recipe, joined.study.table, saved.timeline.unit
    first, last = (f"{day:%Y-%m-%d}" for day in cells["date"].agg(["min", "max"]))
    nothing = UserError(
        f"{table.name} has no amounts in {quote(run.target)} for a whole {unit.name} of the "
        f"forecast, which runs from {first} to {last}. Give the rows of those dates."
    )
    assert recipe.forecast is not None
    times = read_times(both, str(recipe.forecast.time))
    dated = (
        np.empty(0) if times is None else times.values[joined.start :][joined.kept & joined.known]
    )
    if times is None or np.isnat(dated).all():
        raise nothing
    start = dated[~np.isnat(dated)].min()
    earlier = np.isin(np.arange(joined.start), run.study.rows) & (
        times.values[: joined.start] < start
    )
    options = replace(
        recipe.forecast, horizon=saved.horizon, combine=saved.combined or recipe.forecast.combine
    )
    panel = read_panel(both, np.r_[earlier, joined.kept], replace(recipe, forecast=options), ())
    if panel.timeline.unit != unit or (panel.combined and not saved.combined):
        raise UserError(
            f"The project has one row for each series and {unit.name}, and {table.name} is laid "
            "out in another way. Give the later rows as the earlier ones were."
        )
    series = pd.Index(panel.names).get_indexer(cells["series"])
    period = panel.timeline.number(cells["date"].to_numpy())
    inside = (series >= 0) & (period >= max(panel.timeline.number(np.array([start]))[0], 0))
    inside &= period < panel.periods
    actual = np.where(inside, panel.values[series, np.where(inside, period, 0)], np.nan)
    if np.isnan(actual).all():
        raise nothing
    zeros = np.zeros(len(cells), dtype=np.int32)
    p = Predictions(
        Task.REGRESSION,
        (),
        np.arange(len(cells)),
        zeros,
        zeros,
        actual,
        cells["predicted"].to_numpy(),
        scheme="single",
    )
    rows = cells[["low", "high"]].assign(
        known=~np.isnan(actual), acted=False, held=False, time=cells["step"]
    )
    findings = [replace(f, fix=None) for f in table.findings if f.level != "note"]
    if (
        panel.last_cut or panel.last_doubted
    ) and panel.periods - panel.last_doubted <= period.max():
        seen = f"The last {unit.name} of {table.name} looks unfinished, so it is left out."
        findings.append(
            Finding("rows_left_out", "warning", seen, advice="Recheck once it is whole.")
        )
    if (beyond := panel.periods - 1 - period.max()) > 0:
        seen = f"The file goes on for {unit.count(beyond)} after the forecast ends, on {last}."
        findings.append(Finding("rows_left_out", "note", seen, advice="Those are not judged."))
    if strangers := len(set(panel.names) - set(saved.names)):
        seen = f"There is no forecast for {strangers:,} of the series in {table.name}."
        findings.append(
            Finding("unseen_categories", "warning", seen, advice="Check their spelling.")
        )
    return p, rows, findings


class ForecastReview(Review):
    """The later periods are one more test of the back-test's kind, so its tests show their luck."""

    few = False
    spells = 0.0

    def __init__(self, run: Analysis, later: LaterRows) -> None:
        super().__init__(run, later)
        self.tests = backtest_of(run)
        cells = run.results[self.model].tables["forecast"]
        self.cells = cells.assign(actual=later.predictions.actual)[self.known]
        self.in_percent = self.tests.in_percent and self.cells["actual"].sum() > 0

    @property
    def title(self) -> str:
        return "Off by" if self.in_percent else "MAE"

    @cached_property
    def _past(self) -> pd.DataFrame:
        """The back-test's errors in the same series and steps, or in any if those are too few."""
        tests, keys = self.tests, ["series", "step"]
        past = tests.cells.astype({"series": "str"}).assign(
            test=self.run.tested[self.model].fold[tests.rows],
            actual=tests.actual,
            error=tests.errors(self.model),
        )
        alike = past.merge(self.cells[keys].astype({"series": "str"}), on=keys)
        return alike if alike["test"].nunique() >= _FEWEST_TESTS else past

    def _error_claim(self, in_percent: bool) -> tuple[Claim, float]:
        """With the most that luck allows: a t prediction limit on the tests' cube roots."""
        past, cells = self._past, self.cells
        by_test = past.groupby("test")[["error", "actual"]].mean()
        errors = by_test["error"] / (by_test["actual"] if in_percent else 1)
        roots = np.cbrt(errors[np.isfinite(errors)])
        promised = past["error"].mean() / (past["actual"].mean() if in_percent else 1)
        came = (cells["predicted"] - cells["actual"]).abs().mean() / (
            cells["actual"].mean() if in_percent else 1
        )
        # Tests that overlap are less evidence.
        apart = np.clip(past["date"].nunique() / past["step"].nunique(), _FEWEST_TESTS, None)
        tests = min(len(roots), apart)
        spread = roots.std() * sqrt(1 + 1 / tests)
        low, high, most = (
            max(roots.mean() + spread * stdtrit(tests - 1, share), 0) ** 3
            for share in (0.025, 0.975, 1 - _LEVEL)
        )
        kept = not (came > most and came - promised > least_change(MetricKey("mae"), promised))
        ranged = Ranged(promised, min(low, promised), max(high, promised))
        return Claim("wape" if in_percent else "mae", ranged, Ranged(came), kept), most

    @cached_property
    def headline(self) -> Claim:
        return self._error_claim(self.in_percent)[0]

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        cells = self.cells
        share = float(cells["actual"].between(cells["low"], cells["high"]).mean())
        # The periods and series of one forecast err together.
        came = Ranged(share, *wilson_interval(share, max(cells["step"].nunique() / 2, 1)))
        ranges = self._claim("range_coverage", Ranged(COVERAGE, COVERAGE, COVERAGE), came, 1, 0.03)
        if not self.in_percent:
            return self.headline, ranges
        return self.headline, ranges, replace(self._error_claim(False)[0], kept=self.headline.kept)

    def _keeps_half_its_lead(self) -> bool:
        claim, most = self._error_claim(self.in_percent)
        return (
            claim.came.value <= claim.promised.value or most <= _WIDEST_LUCK * claim.promised.value
        )
