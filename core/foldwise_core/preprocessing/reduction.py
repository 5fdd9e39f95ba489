"""Many columns summed up in a few. Each function learns from training rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from foldwise_core.thread_limits import single_threaded_import

Reducer = Callable[[Any], np.ndarray]

WORD_DIRECTIONS = 100


def fit_lsa(words: sparse.csr_matrix, seed: int) -> Reducer:
    if words.shape[1] <= WORD_DIRECTIONS:
        return sparse.csr_matrix.toarray
    with single_threaded_import():
        from sklearn.decomposition import TruncatedSVD
    directions = min(WORD_DIRECTIONS, words.shape[0])
    return TruncatedSVD(directions, n_iter=3, random_state=seed).fit(words).transform


def fit_pca(x: Any, components: int, seed: int) -> Reducer:
    with single_threaded_import():
        from sklearn.decomposition import PCA
    if sparse.issparse(x) and components >= min(x.shape):  # more than the sparse solver can give
        reduce = fit_pca(x.toarray(), components, seed)
        return lambda rows: reduce(rows.toarray())
    return PCA(min(components, *x.shape), random_state=seed).fit(x).transform


def fit_nmf(x: Any, components: int, seed: int) -> Reducer:
    """NMF takes no negative value, so a column that has one is measured from its lowest."""
    with single_threaded_import():
        from sklearn.decomposition import NMF
    low = np.minimum(x.min(axis=0).toarray().ravel() if sparse.issparse(x) else x.min(axis=0), 0)

    def raised(rows: Any) -> Any:
        if not sparse.issparse(rows):
            return np.maximum(rows - low, 0)
        everyone = sparse.csr_matrix(np.ones((rows.shape[0], 1), np.float32))
        return (rows - everyone @ sparse.csr_matrix(low)).maximum(0)

    model = NMF(min(components, *x.shape), init="nndsvda", tol=1e-3, random_state=seed)
    spread = model.fit_transform(raised(x)).std(axis=0)
    return lambda rows: model.transform(raised(rows)) / np.where(spread > 0, spread, 1)


REDUCTIONS = {"pca": fit_pca, "nmf": fit_nmf}
