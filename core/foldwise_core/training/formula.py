"""A model as people can read it: a linear model's coefficients, or a tree's first rules."""

from __future__ import annotations

import calendar
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise_core.format_values import format_amount
from foldwise_core.models.spec import FittedModel, ModelSpec, TreeSplits
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.origins import FeatureOrigin, feature_origins
from foldwise_core.training.fold import Fold
from foldwise_core.training.requests import FormulaRequest
from foldwise_core.wording import quote

_MOST_LISTED = 4  # values in one condition
_DATE_PARTS = {
    "number": ("", "day of the month"),
    "category": ("month", "weekday", "hour"),
}
_DATE_VALUES = {
    "month": tuple(calendar.month_name[1:]),
    "weekday": tuple(calendar.day_name),
    "hour": tuple(f"{hour}:00" for hour in range(24)),
}


@dataclass(frozen=True)
class FeatureName:
    """What a feature is called, and how its values read."""

    column: str
    part: str  # of a date, or "meaning" of a text
    is_date: bool
    values: tuple[str, ...]  # by code

    @property
    def title(self) -> str:
        return f"{self.column} ({self.part})" if self.part else self.column

    def number(self, value: float) -> str:
        if self.is_date:
            return str(pd.Timestamp(round(value * 86_400), unit="s")).removesuffix(" 00:00:00")
        return format_amount(value)


def read_formula(
    fold: Fold, model: ModelSpec, fitted: FittedModel, request: FormulaRequest
) -> dict[str, pd.DataFrame]:
    """The table "coefficients" or "rules", or nothing for a model that has neither."""
    origins = feature_origins(fold.preprocessor, model.input_format)
    if origins and fitted.coefficients is not None:
        table = _coefficients(fold, fitted.coefficients, origins, request)
        if fitted.log_sign:  # the weights are then the logarithms of factors
            table = table.assign(weight=fitted.log_sign * table["weight"], multiplies=True)
        return {"coefficients": table}
    if origins and fitted.splits:
        return {"rules": _rules(fold, model, fitted.splits(), origins, request)}
    return {}


def _name(origin: FeatureOrigin, inputs: Inputs, request: FormulaRequest) -> FeatureName:
    kind, part = request.kinds[origin.source], ""
    is_category = origin.kind == "category"
    if kind == "date":
        sources = inputs.code_source if is_category else inputs.number_source
        place = origin.line - int(np.argmax(sources == origin.source))
        part = _DATE_PARTS["category" if is_category else "number"][place]
    elif kind == "text" and origin.kind != "word":
        part = "meaning"
    return FeatureName(
        column=inputs.names[origin.source],
        part=part,
        is_date=kind == "date" and not part,
        values=("missing", *_DATE_VALUES.get(part, request.values[origin.source])),
    )


def _coefficients(
    fold: Fold, weights: np.ndarray, origins: list[FeatureOrigin], request: FormulaRequest
) -> pd.DataFrame:
    """output, column, term, change, rows, weight. Two classes' weights differ by their log-odds."""
    preprocessor, outputs = fold.preprocessor, fold.context.classes or ("",)
    inputs, encoders = preprocessor.training, {c.line: c for c in preprocessor.levels}
    binary = set(preprocessor.numbers.kept[preprocessor.numbers.binary])
    weights = weights / 2 if fold.has_two_classes else weights
    commonest: dict[int, np.ndarray] = {}
    found = []
    for origin, weight in zip(origins, weights.T.astype(float), strict=True):
        if request.kinds[origin.source] == "text":
            continue
        name, weight, code = _name(origin, inputs, request), weight * origin.scale, 0
        if origin.kind == "missing":
            change, rows = "missing, against the median", np.isnan(inputs.numbers[origin.line])
        elif origin.kind == "number" and origin.line in binary and not name.is_date:
            change, rows = "1, against 0", inputs.numbers[origin.line] == 1
        elif origin.kind == "number":
            step = 10.0 ** np.floor(np.log10(1 / origin.scale))
            if not (np.nan_to_num(inputs.numbers[origin.line]) % 1).any():
                step = max(step, 1.0)  # a count has no tenths
            later = f"{format_amount(step)} {'day' if step == 1 else 'days'} later"
            change, weight = later if name.is_date else f"{format_amount(step)} more", weight * step
            rows = ~np.isnan(inputs.numbers[origin.line])
        elif origin.slot == 0:
            commonest[origin.line] = weight
            continue
        else:
            code, usual = (
                int(np.argmax(encoders[origin.line].slots == s)) for s in (origin.slot, 0)
            )
            change = f"{name.values[code]}, against {name.values[usual]}"
            weight, rows = weight - commonest.get(origin.line, 0), inputs.codes[origin.line] == code
        order = origin.source, origin.kind == "category", origin.line, code
        found += [
            (order, output, name.column, name.title, change, int(rows.sum()), its)
            for output, its in zip(outputs, weight, strict=True)
        ]
    terms = [term[1:] for term in sorted(found, key=lambda term: term[0])]
    return pd.DataFrame(terms, columns=["output", "column", "term", "change", "rows", "weight"])


def _rules(
    fold: Fold,
    model: ModelSpec,
    trees: list[TreeSplits],
    origins: list[FeatureOrigin],
    request: FormulaRequest,
) -> pd.DataFrame:
    """output, rule (a condition a line), rows, and the outcome's rate or mean as value."""
    context, inputs = fold.context, fold.preprocessor.training
    assert context.actual is not None
    x, y = fold.matrix(model.input_format, "train"), context.actual[fold.train]
    weight = context.design.take(fold.train).at_horizon().weights(len(y))

    def branches(
        splits: TreeSplits, path: tuple[bool, ...], rows: np.ndarray, said: dict[int, str]
    ) -> Iterator[tuple[str, np.ndarray]]:
        if path not in splits:
            yield (
                "\n".join(" ".join(condition.split()) for condition in said.values())
                or "Every row",
                rows,
            )
            return
        feature, threshold = splits[path]
        line = x[:, feature]
        line = line.toarray().ravel() if sparse.issparse(line) else line
        for above in (False, True):
            branch = (*path, above)
            # All that the branch says of this feature, so that its splits make one condition.
            meets = np.ones(len(line), dtype=bool)
            for depth, side in enumerate(branch):
                if splits[branch[:depth]][0] == feature:
                    meets &= (line > splits[branch[:depth]][1]) == side
            origin, inside = origins[feature], rows & ((line > threshold) == above)
            condition = _condition(origin, _name(origin, inputs, request), inputs, meets)
            yield from branches(splits, branch, inside, said | {feature: condition})

    found = []
    for place, output in enumerate(context.classes or ("",)):
        outcome = y[:, place] if y.ndim > 1 else y == place if context.classes else y
        splits = trees[place if y.ndim > 1 else 0]
        found += [
            (output, rule, int(rows.sum()), float(np.average(outcome[rows], 0, weight[rows])))
            for rule, rows in branches(splits, (), np.ones(len(y), dtype=bool), {})
            if weight[rows].any()
        ]
    return pd.DataFrame(found, columns=["output", "rule", "rows", "value"])


def _condition(origin: FeatureOrigin, name: FeatureName, inputs: Inputs, meets: np.ndarray) -> str:
    """What sets the rows that meet a condition apart from the others, in the user's values."""
    if not meets.any():
        return ""
    if name.part == "meaning":
        return f"{name.column} is of a certain meaning"
    if origin.kind == "category":
        codes = inputs.codes[origin.line]
        inside, outside = np.unique(codes[meets]), np.unique(codes[~meets])
        if len(outside) < len(inside) and len(inside) > 2:
            return f"{name.title} is not {_either([name.values[code] for code in outside])}"
        return f"{name.title} is {_either([name.values[code] for code in inside])}"
    if origin.kind == "word":
        times = inputs.counts[:, origin.line].toarray().ravel()
        word, fewest = quote(inputs.words[origin.line]), times[meets].min()
        if not times[meets].any():
            return f"{name.title} lacks {word}"
        if fewest == 1 and not times[~meets].any():
            return f"{name.title} has {word}"
        return f"the count of {word} in {name.title} {_span(times, meets, name)}"
    return f"{name.title} {_span(inputs.numbers[origin.line], meets, name)}"


def _span(values: np.ndarray, meets: np.ndarray, name: FeatureName) -> str:
    known = ~np.isnan(values)
    inside, outside = values[meets & known], values[~meets & known]
    if not len(inside):
        return "is missing"
    low, high = name.number(inside.min()), name.number(inside.max())
    from_below, from_above = (outside < inside.min()).any(), (outside > inside.max()).any()
    if not len(outside):
        span = "is not missing"
    elif low == high:
        span = f"is {low}"
    elif from_below and from_above:
        span = f"is {low} to {high}"
    elif name.is_date:
        span = f"is {low} or later" if from_below else f"is {high} or earlier"
    else:
        span = f"≥ {low}" if from_below else f"≤ {high}"
    return f"{span} or missing" if (meets & ~known).any() else span


def _either(values: list[str]) -> str:
    if len(values) > _MOST_LISTED + 1:
        values = [*values[:_MOST_LISTED], f"{len(values) - _MOST_LISTED:,} more"]
    return " or ".join(filter(None, [", ".join(values[:-1]), values[-1]]))
