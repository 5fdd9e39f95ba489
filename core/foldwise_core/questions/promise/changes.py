"""What changed: the mix of rows, the rate of the outcome, or the link from inputs to outcome."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from foldwise_core.analysis.people import People
from foldwise_core.checks.shift import Shift, measure_shift, tells_the_time
from foldwise_core.questions.promise.claims import Ranged, differs
from foldwise_core.questions.promise.later_rows import LaterStudy
from foldwise_core.questions.promise.review import Review
from foldwise_core.questions.promise.reweighting import prediction_levels
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import Z, estimate_mean
from foldwise_core.scoring.groups.grouping import Grouping, group_briefly
from foldwise_core.scoring.metrics.logistic_fit import log_odds
from foldwise_core.scoring.metrics.positive_class import calibration_intercept, class_ranking
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, safe_divide
from foldwise_core.scoring.row_losses import row_losses
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task

_LINK_LEVEL = 0.01  # over all the columns
_LEAST_GAP = 0.15  # of a group's errors, in their standard deviations
_FEWEST_IN_GROUP = 20
_MOST_COLUMNS = 200
_RATE_Z = 2.8


@dataclass(frozen=True)
class RateChange:
    label: str | None  # the class; None for the mean of a number
    before: float
    expected: float  # of the later rows' mix
    came: float


@dataclass(frozen=True)
class LinkChange:
    """A column by which the model's errors now lean as they did not, and where they lean most."""

    column: str
    strength: float
    group: str
    said: float  # the group's mean prediction or, where `of_losses`, its earlier mean loss
    came: float
    of_losses: bool


@dataclass(frozen=True, eq=False)
class Changes:
    """Each part is worked out when it is first asked for."""

    review: Review
    later: LaterStudy
    people: People  # of the later rows

    @cached_property
    def shift(self) -> Shift:
        review, study = self.review, self.later.study
        p = review.later.predictions
        return measure_shift(
            study, study.rows, self.later.start + p.row, review.run.results[review.model].test, p
        )

    @property
    def moved(self) -> list[str]:
        return [column.name for column in self.shift.columns if column.clear or column.far_rows]

    @property
    def mix_moved(self) -> bool:
        return bool(self.moved or (self.shift.score and self.shift.score.clear))

    @cached_property
    def under_mix(self) -> Scorecard | None:
        """The tested rows at the later mix of predictions, and of the column that moved most."""
        review = self.review
        by_column = self.moved and review.expected_of(
            review.came, self._groups(self.moved[0]).codes
        )
        return by_column or review.expected_of(review.came)

    @cached_property
    def explained_by_mix(self) -> Ranged | None:
        """The score to expect of this mix, if the headline fell and that accounts for it."""
        review = self.review
        if review.headline.kept or not self.mix_moved or self.under_mix is None:
            return None
        expected, claim = Ranged.of(self.under_mix, review.score), review.headline
        share = (claim.promised.value - expected.value) / (claim.promised.value - claim.came.value)
        return expected if share >= 0.5 and not review.falls_short(expected, claim.came) else None

    @cached_property
    def rate(self) -> RateChange | None:
        """Beyond what the mix accounts for. Of several classes, the one that moved most."""
        review = self.review
        if review.came.task is Task.MULTILABEL or self.under_mix is None:
            return None
        sides, label = (review.tested, self.under_mix.predictions, review.came), None
        values = [get_y_true(p) for p in sides]
        if classes := review.came.classes:
            then, now = (
                np.bincount(get_y_true(p), p.weights, len(classes)) / p.weights.sum()
                for p in sides[1:]
            )
            label = review.positive if len(classes) == 2 else classes[np.abs(now - then).argmax()]
            values = [each == classes.index(label) for each in values]
        before, expected, came = map(Ranged.mean, values, sides)
        least = 0.1 * (min(before.value, 1 - before.value) if classes else float(values[0].std()))
        if not differs(expected, came, 0, _RATE_Z, least):
            return None
        return RateChange(label, before.value, expected.value, came.value)

    @cached_property
    def links(self) -> list[LinkChange]:
        """Strongest first. A move that all rows share is the rate's, and is taken out."""
        review, study = self.review, self.later.study
        asked = (name for by in review.run.scoring.by for name in by.columns if name in study.table)
        columns = (study.table[name] for name in dict.fromkeys((*asked, *study.inputs)))
        names = [
            c.name
            for c in columns
            if c.kind in ("number", "category") and not tells_the_time(study, c)
        ][:_MOST_COLUMNS]
        sides = [self._errors(p) for p in (review.tested, review.came)]
        found = (self._link(name, sides, _LINK_LEVEL / len(names)) for name in names)
        return sorted(filter(None, found), key=lambda link: -link.strength)

    def _groups(self, name: str) -> Grouping:
        """Of the tested rows, and then the judged ones."""
        rows = np.r_[self.review.tested.row, self.later.start + self.review.came.row]
        return group_briefly(self.later.study.table[name], rows)

    def _errors(self, p: Predictions) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
        """Each row's outcome and prediction, or else its loss; and its error about their mean."""
        review, weight = self.review, p.weights
        if p.task is Task.REGRESSION:
            came, said = get_y_true(p), get_y_pred(p)
        elif p.task is Task.CLASSIFICATION and len(p.classes) == 2:
            came = review.is_positive(p.actual) * 1.0
            said = prediction_levels(p, review.positive)[1]
            if p.scores is not None and p.probabilities:
                offset = calibration_intercept(class_ranking(p, review.run.scoring))
                return came, said, came - expit(log_odds(said) + offset)
            before = prediction_levels(review.tested, review.positive)[1]
            edges = np.unique(np.quantile(before, np.arange(10) / 10, method="lower"))[1:]
            band = edges.searchsorted(before, "right")
            hits = review.is_positive(review.tested.actual)
            said = (np.bincount(band, hits) / np.bincount(band))[edges.searchsorted(said, "right")]
        else:
            losses = row_losses(p) if p.predicted is not None else np.zeros(len(p))
            return losses, None, losses - np.average(losses, weights=weight)
        return came, said, came - said - np.average(came - said, weights=weight)

    def _link(
        self, name: str, sides: list[tuple[np.ndarray, np.ndarray | None, np.ndarray]], level: float
    ) -> LinkChange | None:
        from scipy.special import chdtrc

        tested, came, groups = self.review.tested, self.review.came, self._groups(name)
        codes = np.split(groups.codes, [len(tested)])
        before, now = (
            estimate_mean(side[2], p.design, None, group, len(groups))
            for side, p, group in zip(sides, (tested, came), codes, strict=True)
        )
        usable = np.minimum(before.size, now.size) >= _FEWEST_IN_GROUP
        if usable.sum() < 2:
            return None
        # A group can look steady by luck, so none counts as having under half the usual variance.
        variance = sum(
            np.fmax(((seen.high - seen.value) / Z) ** 2, safe_divide(side[2].var() / 2, seen.size))
            for seen, side in zip((before, now), sides, strict=True)
        )
        gap = np.where(usable, now.value - before.value, 0)
        squares = np.nan_to_num(safe_divide(gap**2, variance))
        at = int(squares.argmax())
        if (
            chdtrc(usable.sum(), squares.sum()) > level
            or abs(gap[at]) < _LEAST_GAP * sides[0][2].std()
        ):
            return None
        inside, (outcome, said, _) = codes[1] == at, sides[1]
        earlier = Ranged.mean(sides[0][0], tested, codes[0] == at)
        return LinkChange(
            column=name,
            strength=float(squares.sum()),
            group="" if self.people.too_few(came.row[inside]) else groups.names[at],
            said=(earlier if said is None else Ranged.mean(said, came, inside)).value,
            came=Ranged.mean(outcome, came, inside).value,
            of_losses=said is None,
        )
