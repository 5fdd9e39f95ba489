"""The user's word for a row and their currency: as given, or else as the file shows them."""

from __future__ import annotations

import re
from collections.abc import Iterable

import pyarrow as pa

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.study.study import Study
from foldwise_core.wording import Noun

# Only known nouns, or "unique_id" would give "uniques".
_NOUNS = (
    "account applicant application article booking borrower building call candidate car case child "
    "claim client company contract customer delivery device document donor driver email employee "
    "essay flight guest home house household image incident invoice item lead listing loan machine "
    "member message order parcel participant passenger patient payment person player policy "
    "product project property pupil question request respondent review sample school session "
    "shipment shop shopper store student subscriber supplier tenant ticket transaction trip user "
    "vehicle visit visitor"
)
_SHORT = {"cust": "customer", "emp": "employee", "acct": "account", "txn": "transaction"}
_ID_NAME = re.compile(
    rf"(?:id)?({'|'.join([*_NOUNS.split(), *_SHORT])})"
    r"(?:id|no|nr|nbr|num|number|key|code|ref|name|uuid|#)?"
)
_SIGN_IN_NAME = re.compile(r"[€£¥₹$]|(?<![A-Za-z])(?:EUR|USD|GBP|CHF)(?![A-Za-z])", re.I)
_SIGNS = {"EUR": "€", "USD": "$", "GBP": "£"}
_CELLS_READ = 50


def guess_row_name(table: Table) -> str:
    """From the first column that names each row once, as `customer_id` does; else ""."""
    for column in table.columns:
        named = column.kind == "id" and _ID_NAME.fullmatch("".join(name_words(column.name)))
        if named and column.values.nunique() >= 0.99 * column.values.count():
            return _SHORT.get(named[1], named[1])
    return ""


def row_noun(study: Study) -> Noun:
    given = study.recipe.judging.row_name
    if given is None and study.design.counts is None:
        return Noun.of(guess_row_name(study.data.table))
    return Noun.of(given or "")


def currency_in(texts: Iterable[str]) -> str:
    """The one currency that some amounts are written in; "" for none or several."""
    return _only(read_numbers(pa.array(list(texts), pa.string())).units)


def currency_of(columns: Iterable[Column]) -> str:
    """The one currency that the cells or the names of the columns of numbers show."""
    signs = []
    for column in columns:
        if column.kind == "number":
            signs += [sign.upper() for sign in _SIGN_IN_NAME.findall(column.name)]
            if column.written is not None:
                signs.append(currency_in(column.written.cat.categories[:_CELLS_READ]))
    return _only(signs)


def _only(signs: Iterable[str]) -> str:
    found = {_SIGNS.get(sign, sign) for sign in signs} - {"", "%"}
    return found.pop() if len(found) == 1 else ""
