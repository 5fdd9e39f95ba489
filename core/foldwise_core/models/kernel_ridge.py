"""Kernel ridge regression that learns how much each input counts in its distances.

Each pass rescales the inputs by the size of the last fit's gradients, as a recursive feature
machine does (Radhakrishnan et al. 2024). The kernel is Matérn's of order 3/2.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.models.averaged_network import sigmoid, squash
from foldwise_core.models.naive_bayes import softmax
from foldwise_core.models.spec import FitData, FittedModel
from foldwise_core.thread_limits import single_threaded_import

MOST_ROWS = 2_500  # the work grows with their cube
_PENALTIES = (0.002, 0.03, 0.3)
_RESCALINGS = 2
_SHARPNESS = np.geomspace(0.25, 30, 25)  # tried in turning outputs into probabilities
_AT_ONCE = 500  # rows


@dataclass(frozen=True, eq=False)
class _Solution:
    scale: np.ndarray
    penalty: float
    points: np.ndarray
    dual: np.ndarray
    mean: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        pieces = np.array_split(squash(x) * self.scale, -(-len(x) // _AT_ONCE))
        return np.vstack([_kernel(piece, self.points) @ self.dual for piece in pieces]) + self.mean

    def gradient_sizes(self) -> np.ndarray:
        """For each input, the root of the summed squared slopes over some rows and all outputs."""
        some = self.points[:: -(-len(self.points) // _AT_ONCE)]
        slopes = np.exp(-_distances(some, self.points))
        squares = np.zeros(len(self.scale), np.float32)
        for dual in self.dual.T[:, :, None]:
            squares += ((slopes @ (dual * self.points) - slopes @ dual * some) ** 2).sum(axis=0)
        return np.sqrt(squares) * self.scale


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = a @ (-2 * b.T)
    squares += (a * a).sum(axis=1)[:, None]
    squares += (b * b).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    distances = _distances(a, b)
    kernel = np.exp(-distances)
    distances += 1
    kernel *= distances
    return kernel


def _solve(train: FitData, scale: np.ndarray, penalties: tuple[float, ...]) -> list[_Solution]:
    """One for each penalty that is large enough for float32's rounding."""
    with single_threaded_import():
        from scipy.linalg.lapack import sposv
    x = squash(train.x)
    # Two typical rows end up a distance of 1 apart.
    scale = scale / max(float(np.sqrt(2 * (x * scale).var(axis=0).sum())), 1e-6)
    points = x * scale
    weight = np.ones(len(x)) if train.weight is None else train.weight
    mean = np.average(train.targets, axis=0, weights=weight).astype(np.float32)
    kernel, solutions = _kernel(points, points), []
    for penalty in penalties:
        system = kernel.copy()
        system.flat[:: len(x) + 1] += penalty / weight
        _, dual, failed = sposv(system.T, train.targets - mean, lower=True, overwrite_a=True)
        if not failed:
            solutions.append(_Solution(scale, penalty, points, dual, mean))
    return solutions


def _sample(data: FitData) -> FitData:
    return data.take(np.random.default_rng(data.seed).permutation(len(data.y))[:MOST_ROWS])


def _search(train: FitData, validation: FitData) -> _Solution:
    def judged(solutions: list[_Solution]) -> list[tuple[float, _Solution]]:
        errors = ((s.predict(validation.x) - validation.targets) ** 2 for s in solutions)
        losses = [float(np.average(e.sum(axis=1), weights=validation.weight)) for e in errors]
        return list(zip(losses, solutions, strict=True))

    tried = judged(_solve(train, np.ones(train.x.shape[1], np.float32), _PENALTIES))
    best = min(tried, key=lambda pair: pair[0])[1]
    for _ in range(_RESCALINGS):
        sizes = best.gradient_sizes()
        if not sizes.any():
            break
        tried += judged(_solve(train, sizes / sizes.max(), (best.penalty,)))
        best, before = min(tried, key=lambda pair: pair[0])[1], best
        if best is before:
            break
    return best


def train_kernel_ridge(train: FitData, validation: FitData | None) -> FittedModel:
    """Chooses its settings on `validation`. Without it, takes those that were chosen."""
    train, settings = _sample(train), train.settings
    several_labels, classes = train.y.ndim > 1, train.classes

    def link(raw: np.ndarray, sharpness: float) -> np.ndarray:
        return sigmoid(sharpness * (2 * raw - 1)) if several_labels else softmax(sharpness * raw)

    sharpness = settings.get("sharpness", 3.0)
    if validation is None:
        scale = settings.get("scale", np.ones(train.x.shape[1], np.float32))
        penalty = settings.get("penalty", _PENALTIES[-1])
        solution = _solve(train, scale, (penalty, 10 * penalty))[0]
    else:
        judges = _sample(validation)
        solution = _search(train, judges)
        if classes:
            raw = solution.predict(judges.x)
            sharpness = min(_SHARPNESS, key=lambda value: judges.loss(link(raw, value)))

    def predict(x: np.ndarray) -> np.ndarray:
        raw = solution.predict(x)
        return link(raw, sharpness) if classes else raw[:, 0]

    chosen = {"scale": solution.scale, "penalty": solution.penalty, "sharpness": sharpness}
    return FittedModel(predict, chosen=chosen)
