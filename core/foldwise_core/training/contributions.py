"""Additive contributions (Shapley values) of the user's columns to each row's prediction."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from foldwise_core.models.spec import FittedModel, ModelSpec
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.mixing import differing_columns, mix_inputs
from foldwise_core.preprocessing.origins import feature_origins
from foldwise_core.tasks import Task
from foldwise_core.training.background import representative_rows
from foldwise_core.training.fold import Fold

BACKGROUND_ROWS = 24
MOST_SAMPLED_COLUMNS = 40  # the others are sampled as one
_CELLS_AT_ONCE = 4_000_000
_QUADRATURE = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True, eq=False)
class Contributions:
    """In the prediction's own units: `typical` + the sum of `values` + `others` = `predicted`."""

    output: np.ndarray  # the class or label that is explained in each row; 0 for a number
    typical: np.ndarray
    values: np.ndarray  # a row for each row and a column for each input column
    others: np.ndarray  # of the columns of a very wide table that were not told apart
    predicted: np.ndarray


class Explainer:
    """Exact for a model whose score is a sum over its features; by sampling for any other."""

    def __init__(self, fold: Fold, model: ModelSpec, fitted: FittedModel) -> None:
        self.fold, self.model, self.fitted = fold, model, fitted
        self._format = model.input_format
        self._columns = len(fold.context.inputs.names)
        self._labels = fold.context.task is Task.MULTILABEL

    @property
    def exact(self) -> bool:
        return self._intercept is not None

    @property
    def rows_at_once(self) -> int:
        copies = max(len(self.fold.context.classes), 1) if self.exact else 2 * BACKGROUND_ROWS
        return max(1, _CELLS_AT_ONCE // (copies * max(self._columns, 50)))

    def predict(self, inputs: Inputs) -> np.ndarray:
        """A column for each class or label, or one of numbers."""
        answers = self.fitted.predict(self._matrix(inputs))
        return np.asarray(answers, dtype=float).reshape(len(inputs), -1)

    def explain(self, inputs: Inputs, output: int | None) -> Contributions:
        """With no `output`, each row's likeliest class or label is explained."""
        answers, rows = self.predict(inputs), np.arange(len(inputs))
        outputs = answers.argmax(axis=1) if output is None else np.full(len(rows), output)
        predicted, others = answers[rows, outputs], np.zeros(len(rows))
        if self._intercept is None:
            typical, values, others = self._sample(inputs, outputs)
        else:
            typical = self.fitted.calibration(self._link(self._intercept[None]))[0, outputs]
            values = self._through_link(
                self.raw_contributions(inputs), outputs, predicted - typical
            )
        return Contributions(
            output=outputs, typical=typical, values=values, others=others, predicted=predicted
        )

    def raw_contributions(self, inputs: Inputs) -> np.ndarray:
        """By row, output and input column, in log-odds or in the target's units."""
        x, fitted, owners = self._matrix(inputs), self.fitted, self._owners
        if fitted.contributions is not None:
            return np.stack([_dense(part @ owners) for part in fitted.contributions(x)], axis=1)
        assert fitted.coefficients is not None
        weights = [sparse.diags(row.astype(float)) @ owners for row in fitted.coefficients]
        raw = np.stack([_dense(x @ w) - self._feature_means @ w for w in weights], axis=1)
        # Two classes have one log-odds, which their coefficients hold twice with opposite signs.
        return raw / 2 if self.fold.has_two_classes else raw

    def _matrix(self, inputs: Inputs) -> Any:
        return self.fold.preprocessor.matrix(self._format, inputs)

    @cached_property
    def _owners(self) -> sparse.csr_matrix | None:
        """A 1 for each feature in the column of the input that it came from."""
        origins = feature_origins(self.fold.preprocessor, self._format)
        if not origins:
            return None
        cells = np.ones(len(origins)), [o.source for o in origins], np.arange(len(origins) + 1)
        return sparse.csr_matrix(cells, shape=(len(origins), self._columns))

    @cached_property
    def _feature_means(self) -> np.ndarray:
        x = self.fold.matrix(self._format, "train")
        if (weight := self.fold.context.weights(self.fold.train)) is not None:
            return np.asarray(x.T @ weight).ravel() / len(weight)
        return np.asarray(x.mean(axis=0, dtype=float)).ravel()

    @cached_property
    def _intercept(self) -> np.ndarray | None:
        """A typical row's raw scores. None unless the contributions reproduce the predictions."""
        fitted = self.fitted
        if (fitted.contributions is None and fitted.coefficients is None) or self._owners is None:
            return None
        inputs = self.fold.context.inputs.take(self.fold.sample[:: -(-len(self.fold.sample) // 64)])
        x, totals = self._matrix(inputs), self.raw_contributions(inputs).sum(axis=2)
        answers = (fitted.uncalibrated or fitted.predict)(x).astype(float).reshape(len(inputs), -1)
        with np.errstate(divide="ignore"):
            if self._labels:
                surest = np.abs(answers - 0.5).argmin(axis=0), np.arange(answers.shape[1])
                intercept = (np.log(answers) - np.log1p(-answers) - totals)[surest]
            elif self.fold.context.classes:
                intercept = (np.log(answers) - totals)[answers.max(axis=1).argmin()]
            else:
                intercept = np.median(answers - totals, axis=0)
        error = np.abs(self._link(intercept + totals) - answers).max()
        return intercept if error <= 1e-4 * np.ptp(answers) else None

    def _link(self, raw: np.ndarray) -> np.ndarray:
        if self._labels:
            return 0.5 + np.tanh(raw / 2) / 2
        return softmax(raw, axis=1) if self.fold.context.classes else raw

    def _through_link(self, raw: np.ndarray, outputs: np.ndarray, gap: np.ndarray) -> np.ndarray:
        """Raw contributions in the prediction's units: integrated gradients of the link alone.

        For one log-odds this scales all of a row's contributions alike.
        """
        rows, start = np.arange(len(raw)), self._intercept
        if not self.fold.context.classes:
            values, sums = raw[:, 0], raw[:, 0].sum(axis=1)
            if self.fitted.uncalibrated is None:
                return values
            return values * np.divide(gap, sums, out=np.ones(len(gap)), where=sums != 0)[:, None]
        totals = raw.sum(axis=2)
        slopes = np.zeros_like(totals)
        for node, weight in zip(*_QUADRATURE, strict=True):
            shares = self._link(start + totals * (node + 1) / 2)
            own = shares[rows, outputs]
            if self._labels:
                slopes[rows, outputs] += weight / 2 * own * (1 - own)
            else:
                slopes -= weight / 2 * own[:, None] * shares
                slopes[rows, outputs] += weight / 2 * own
        values = np.einsum("ro,roc->rc", slopes, raw)
        # What is left of the gap comes from recalibration, or from the quadrature of a row that
        # lies very far out.
        if self.fold.has_two_classes:
            sums = values.sum(axis=1)
            values *= np.divide(gap, sums, out=np.ones(len(gap)), where=gap * sums > 1e-18)[:, None]
        sizes = np.abs(raw[rows, outputs])
        shares = sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-300)
        return values + (gap - values.sum(axis=1))[:, None] * shares

    @cached_property
    def _background(self) -> Inputs:
        context, rows = self.fold.context, self.fold.sample
        pool = context.inputs.take(context.design.in_proportion(rows, len(rows)))
        return pool.take(representative_rows(pool, self.predict(pool), BACKGROUND_ROWS))

    @cached_property
    def _players(self) -> np.ndarray:
        """For each input column, the player that it is in the sampling."""
        columns = self._columns
        if columns <= MOST_SAMPLED_COLUMNS:
            return np.arange(columns)
        own, rows = self._background, np.arange(BACKGROUND_ROWS)
        intact, moved = self.predict(own), []
        at_once = max(1, _CELLS_AT_ONCE // (BACKGROUND_ROWS * columns))
        for sources in np.split(np.arange(columns), range(at_once, columns, at_once)):
            copies = np.tile(rows, len(sources))
            taken = np.repeat(sources, len(rows))[:, None] == np.arange(columns)
            mixed = self.predict(mix_inputs(own.take(copies), own.take(copies - 1), taken))
            moved.append(np.abs(mixed - intact[copies]).reshape(len(sources), -1).sum(axis=1))
        places = np.argsort(np.argsort(-np.concatenate(moved), kind="stable"))
        return np.minimum(places, MOST_SAMPLED_COLUMNS)

    def _sample(self, inputs: Inputs, outputs: np.ndarray) -> tuple[np.ndarray, ...]:
        """Turn each background row into the row, one column at a time, and credit each change.

        Each is turned in a random order and in its reverse, which is exact for interacting pairs.
        """
        players, size = self._players, len(inputs)
        count = players.max() + 1
        random = np.random.default_rng(0)
        orders = np.array([random.permutation(count) for _ in range(BACKGROUND_ROWS)])
        orders = np.vstack([orders, orders[:, ::-1]])
        row, walk = np.divmod(np.arange(size * len(orders)), len(orders))
        starts, ends = self._background.take(walk % BACKGROUND_ROWS), inputs.take(row)
        differs, taken = differing_columns(starts, ends), np.zeros((len(row), self._columns), bool)
        first = self.predict(self._background)[walk % BACKGROUND_ROWS, outputs[row]]
        current, credit = first.copy(), np.zeros((len(row), count))
        for step in range(count):
            player = orders[walk, step]
            turn = player[:, None] == players
            taken |= turn
            if len(moved := np.flatnonzero((differs & turn).any(axis=1))):
                mixed = mix_inputs(starts.take(moved), ends.take(moved), taken[moved])
                answers = self.predict(mixed)[np.arange(len(moved)), outputs[row[moved]]]
                credit[moved, player[moved]] = answers - current[moved]
                current[moved] = answers
        credit = credit.reshape(size, len(orders), count).mean(axis=1)
        alone = players < MOST_SAMPLED_COLUMNS
        others = credit[:, MOST_SAMPLED_COLUMNS:].sum(axis=1)
        return first.reshape(size, -1).mean(axis=1), credit[:, players] * alone, others


def _dense(matrix: np.ndarray | sparse.spmatrix) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)  # type: ignore[union-attr]
