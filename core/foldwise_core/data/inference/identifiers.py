"""Tell ID columns and free text from measurements and categories."""

from __future__ import annotations

import re

import numpy as np

from foldwise_core.data.column_names import name_words
from foldwise_core.data.values.cells import TextCells, sample_evenly
from foldwise_core.recipe import Kind

_ID_WORDS = frozenset({"id", "uuid", "guid", "identifier"})
# These name an ID only at the end of a name: "order no", but not "no of orders".
_LAST_ID_WORDS = frozenset(
    {"no", "nr", "num", "number", "key", "code", "ref", "index", "row", "rowid", "serial", "phone"}
    | {"account", "customer", "patient", "case", "record", "unnamed", "#"}
    | {"nbr", "nummer", "numero", "número", "numéro", "codigo", "código", "mrn", "ssn", "sku"}
    | {"client", "member", "parcel", "invoice", "policy"}
)
# Only known stems, since "paid", "humid" and "platinum" end the same way.
_RUN_TOGETHER = re.compile(
    r"(acc(?:oun)?t?|app(?:lication)?|card|case|claim|client|contract|cust(?:omer)?|device|emp"
    r"|employee|hh|household|invoice|item|loan|member|order|parcel|participant|pat(?:ient)?|person"
    r"|policy|product|record|resp(?:ondent)?|row|sample|serial|session|store|student"
    r"|subj(?:ect)?|ticket|trans(?:action)?|user|visit|kunden?|konto|klant|artikel|personal)"
    r"(id|no|nr|nbr|num|number|nummer|key|code|ref)|([cepsu])(id)"
)
_MEASURES = frozenset(
    {"year", "yr", "age", "day", "days", "week", "month", "months", "time", "hours", "minutes"}
    | {"price", "amount", "cost", "value", "sales", "income", "salary", "total", "count", "score"}
    | {"size", "area", "weight", "height", "length", "rank", "x", "y", "target", "label"}
    | {"actual", "predicted", "prediction"}
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_MIN_ROWS = 20  # in fewer, values are all different by chance


def _split_run_together(words: list[str]) -> list[str]:
    """The words, with a last one such as "clientnum" or "pid" taken as two."""
    found = _RUN_TOGETHER.fullmatch(words[-1]) if words else None
    return [*words[:-1], *filter(None, found.groups())] if found else words


def _named_id(words: list[str]) -> bool:
    return bool(words) and not _ID_WORDS.isdisjoint((words[0], words[-1]))


def infer_numeric_kind(name: str, values: np.ndarray) -> Kind:
    """Whole numbers are an ID by their name, or by never repeating where measurements would."""
    head = values[:1000]
    if (head[~np.isnan(head)] % 1).any():
        return "number"
    words = _split_run_together(name_words(name))
    named = _named_id(words)
    hinted = bool(words) and words[-1] in _LAST_ID_WORDS
    if not named and (len(np.unique(head)) < 0.9 * len(head) or _MEASURES.intersection(words)):
        return "number"
    known = values[~np.isnan(values)]
    if not len(known) or (known % 1).any():
        return "number"
    distinct = np.unique(known)
    rows = len(known)
    if named:
        # An ID that repeats names a subject or a shop; its size still means nothing.
        return "id" if len(distinct) >= 0.9 * rows else "category"
    if distinct[0] < 0 or len(distinct) < 0.98 * rows:
        return "number"
    running = distinct[-1] - distinct[0] == rows - 1
    if hinted and (rows >= _MIN_ROWS or running):
        return "id"
    if running and rows >= _MIN_ROWS and distinct[0] <= 1 and (np.diff(known) == 1).all():
        return "id"
    # Measurements packed as closely as the middle half of these would repeat about this often.
    low, high = np.quantile(distinct, [0.25, 0.75])
    expected_repeats = (rows / 2) ** 2 / (2 * (high - low + 1))
    years = distinct[0] >= 1700 and distinct[-1] <= 2100
    return "id" if expected_repeats > 10 * (1 + rows - len(distinct)) and not years else "number"


def infer_string_kind(name: str, cells: TextCells) -> Kind:
    """Whether a column of strings is an ID, free text or a category."""
    distinct, rows = len(cells.texts), len(cells.codes)
    filled = int((cells.codes >= 0).sum())
    words = _split_run_together(name_words(name))
    if _named_id(words) and distinct >= max(3, 0.9 * filled):
        return "id"
    if distinct < 8:
        return "category"
    some = sample_evenly(cells.texts, 300).to_pylist()
    varied = distinct > 0.5 * filled or distinct > max(50, 0.1 * filled) or distinct > 1000
    if varied and "name" not in words[-1:] and _is_prose(some):
        return "text"
    if distinct >= _MIN_ROWS and distinct >= 0.7 * rows:
        return "id"
    numbered = all(re.search(r"\d", text) for text in some)
    return "id" if distinct == rows and numbered else "category"


def _is_prose(texts: list[str]) -> bool:
    """Several words to a cell, unlike codes, and not all capitalised, unlike people's names."""
    if np.mean([len(_UNSPACED.findall(text)) for text in texts]) >= 5:
        return True
    pieces = [piece for text in texts for piece in re.split(r"[\s|;,]+", text)]
    words = [word for piece in pieces if (word := piece.strip("\"'()[].!?:"))[:2].isalpha()]
    each = len(words) / len(texts)
    if each >= 6:
        return True
    return each >= 2 and np.mean([word[0].isupper() for word in words]) < 0.75
