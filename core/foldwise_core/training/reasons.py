"""Each row's reasons: its largest contributions and, for a text, the words behind them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.mixing import in_vocabulary_of
from foldwise_core.training.column_groups import group_columns
from foldwise_core.training.contributions import Contributions, Explainer
from foldwise_core.training.fold import Fold
from foldwise_core.training.requests import ReasonsRequest, RowRequest
from foldwise_core.wording import FILLER_WORDS

_WORDS_TRIED = 8  # of each text
_WORDS_NAMED = 3
_LEAST_STRENGTH = 0.15  # of that of the text's strongest word; weaker ones are mostly chance
_TEXTS_AT_ONCE = 5_000
_PEERS, _SPARE = 400, 9  # training rows to compare with; further columns that may be chosen
_MAJOR = 2 / 3  # of a row's largest reason: one as large is given whoever shares it
_SHARED = 0.1  # the weight of a reason that every neighbour has too
_AGAINST = 0.3  # that of one that pulls against the row's prediction
_Peers = tuple[np.ndarray, np.ndarray]  # their sorted standing, and each column's group's total


def main_reasons(fold: Fold, explainer: Explainer, request: ReasonsRequest) -> pd.DataFrame:
    """row (of the test rows), place (0 first), source, contribution, output, words, others, exact.

    Columns that say the same thing make one reason, or they would repeat or cancel each other.
    Its source is the one that does most, and `others` names the rest.
    The largest are always given. The others favour what rows with a like prediction do not share.
    """
    pieces, strength = [], _word_strength(fold)
    groups, peers = group_columns(fold.preprocessor.training), None
    size = min(explainer.rows_at_once, _TEXTS_AT_ONCE if len(strength) else len(fold.test))
    for start in range(0, len(fold.test), size):
        inputs = fold.context.inputs.take(fold.test[start : start + size])
        found = explainer.explain(inputs, request.output)
        found = replace(found, values=_pooled(found.values, groups))
        sources = np.argsort(-np.abs(found.values), axis=1, kind="stable")
        if 1 < request.count < len(np.unique(groups)):
            peers = peers or _peers(fold, explainer, request.output, groups)
            sources = _most_telling(found, sources, peers, request.count)
        sources = sources[:, : request.count]
        table = _table(explainer, inputs, found, sources, strength)
        pieces.append(table.assign(row=table["row"] + start))
    reasons = pd.concat(pieces, ignore_index=True)
    others = {s: _others(fold.context.inputs.names, groups, s) for s in reasons["source"].unique()}
    return reasons.assign(others=reasons["source"].map(others), exact=explainer.exact)


def _peers(fold: Fold, explainer: Explainer, output: int | None, groups: np.ndarray) -> _Peers:
    """Some training rows, so that a row's reasons do not depend on what else is in its file."""
    most = min(_PEERS if explainer.exact else _PEERS // 4, explainer.rows_at_once)
    rows = fold.sample[:: -(-len(fold.sample) // most)]
    found = explainer.explain(fold.context.inputs.take(rows), output)
    order = np.argsort(_standing(found), kind="stable")
    totals = pd.DataFrame(found.values.T).groupby(groups).transform("sum").to_numpy().T
    return _standing(found)[order], totals[order]


def _standing(found: Contributions) -> np.ndarray:
    """Sorts rows by the class explained, and then by its probability."""
    return 2 * found.output + found.predicted


def _most_telling(
    found: Contributions, by_size: np.ndarray, peers: _Peers, count: int
) -> np.ndarray:
    """Each row's `count` sources, largest first: by size times rarity among its neighbours."""
    candidates, (standing, theirs) = by_size[:, : count + _SPARE], peers
    mine = np.take_along_axis(found.values, candidates, axis=1)
    near = max(len(standing) // 8, 1)
    first = np.clip(standing.searchsorted(_standing(found)) - near // 2, 0, len(standing) - near)
    alike = (theirs[first[:, None] + n, candidates] * mine >= mine**2 / 2 for n in range(near))
    rarity = 1 - sum(alike) / near
    against = mine * (found.predicted - found.typical)[:, None] < 0
    merit = np.abs(mine) * (_SHARED + rarity) * np.where(against, _AGAINST, 1)
    merit[np.abs(mine) >= _MAJOR * np.abs(mine[:, :1])] = np.inf
    kept = np.sort(np.argsort(-merit, axis=1, kind="stable")[:, :count], axis=1)
    return np.take_along_axis(candidates, kept, axis=1)


def _pooled(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's total, given to its member that goes furthest in the total's direction."""
    pooled, rows = values.copy(), np.arange(len(values))
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        total = values[:, members].sum(axis=1)
        pooled[:, members] = 0
        pooled[rows, members[(values[:, members] * total[:, None]).argmax(axis=1)]] = total
    return pooled


def _others(names: tuple[str, ...], groups: np.ndarray, source: int) -> str:
    others = [names[other] for other in np.flatnonzero(groups == groups[source]) if other != source]
    return f"{len(others)} related columns" if len(others) > 1 else "".join(others)


def all_reasons(fold: Fold, explainer: Explainer, request: RowRequest) -> dict[str, pd.DataFrame]:
    """Every column's contribution in each row, and what they add up to."""
    inputs = in_vocabulary_of(request.inputs, fold.context.inputs)
    answers = explainer.predict(inputs)
    output = int(answers[0].argmax()) if request.output is None else request.output
    found = explainer.explain(inputs, output)
    sources = np.tile(np.arange(len(inputs.names)), (len(inputs), 1))
    totals = {
        "output": output,
        "likeliest": answers.argmax(axis=1),
        "typical": found.typical,
        "others": found.others,
        "predicted": found.predicted,
        "exact": explainer.exact,
    }
    return {
        "reasons": _table(explainer, inputs, found, sources, _word_strength(fold)),
        "totals": pd.DataFrame(totals),
    }


def _table(
    explainer: Explainer,
    inputs: Inputs,
    found: Contributions,
    sources: np.ndarray,
    strength: np.ndarray,
) -> pd.DataFrame:
    row, place = np.divmod(np.arange(sources.size), sources.shape[1])
    source = sources.ravel()
    contribution = found.values[row, source]
    words = np.full(len(row), "", dtype=object)
    for text in np.unique(inputs.word_source):
        if len(mine := np.flatnonzero((source == text) & (contribution != 0))):
            its = strength * (inputs.word_source == text)
            rows, signs = row[mine], np.sign(contribution[mine])
            words[mine] = _telling_words(
                explainer, inputs.take(rows), found.output[rows], signs, its
            )
    columns = {"row": row, "place": place, "source": source, "contribution": contribution}
    return pd.DataFrame(columns | {"output": found.output[row], "words": words})


def _word_strength(fold: Fold) -> np.ndarray:
    """How far each word goes with the answers of the training rows; 0 if it is never named."""
    preprocessor, context = fold.preprocessor, fold.context
    strength, kept = np.zeros(len(context.inputs.words)), preprocessor.vocabulary.kept
    if len(kept):
        assert context.actual is not None
        y = context.actual[fold.train]
        if y.ndim == 1 and context.classes:
            y = y[:, None] == np.arange(len(context.classes))
        y = y.reshape(len(y), -1)
        present = preprocessor.training.counts[:, kept].sign()
        texts = np.asarray(present.sum(axis=0)).ravel()
        excess = present.T @ (y - y.mean(axis=0))
        strength[kept] = (excess**2).sum(axis=1) / texts + np.finfo(float).tiny
        strength[np.isin(np.array(context.inputs.words, dtype=object), FILLER_WORDS)] = 0
    return strength


def _telling_words(
    explainer: Explainer,
    inputs: Inputs,
    outputs: np.ndarray,
    signs: np.ndarray,
    strength: np.ndarray,
) -> list[str]:
    """For each row, the words whose removal most undoes its contribution, joined by spaces."""
    cells = inputs.counts.tocoo()
    order = np.lexsort((-strength[cells.col], cells.row))
    strongest = np.zeros(len(outputs))
    np.maximum.at(strongest, cells.row, strength[cells.col])
    order = order[strength[cells.col[order]] > _LEAST_STRENGTH * strongest[cells.row[order]]]
    order = order[_places_in_row(cells.row[order]) < _WORDS_TRIED]
    row, word, trial = cells.row[order], cells.col[order], np.arange(len(order))
    named: list[list[str]] = [[] for _ in outputs]
    if len(order):
        copies = inputs.take(row)
        removed = sparse.csr_matrix((cells.data[order], (trial, word)), shape=copies.counts.shape)
        without = explainer.predict(replace(copies, counts=copies.counts - removed))
        loss = (
            explainer.predict(inputs)[row, outputs[row]] - without[trial, outputs[row]]
        ) * signs[row]
        largest = np.zeros(len(outputs))
        np.maximum.at(largest, row, loss)
        order = np.lexsort((-loss, row))
        order = order[(loss[order] > 0) & (loss[order] >= largest[row[order]] / 10)]
        for place in order[_places_in_row(row[order]) < _WORDS_NAMED]:
            named[row[place]].append(inputs.words[word[place]])
    return [" ".join(words) for words in named]


def _places_in_row(rows: np.ndarray) -> np.ndarray:
    """0, 1, 2... within each run of a sorted array."""
    return np.arange(len(rows)) - np.searchsorted(rows, rows)
