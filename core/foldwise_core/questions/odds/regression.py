"""Unpenalised logistic regression, with Wald's intervals and the likelihood-ratio test."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from foldwise_core.scoring.estimates import Z, design_effect
from foldwise_core.study.design import Design

_ALIASED = 1e-7  # the part of a term's spread that earlier terms must leave unexplained
_DIVERGED = 1e6  # times the variance that it would have if every row told of it


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """Each array has the intercept first, and then the terms, in their own units."""

    coefficients: np.ndarray
    errors: np.ndarray  # standard errors, under the Design
    effects: np.ndarray  # design effects
    aliased: np.ndarray  # constant, or fixed by earlier terms, and so left out
    separated: np.ndarray  # the likelihood has no maximum at a finite value
    deviance: float

    @property
    def estimates(self) -> np.ndarray:
        return np.where(self.aliased | self.separated, np.nan, self.coefficients)

    @property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        return self.estimates - Z * self.errors, self.estimates + Z * self.errors

    @property
    def p_values(self) -> np.ndarray:
        return 2 * ndtr(-np.abs(self.estimates / self.errors))

    def log_odds(self, x: np.ndarray) -> np.ndarray:
        return self.coefficients[0] + x @ self.coefficients[1:]


def fit_logistic(x: np.ndarray, y: np.ndarray, design: Design) -> LogisticFit:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    # Terms of 0 and 1 stay so, or one that separates the classes would drag the intercept along.
    binary, weight = np.isin(x, (0, 1)).all(axis=0), design.weights(len(y))
    centre, scale = np.where(binary, 0, x.mean(axis=0)), np.where(binary, 1, x.std(axis=0))
    scale = np.where(np.ptp(x, axis=0) > 0, scale, 1)
    z = np.column_stack([np.ones(len(y)), (x - centre) / scale])
    gram = (z.T * weight) @ z
    kept = _full_rank(gram)
    to_units = np.diag(np.r_[1, 1 / scale])
    to_units[0, 1:] = -centre / scale
    z, to_units = z[:, kept], to_units[:, kept]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of separation, which is told term by term below
        fit = GLM(y.astype(float), z, Binomial(), freq_weights=weight).fit(maxiter=50)
        covariance, deviance = fit.normalized_cov_params, float(fit.deviance)
        residual = y - fit.fittedvalues
    diverged = np.diag(covariance) > _DIVERGED * np.diag(np.linalg.inv(gram[np.ix_(kept, kept)]))
    effects = np.ones(len(kept))
    if not design.independent or design.sampling is not None:
        influences = (residual * (z @ each) for each in to_units @ covariance)
        effects = np.array([design_effect(values, design) for values in influences])
    variance = np.where(kept, np.vecdot(to_units @ covariance, to_units), np.nan)
    return LogisticFit(
        coefficients=to_units @ fit.params,
        errors=np.sqrt(np.abs(variance) * effects),
        effects=effects,
        aliased=~kept,
        separated=(to_units[:, diverged] != 0).any(axis=1),
        deviance=deviance,
    )


def _full_rank(gram: np.ndarray) -> np.ndarray:
    """Which columns say something that the earlier ones do not, by Gaussian elimination."""
    rest, kept = gram.copy(), np.zeros(len(gram), dtype=bool)
    for at in range(len(gram)):
        kept[at] = rest[at, at] > _ALIASED * gram[at, at] > 0
        if kept[at]:
            rest -= np.outer(rest[at], rest[at]) / rest[at, at]
    return kept


def likelihood_ratio_test(
    x: np.ndarray, y: np.ndarray, design: Design, tested: np.ndarray
) -> tuple[float, int, float]:
    """Chi-squared, its freedom and p for the marked terms, with Rao and Scott's correction."""
    others = x[:, ~tested]
    without = fit_logistic(others, y, design)
    full = fit_logistic(np.column_stack([others, x[:, tested]]), y, design)
    added = ~full.aliased & (np.arange(len(full.aliased)) > others.shape[1])
    if not added.any():
        return 0.0, 0, 1.0
    statistic = max(without.deviance - full.deviance, 0) / float(full.effects[added].mean())
    return statistic, int(added.sum()), float(chdtrc(added.sum(), statistic))
