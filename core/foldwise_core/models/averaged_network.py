"""A two-layer network for the ensemble: smooth units, AdamW and averaged weights.

scikit-learn's has none of the three. On the strength benchmark it took longer and erred more.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from foldwise_core.models.early_stopping import EarlyStopping
from foldwise_core.models.naive_bayes import softmax
from foldwise_core.models.spec import FitData, FittedModel

Encoder = Callable[[np.ndarray], np.ndarray]

UNITS = 128
MOST_EPOCH_ROWS = 50_000  # a larger table is judged after each draw of this many
_RATE, _DECAY = 0.004, 0.05
_MOST_EPOCHS, _UNJUDGED_EPOCHS = 150, 10
_MOST_BINS, _MOST_BINNED_WIDTH = 12, 600
_PREDICTED_AT_ONCE = 2_048


def squash(x: np.ndarray) -> np.ndarray:
    """Standard scores held smoothly within ±3, so that an outlier cannot swamp the others."""
    return x / np.sqrt(1 + (x / 3) ** 2)


def sigmoid(raw: np.ndarray) -> np.ndarray:
    return 0.5 + np.tanh(raw / 2) / 2


def fit_piecewise_encoder(x: np.ndarray) -> Encoder:
    """Adds a ramp between each pair of a number's quantiles (Gorishniy et al. 2022).

    With them a network can follow steps and kinks, as trees do.
    """
    sample = x[:: -(-len(x) // 10_000)]
    numbers = [j for j in range(x.shape[1]) if len(np.unique(sample[:, j])) > 2]
    bins = min(_MOST_BINS, _MOST_BINNED_WIDTH // max(len(numbers), 1))
    if not numbers or bins < 2:
        return squash
    levels = np.linspace(0, 1, bins + 1)
    edges = [np.unique(np.quantile(sample[:, j], levels, method="nearest")) for j in numbers]
    columns = np.repeat(numbers, [len(e) - 1 for e in edges])
    starts = np.concatenate([e[:-1] for e in edges])
    widths = np.concatenate([np.diff(e) for e in edges]).clip(1e-20)

    def ramps(rows: np.ndarray) -> np.ndarray:
        return ((rows[:, columns] - starts) / widths).clip(0, 1)

    centres = ramps(sample).mean(axis=0)
    return lambda rows: np.hstack([squash(rows), ramps(rows) - centres])


class _Layers:
    """Weights and biases as views of one vector, so that an optimiser's step is a few calls."""

    def __init__(self, inputs: int, outputs: int) -> None:
        sizes = [(inputs + 1, UNITS), (UNITS + 1, UNITS), (UNITS + 1, outputs)]
        ends = np.cumsum([rows * columns for rows, columns in sizes])
        self.vector = np.zeros(ends[-1], np.float32)
        pieces = np.split(self.vector, ends[:-1])
        blocks = [piece.reshape(size) for piece, size in zip(pieces, sizes, strict=True)]
        self.weights, self.biases = [b[:-1] for b in blocks], [b[-1] for b in blocks]

    def forward(self, x: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], list[np.ndarray]]:
        """The raw outputs, each layer's inputs, and each hidden layer's gates."""
        inputs, gates = [x], []
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            summed = inputs[-1] @ weights + bias
            gates.append(0.5 + 0.5 * np.tanh(summed))
            inputs.append(summed * gates[-1])
        return inputs[-1] @ self.weights[-1] + self.biases[-1], inputs, gates

    def backward(
        self, error: np.ndarray, inputs: list[np.ndarray], gates: list[np.ndarray], into: _Layers
    ) -> None:
        for layer in (2, 1, 0):
            np.dot(inputs[layer].T, error, out=into.weights[layer])
            into.biases[layer][:] = error.sum(axis=0)
            if layer:
                gate = gates[layer - 1]
                error = np.dot(error, self.weights[layer].T)
                error *= gate + 2 * inputs[layer] * (1 - gate)


def train_network(train: FitData, validation: FitData | None, encode: Encoder) -> FittedModel:
    """Keeps the epoch that is best on `validation`. Without it, trains for the chosen epochs."""
    random, targets, rows = np.random.default_rng(train.seed), train.targets, len(train.y)
    link = sigmoid if train.y.ndim > 1 else softmax if train.classes else np.asarray
    weight = np.ones(rows, np.float32) if train.weight is None else train.weight.astype(np.float32)
    sample = encode(train.x[:: -(-rows // 10_000)])
    layers, gradient, average, best = (_Layers(sample.shape[1], targets.shape[1]) for _ in range(4))
    _initialise(layers, train, float(sample.var(axis=0).sum()), random)
    mean, square = np.zeros((2, len(layers.vector)), np.float32)

    def predict(network: _Layers, x: np.ndarray) -> np.ndarray:
        pieces = np.array_split(x, -(-len(x) // _PREDICTED_AT_ONCE))
        return link(np.vstack([network.forward(encode(piece))[0] for piece in pieces]))

    stopping, step = EarlyStopping(patience=5, tolerance=0.005), 0
    batch_size = int(np.clip(rows // 24, 32, 256))
    epochs = _MOST_EPOCHS if validation else train.settings.get("epochs", _UNJUDGED_EPOCHS)
    for _ in range(epochs):
        drawn = random.permutation(rows)[:MOST_EPOCH_ROWS]
        for batch in np.array_split(drawn, max(1, len(drawn) // batch_size)):
            raw, inputs, gates = layers.forward(encode(train.x[batch]))
            error = (link(raw) - targets[batch]) * (weight[batch, None] / len(batch))
            layers.backward(error, inputs, gates, into=gradient)
            step += 1
            # Moments that decayed towards 0 would become denormal numbers, which are very slow.
            gradient.vector += 1e-12
            mean += 0.1 * (gradient.vector - mean)
            square += 0.02 * (gradient.vector**2 - square)
            rate = _RATE * (1 - 0.98**step) ** 0.5 / (1 - 0.9**step)
            layers.vector *= 1 - _RATE * _DECAY
            layers.vector -= rate * mean / (np.sqrt(square) + 1e-8)
            average.vector += 5 / (step + 4) * (layers.vector - average.vector)  # favours the late
        stop = validation and stopping.should_stop(validation.loss(predict(average, validation.x)))
        if not validation or stopping.improved:
            best.vector[:] = average.vector
        if stop:
            break
    columns = slice(None) if train.classes else 0
    return FittedModel(
        lambda x: predict(best, x)[:, columns], chosen={"epochs": stopping.best_step}
    )


def _initialise(
    layers: _Layers, train: FitData, variance: float, random: np.random.Generator
) -> None:
    """Random hidden layers, under an output layer that starts as the baseline."""
    first, second, _ = layers.weights
    first[:] = random.normal(scale=max(variance, 1) ** -0.5, size=first.shape)
    second[:] = random.normal(scale=(2 / UNITS) ** 0.5, size=second.shape)
    layers.biases[0][:] = random.normal(scale=0.5, size=UNITS)
    usual = np.average(train.targets, axis=0, weights=train.weight)
    if train.y.ndim > 1:
        usual = np.log(usual + 1e-4) - np.log(1 - usual + 1e-4)
    elif train.classes:
        usual = np.log(usual + 1e-4)
    layers.biases[2][:] = usual
