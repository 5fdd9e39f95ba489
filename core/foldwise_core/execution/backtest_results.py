"""Collect the fits of a back-test into `Results`, with the rivals, the blend and the ranges.

Each model's `test` has a row for each line of the first model's table `tested`. Its table
`forecast` is forecast.csv. Its table `overall` is for all series together, with step 0 for the
whole horizon; and its table `ranges` holds those that it would have given in the tests.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from foldwise_core.execution.collector import State
from foldwise_core.findings import Finding
from foldwise_core.models.forecasting.adjustment import LAPS_TO_LEARN
from foldwise_core.models.forecasting.catalogue import BLEND, FORECASTERS, blend_weights
from foldwise_core.models.forecasting.history import naive_forecast
from foldwise_core.results import ModelResult, Predictions, Results
from foldwise_core.scoring.forecast_ranges import forecast_ranges
from foldwise_core.splitting.origins import FEWEST_ORIGINS, OriginPlan
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.training.forecast_fits import known_enough
from foldwise_core.training.jobs import FitJob, FitResult
from foldwise_core.wording import pluralise


def backtest_results(
    study: Study,
    plan: OriginPlan,
    jobs: Sequence[FitJob],
    done: Mapping[FitJob, FitResult],
    state: State,
) -> Results:
    """Only origins that every model has finished count, so that all meet the same tests."""
    panel = study.panel
    assert panel is not None
    errors = {job.model: fit.error for job, fit in done.items() if fit.error}
    waiting = {job.split for job in jobs if job not in done and job.model not in errors}
    origins = [origin for origin in plan.origins.tolist() if origin not in waiting]
    titles = {name: title for name, (title, _) in panel.rivals.items()}
    titles |= {name: model.title for name, model in FORECASTERS.items()} | {BLEND: "Blend"}
    tests = len(plan.origins if state == "running" else origins)
    method = (
        f"Back-test from {pluralise(tests, 'earlier date')}, each up to "
        f"{panel.timeline.unit.count(panel.horizon)} ahead"
    )
    models = {name: ModelResult(name, titles[name], error=errors.get(name, "")) for name in titles}
    if origins and panel.periods not in waiting:
        grid = _Grid(study, plan, origins)
        made = {name: grid.naive(season) for name, (_, season) in panel.rivals.items()}
        for job, fit in done.items():
            if job.model not in errors and job.split in grid.origins:
                part, at = fit.tables["forecast"], grid.origins.index(job.split)
                made.setdefault(job.model, np.full(grid.shape, np.nan))[at, part.index] = part
        made[BLEND], weights = grid.blend({name: made[name] for name in titles if name in made})
        for name, values in made.items():
            tables = grid.tables(values, with_past_ranges=state != "running")
            models[name] = ModelResult(
                name=name,
                title=titles[name],
                test=grid.predictions(values),
                tables=tables | ({"tested": grid.cells()} if name == next(iter(titles)) else {}),
                settings=dict(weights) if name == BLEND else {},
                seconds=sum(fit.seconds for job, fit in done.items() if job.model == name),
            )
    findings = tuple(
        Finding("model_failed", "warning", f"{titles[name]} failed. {error}", "The others go on.")
        for name, error in errors.items()
    )
    return Results(study, tuple(models.values()), method, state, findings)


class _Grid:
    """Arrays by origin, series and step. The last origin is that of the real forecast."""

    def __init__(self, study: Study, plan: OriginPlan, origins: list[int]) -> None:
        assert study.panel is not None
        self.panel = panel = study.panel
        self.origins, self.values = [*origins, panel.periods], panel.values[plan.kept]
        self.names = np.array(panel.names, dtype=object)[plan.kept]
        self.shape = len(self.origins), len(plan.kept), panel.horizon
        self.origin, self.series, ahead = np.indices(self.shape)
        self.step, self.period = ahead + 1, np.array(self.origins)[self.origin] + ahead
        later = np.pad(self.values, ((0, 0), (0, panel.horizon)), constant_values=np.nan)
        self.actual = np.full(self.shape, np.nan)
        for at, origin in enumerate(self.origins):
            rows = known_enough(self.values, origin)
            self.actual[at, rows] = later[rows, origin : origin + panel.horizon]
        self.tested = ~np.isnan(self.actual)
        self.spacing = float(np.diff(self.origins).min()) / panel.horizon

    def naive(self, season: int) -> np.ndarray:
        return naive_forecast(self.values, self.series, self.period, self.step, season)

    def _known_at(self, at: int) -> np.ndarray:
        return np.where(self.period < self.origins[at], self.actual, np.nan)

    def blend(self, made: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, float]]:
        """Each origin's weights come from the errors that were known by then."""
        found = np.empty(self.shape)
        for at in range(len(self.origins)):
            known = self._known_at(at)
            errors = {name: values - known for name, values in made.items()}
            weights = blend_weights(errors, self.origins[at] < LAPS_TO_LEARN * self.panel.season)
            found[at] = sum(weights[name] * values[at] for name, values in made.items())
        # A closed day stays closed, whatever the last value was.
        fitted = [values == 0 for name, values in made.items() if name in FORECASTERS]
        return np.where(np.all(fitted, axis=0) & bool(fitted), 0, found), weights

    def cells(self) -> pd.DataFrame:
        tested = self.tested
        return pd.DataFrame(
            {
                "series": pd.Categorical.from_codes(self.series[tested], self.names),
                "date": self.panel.timeline.dates(self.period[tested]),
                "step": self.step[tested],
            }
        )

    def predictions(self, made: np.ndarray) -> Predictions:
        fold = self.origin[self.tested].astype(np.int32)
        return Predictions(
            task=Task.REGRESSION,
            classes=(),
            row=np.arange(len(fold)),
            repeat=np.zeros_like(fold),
            fold=fold,
            actual=self.actual[self.tested],
            predicted=made[self.tested],
            scheme="single",
        )

    def tables(self, made: np.ndarray, with_past_ranges: bool) -> dict[str, pd.DataFrame]:
        dates, steps = self.panel.timeline.dates(self.period[-1, 0]), self.step[-1, 0]
        each = self._with_ranges(made[-1], self.values, self.actual, made)
        forecast = {
            "series": np.repeat(self.names, len(steps)),
            "step": np.tile(steps, len(self.names)),
            "date": np.tile(dates, len(self.names)),
        }
        history = self.panel.together(self.values)[None]
        pairs = [self.actual, np.where(self.tested, made, np.nan)]
        parts = []
        for axes in ((1, 2), (1,)):
            actual, tested, ahead = (self._joined(values, axes) for values in (*pairs, made[-1:]))
            level = history * (len(steps) if self.panel.adds_up and 2 in axes else 1)
            parts.append(self._with_ranges(ahead[0], level, actual, tested))
        overall = pd.concat(parts, ignore_index=True)
        overall.insert(0, "date", np.r_[dates[-1:], dates])
        overall.insert(0, "step", np.r_[0, steps])
        found = {"forecast": pd.DataFrame(forecast).join(each), "overall": overall}
        return found | {"ranges": self._past_ranges(made)} if with_past_ranges else found

    def _joined(self, values: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        """The total or mean of the known cells. A total is scaled up to all of them."""
        count = np.isfinite(values).sum(axis=axes, keepdims=True)
        mean = np.nansum(values, axis=axes, keepdims=True) / np.where(count, count, np.nan)
        return mean * (np.prod([values.shape[axis] for axis in axes]) if self.panel.adds_up else 1)

    def _with_ranges(
        self, forecast: np.ndarray, history: np.ndarray, actual: np.ndarray, made: np.ndarray
    ) -> pd.DataFrame:
        low, high = forecast_ranges(forecast, history, actual, made, self.spacing)
        return pd.DataFrame(
            {"predicted": forecast.ravel(), "low": low.ravel(), "high": high.ravel()}
        )

    def _past_ranges(self, made: np.ndarray) -> pd.DataFrame:
        """From what was known at each origin, once a few tests had ended."""
        ends = np.full((2, *self.shape), np.nan)
        for at, origin in enumerate(self.origins[:-1]):
            if sum(o + self.panel.horizon <= origin for o in self.origins) >= FEWEST_ORIGINS:
                history, known = self.values[:, :origin], self._known_at(at)
                ends[:, at] = forecast_ranges(made[at], history, known, made, self.spacing)
        return pd.DataFrame({"low": ends[0][self.tested], "high": ends[1][self.tested]})
