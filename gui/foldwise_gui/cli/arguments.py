"""The command line's grammar, made from the declared options. Imports nothing heavy."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from foldwise_core import __version__
from foldwise_core.api.option_types import Option, declared_options
from foldwise_core.api.options import (
    AgreeOptions,
    CompareOptions,
    EvaluateOptions,
    PredictOptions,
    RecheckOptions,
    ScoreOptions,
    WordingOptions,
)


@dataclass(frozen=True)
class Subcommand:
    """A command's arguments. Its work is the function of the same name in `cli.commands`."""

    help: str
    paths: tuple[str, ...]  # the positional arguments
    options: type | None = None
    writes_folder: bool = True  # else one file of rows
    saves: bool = False


SUBCOMMANDS = {
    "evaluate": Subcommand("train and test models", ("file",), EvaluateOptions, saves=True),
    "score": Subcommand("judge predictions made elsewhere", ("file",), ScoreOptions, saves=True),
    "agree": Subcommand(
        "compare raters, when none is the truth", ("file",), AgreeOptions, saves=True
    ),
    "compare": Subcommand(
        "compare systems' results on the same items", ("file",), CompareOptions, saves=True
    ),
    "predict": Subcommand(
        "apply a project's chosen model to new rows",
        ("project", "file"),
        PredictOptions,
        writes_folder=False,
    ),
    "recheck": Subcommand(
        "judge a project's model on later rows, learning nothing from them",
        ("project", "file"),
        RecheckOptions,
        saves=True,
    ),
    "export": Subcommand(
        "write the report of a saved project, fitting nothing", ("project",), WordingOptions
    ),
}


def make_parser() -> argparse.ArgumentParser:
    # Abbreviations are off because a later option could make one ambiguous and break a script.
    top = argparse.ArgumentParser(
        prog="foldwise",
        usage=f"foldwise [FILE]\n       foldwise {{{','.join(SUBCOMMANDS)}}} ...",
        description="Find out how well a model really does. With no command, the window opens.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"Foldwise {__version__}")
    parsers = top.add_subparsers(dest="command", required=True, prog="foldwise")
    for name, command in SUBCOMMANDS.items():
        parser = parsers.add_parser(
            name, help=command.help, description=command.help, allow_abbrev=False
        )
        _add_arguments(parser, command)
    return top


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The command's declared options, as the API takes them."""
    declaration = SUBCOMMANDS[arguments.command].options
    return {name: getattr(arguments, name) for name in declared_options(declaration or object)}


def _add_arguments(parser: argparse.ArgumentParser, command: Subcommand) -> None:
    add = parser.add_argument
    for name in command.paths:
        add(name, type=Path, metavar=name.upper())
    if command.writes_folder:
        add("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
        add("--no-charts", action="store_true", help="skip pictures and reports, never a CSV")
    else:
        add("--out", type=Path, required=True, metavar="FILE", help="the .csv or .xlsx to write")
    if command.saves:
        add("--save", type=Path, metavar="PROJECT", help="also save a .foldwise project")
    for name, option in declared_options(command.options or object).items():
        add(f"--{name.replace('_', '-')}", **_argparse_settings(option))


def _argparse_settings(option: Option) -> dict[str, Any]:
    text = option.help.replace("%", "%%")
    if option.form == "flag":
        return {"action": "store_true", "help": text}
    settings: dict[str, Any] = {
        "metavar": option.metavar,
        "type": partial(_parse, option),
        "help": text,
    }
    if option.words > 1:
        settings |= {"nargs": option.words, "metavar": tuple(option.metavar.split()), "type": str}
    if option.form == "repeated":
        settings |= {"action": "append", "help": f"{text}; repeats"}
    return settings


def _parse(option: Option, text: str) -> Any:
    try:
        return option.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
