"""Agreement between raters: observed, Cohen's, quadratic and Fleiss' kappa, Krippendorff's alpha.

Each coefficient is 1 - observed disagreement / expected disagreement, and both are sums over items.
Intervals come from a Bayesian bootstrap of the items. For each bound it adds one imagined item, of
total disagreement or agreement, so that a few items that all agree do not give 1 to 1.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from foldwise_core.scoring.resampling import draw_resamples

_AT_ONCE = 20_000  # items


@dataclass(frozen=True)
class Coefficient:
    """NaN where it is undefined."""

    value: float
    low: float
    high: float
    items: int


@dataclass(frozen=True)
class RaterTrial:
    """One rater against the others, on the items that it and two or more of them rated."""

    matches: float  # the share of the others' labels that equal its own
    others_match: float  # the same between any two of the others
    kappa: Coefficient
    others_kappa: Coefficient
    difference: Coefficient


@dataclass(frozen=True)
class _Draws:
    """A statistic as observed and then in each resample, with and without the imagined item."""

    plain: np.ndarray
    pessimistic: np.ndarray
    optimistic: np.ndarray
    items: int

    def summary(self) -> Coefficient:
        if not np.isfinite(self.plain[0]):
            return Coefficient(np.nan, np.nan, np.nan, self.items)
        value = float(self.plain[0])
        low, high = (
            np.quantile(self.pessimistic[1:], 0.025),
            np.quantile(self.optimistic[1:], 0.975),
        )
        return Coefficient(
            value, min(max(float(low), -1), value), max(float(high), value), self.items
        )


class ItemBootstrap:
    """Weights for the items. Every statistic from one of these uses the same resamples."""

    def __init__(self, items: int) -> None:
        drawn = draw_resamples(np.arange(items), bayesian=True)
        assert drawn.spare is not None
        cells = np.ones(items), (drawn.block, np.arange(items))
        self._blocks = sparse.csc_matrix(cells, shape=(drawn.blocks, items))
        self._weights, self._imagined = drawn.times, drawn.spare

    def means(self, items: np.ndarray, values: np.ndarray | sparse.spmatrix) -> np.ndarray:
        """`values` has a row for each of `items`. The result has one for each resample."""
        blocks = self._blocks[:, items]
        with np.errstate(invalid="ignore", divide="ignore"):
            return (self._weights @ (blocks @ values)) / self._totals(blocks)[:, None]

    def corrected(
        self, items: np.ndarray, observed: np.ndarray, expected: np.ndarray | float
    ) -> _Draws:
        """From each resample's mean disagreement, of at most 1, and that which chance gives."""
        total = self._totals(self._blocks[:, items])
        expected = np.where(np.asarray(expected) > 1e-12, expected, np.nan)
        more = total + self._imagined
        return _Draws(
            plain=1 - observed / expected,
            pessimistic=1 - (observed * total + self._imagined) / more / expected,
            optimistic=1 - observed * total / more / expected,
            items=len(items),
        )

    def _totals(self, blocks: sparse.spmatrix) -> np.ndarray:
        return self._weights @ np.asarray(blocks.sum(axis=1)).ravel()


def vote_counts(codes: np.ndarray, labels: int) -> sparse.csr_matrix:
    """Items by labels: how many raters gave it."""
    item, rater = np.nonzero(codes >= 0)
    cells = np.ones(len(item)), (item, codes[item, rater])
    return sparse.csr_matrix(cells, shape=(len(codes), labels))


def pair_agreement(
    bootstrap: ItemBootstrap, a: np.ndarray, b: np.ndarray, labels: int, steps: np.ndarray | None
) -> dict[str, Coefficient]:
    """On the items that both rated. `steps` holds each label's place in the order, from 0 to 1."""
    items = np.flatnonzero((a >= 0) & (b >= 0))
    a, b = a[items], b[items]
    first, second = (bootstrap.means(items, vote_counts(x[:, None], labels)) for x in (a, b))
    differ = bootstrap.means(items, (a != b)[:, None].astype(float))[:, 0]
    found = {
        "observed": bootstrap.corrected(items, differ, 1.0),
        "cohen_kappa": bootstrap.corrected(items, differ, 1 - (first * second).sum(axis=1)),
    }
    if steps is not None:
        apart = bootstrap.means(items, (steps[a] - steps[b])[:, None] ** 2)[:, 0]
        chance = (first @ np.subtract.outer(steps, steps) ** 2 * second).sum(axis=1)
        found["quadratic_kappa"] = bootstrap.corrected(items, apart, chance)
    return {name: draws.summary() for name, draws in found.items()}


def overall_agreement(
    bootstrap: ItemBootstrap, votes: sparse.csr_matrix, steps: np.ndarray | None
) -> dict[str, Coefficient]:
    """On the items with two ratings or more. With `steps`, alpha is the ordinal one.

    As in Gwet's generalisation, Fleiss' chance term also counts the items that were rated once.
    """
    items, rated = (np.flatnonzero(_row_sums(votes) > fewest) for fewest in (1, 0))
    chance = _chance_differing(bootstrap, rated, votes[rated])
    votes = votes[items]
    differ = bootstrap.means(items, _pairs_differing(votes)[:, None])[:, 0]
    found = {
        "observed": bootstrap.corrected(items, differ, 1.0),
        "fleiss_kappa": bootstrap.corrected(items, differ, chance),
        "krippendorff_alpha": _alpha(bootstrap, items, votes, steps),
    }
    return {name: draws.summary() for name, draws in found.items()}


def try_rater(
    bootstrap: ItemBootstrap, own: np.ndarray, others: sparse.csr_matrix
) -> RaterTrial | None:
    """`others` are the votes without the rater's own. None where no item allows the comparison."""
    items = np.flatnonzero((own >= 0) & (_row_sums(others) > 1))
    if not len(items):
        return None
    others, mine = others[items], vote_counts(own[items, None], others.shape[1])
    shares = sparse.diags(1 / _row_sums(others)) @ others
    matches = _row_sums(mine.multiply(shares))
    chance = 1 - (bootstrap.means(items, mine) * bootstrap.means(items, shares)).sum(axis=1)
    kappa = bootstrap.corrected(items, 1 - bootstrap.means(items, matches[:, None])[:, 0], chance)
    differ = bootstrap.means(items, _pairs_differing(others)[:, None])[:, 0]
    theirs = bootstrap.corrected(items, differ, _chance_differing(bootstrap, items, others))
    difference = _Draws(
        plain=kappa.plain - theirs.plain,
        pessimistic=kappa.pessimistic - theirs.optimistic,
        optimistic=kappa.optimistic - theirs.pessimistic,
        items=len(items),
    )
    return RaterTrial(
        matches=float(matches.mean()),
        others_match=float(1 - _pairs_differing(others).mean()),
        kappa=kappa.summary(),
        others_kappa=theirs.summary(),
        difference=difference.summary(),
    )


def _row_sums(matrix: sparse.spmatrix) -> np.ndarray:
    return np.asarray(matrix.sum(axis=1)).ravel()


def _pairs_differing(votes: sparse.csr_matrix) -> np.ndarray:
    """For each item, the share of its pairs of ratings that differ."""
    n = _row_sums(votes)
    return (n**2 - _row_sums(votes.power(2))) / (n * (n - 1))


def _chance_differing(
    bootstrap: ItemBootstrap, items: np.ndarray, votes: sparse.csr_matrix
) -> np.ndarray:
    """Fleiss' expected disagreement. Each item counts once, however many rated it."""
    shares = bootstrap.means(items, sparse.diags(1 / _row_sums(votes)) @ votes)
    return 1 - (shares**2).sum(axis=1)


def _alpha(
    bootstrap: ItemBootstrap, items: np.ndarray, votes: sparse.csr_matrix, steps: np.ndarray | None
) -> _Draws:
    """Each rating counts once. Ordinal distances are those between the labels' mid-ranks."""
    n, totals = _row_sums(votes), _row_sums(votes.T)
    distance = 1 - np.eye(len(totals))
    if steps is not None:
        order, ranks = np.argsort(steps), np.empty(len(totals))
        ranks[order] = np.cumsum(totals[order]) - totals[order] / 2
        distance = (np.subtract.outer(ranks, ranks) / max(np.ptp(ranks), 1)) ** 2
    within = np.zeros(len(items))
    for start in range(0, len(items), _AT_ONCE):
        some = votes[start : start + _AT_ONCE]
        within[start : start + _AT_ONCE] = _row_sums(some.multiply(some @ distance))
    counts = bootstrap.means(items, votes)
    size = counts.sum(axis=1)
    observed = bootstrap.means(items, (within / (n - 1))[:, None])[:, 0] / size
    shares = counts / size[:, None]
    expected = (shares @ distance * shares).sum(axis=1) * n.sum() / (n.sum() - 1)
    return bootstrap.corrected(items, observed, expected)
