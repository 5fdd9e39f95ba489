"""How an option is declared, and how its value is checked. Imports nothing heavy."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, get_type_hints

from foldwise_core.errors import UserError
from foldwise_core.wording import join_words, quote, suggest_name

Parser = Callable[[Any], Any]  # takes text or a Python value; raises ValueError with the remedy


@dataclass(frozen=True)
class Option:
    """One option, for the command line (`--test-share`) and for Python (`test_share=`)."""

    metavar: str = ""
    help: str = ""
    parse: Parser = str
    # A flag takes no value. A repeated option is a list in Python, or one value for a list of one.
    form: Literal["single", "flag", "repeated"] = "single"
    words: int = 1  # how many values one use of it takes


def whole_number(least: int) -> Parser:
    def parse(value: object) -> int:
        if not (str(value).isdecimal() and least <= int(str(value)) < 2**31):
            raise ValueError(f"give a whole number from {least} up, not {quote(value)}")
        return int(str(value))

    return parse


def number(value: object) -> float:
    try:
        found = float(str(value))
    except ValueError:
        found = math.nan
    if math.isnan(found):
        raise ValueError(f"give a number, not {quote(value)}")
    return found


def share(value: object) -> float:
    if not 0 < number(value) < 1:
        raise ValueError(f"give a number between 0 and 1, not {quote(value)}")
    return number(value)


def above_zero(value: object) -> float:
    if not 1e-9 <= (amount := number(value)) <= 1e15:
        raise ValueError("must be a number above 0, such as 0.02")
    return amount


def one_of(*choices: str) -> Parser:
    def parse(value: object) -> str:
        if str(value) not in choices:
            raise ValueError(
                f"give one of {join_words(map(quote, choices), 9)}, not {quote(value)}"
            )
        return choices[choices.index(str(value))]

    return parse


def cut_off_rule(value: object) -> str:
    """Spelt as "youden", or with a share, as "sensitivity=0.9"."""
    name, _, wanted = (part.strip() for part in str(value).casefold().partition("="))
    if name == "youden" and not wanted:
        return name
    if name in ("sensitivity", "specificity") and wanted:
        level = number(wanted.removesuffix("%")) / (100 if wanted.endswith("%") else 1)
        if 0 < level <= 1:
            return f"{name}={level}"
    raise ValueError(
        f"give youden, or a share as in sensitivity=0.9 or specificity=90%, not {quote(value)}"
    )


def short_text(most: int) -> Parser:
    def parse(value: object) -> str:
        if len(text := str(value).strip()) > most:
            raise ValueError(f"give at most {most} characters, not {len(text):,}")
        return text

    return parse


def comma_list(value: object) -> tuple[str, ...]:
    """From "a,b" or a list."""
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return tuple(filter(None, (str(item).strip() for item in items)))


def four_words(value: object) -> tuple[str, ...]:
    """NAME, OP, A and B. In Python, B may be a number or a list."""
    if not isinstance(value, list | tuple) or len(value) != 4:
        raise ValueError('give a list of four-part items, such as [("ratio", "over", "a", "b")]')
    return tuple(",".join(comma_list(v)) if isinstance(v, list | tuple) else str(v) for v in value)


def table_source(value: object) -> object:
    """A path. In Python, a DataFrame will do."""
    return Path(value) if isinstance(value, str) else value


def declared_options(declaration: type) -> dict[str, Option]:
    hints = get_type_hints(declaration, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def read_options(declaration: type, given: Mapping[str, Any]) -> SimpleNamespace:
    """Every declared option, checked. One that is not given is None, False or an empty list."""
    declared = declared_options(declaration)
    for name in given.keys() - declared.keys():
        raise UserError(f"There is no option {quote(name)}. {suggest_name(name, declared)}")
    values = {}
    for name, option in declared.items():
        try:
            values[name] = _checked(option, given.get(name))
        except ValueError as error:
            raise UserError(f"For {name}, {error}.") from None
    return SimpleNamespace(**values)


def _checked(option: Option, value: Any) -> Any:
    if option.form == "flag":
        return bool(value)
    if option.form == "single":
        return None if value is None else option.parse(value)
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    lone = isinstance(value, str) or not isinstance(value, Iterable) or hasattr(value, "columns")
    return [] if value is None else [option.parse(item) for item in ([value] if lone else value)]
