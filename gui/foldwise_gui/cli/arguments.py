"""The command line. Imports nothing heavy until a command is chosen."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from foldwise_core import __version__
from foldwise_core.errors import UserError
from foldwise_core.tasks import Task

COMMANDS = ("evaluate", "score", "predict")


def run(words: list[str]) -> int:
    if not words or not (words[0] in COMMANDS or words[0].startswith("-")):
        if len(words) > 1:
            parser().parse_args(words)  # explains the mistake, and exits
        from foldwise_gui.shell.app import show_window

        return show_window(Path(words[0]) if words else None)
    options = parser().parse_args(words)
    try:
        if options.command == "evaluate":
            from foldwise_gui.cli.evaluate import evaluate

            return 0 if evaluate(options) else 1
        if options.command == "score":
            from foldwise_gui.cli.score import score

            score(options)
        else:
            from foldwise_gui.cli.predict import predict

            predict(options)
    except UserError as error:
        print(f"foldwise: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("foldwise: stopped", file=sys.stderr)
        return 130
    return 0


def parser() -> argparse.ArgumentParser:
    # Abbreviations are off because a later option could make one ambiguous and break a script.
    top = argparse.ArgumentParser(
        prog="foldwise",
        usage="foldwise [FILE]\n       foldwise {evaluate,score,predict} ...",
        description="Find out how well a model really does. With no command, the window opens.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"Foldwise {__version__}")
    commands = top.add_subparsers(dest="command", required=True, prog="foldwise")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text, allow_abbrev=False)

    _evaluate(command("evaluate", "train and test models"))
    _score(command("score", "judge predictions made elsewhere"))
    predict = command("predict", "apply a project's chosen model to new rows")
    predict.add_argument("project", type=Path, metavar="PROJECT")
    _reading(predict)
    predict.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV to write")
    return top


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**31):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} up, not {text!r}")
        return int(text)

    return read


def _share(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) < 1):
        raise argparse.ArgumentTypeError(f"give a number between 0 and 1, not {text!r}")
    return float(text)


def _reading(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE")
    add = command.add_argument_group(
        "reading the file (by default, worked out from it)"
    ).add_argument
    add("--sheet", metavar="NAME")
    add("--header-row", type=_whole(0), metavar="N", help="counted from 1; 0 means no header")
    add("--separator", metavar="CHARACTER", help="such as ; or tab")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--date-order", choices=("day-first", "month-first"))


def _judging(command: argparse.ArgumentParser) -> None:
    _reading(command)
    add = command.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add(
        "--task", type=Task, choices=tuple(map(str, Task)), help="default: inferred from the target"
    )
    add("--positive", metavar="CLASS", help="the class to look for")
    add("--metric", metavar="NAME", help="the headline metric, as named in scores.csv")
    add("--threshold", type=float, metavar="SCORE", help="flag rows from this score up")
    add("--fold-column", metavar="COL", help="the folds are given in this column")
    add("--group", metavar="COL", help="rows with the same value belong to one subject")
    add("--fix", action="append", default=[], metavar="CODE", help="apply a finding's fix; repeats")
    add("--no-charts", action="store_true", help="skip pictures and reports, never a CSV")
    add("--save", type=Path, metavar="PROJECT", help="also save a .foldwise project")


def _evaluate(command: argparse.ArgumentParser) -> None:
    _judging(command)
    add = command.add_argument
    add("--target", action="append", default=[], metavar="COL", help="repeated for multi-label")
    add("--ignore", action="append", default=[], metavar="COL", help="leave a column out; repeats")
    add("--kind", action="append", default=[], metavar="COL=KIND", help="number, category, text...")
    add("--models", metavar="A,B", help="default: a quick set; the baseline always runs")
    add("--set", action="append", default=[], metavar="MODEL.SETTING=VALUE", help="repeats")
    add("--tune", action="store_true", help="search for settings inside each fold")
    add("--select", type=_whole(1), metavar="N", help="keep the N best inputs, inside each fold")
    add("--max-words", type=_whole(1), metavar="N", help="for free text; default 50,000")
    add("--clusters", type=_whole(2), metavar="N", help="the number of clusters")
    add("--split", choices=("kfold", "holdout", "loo", "time"), help="default: kfold")
    add("--folds", type=_whole(2), metavar="N", help="default: 10")
    add("--repeats", type=_whole(1), metavar="N", help="default: 1")
    add("--seed", type=_whole(0), metavar="N", help="default: 0")
    add("--test-share", type=_share, metavar="SHARE", help="for a hold-out; default: 0.1")
    add("--no-stratify", action="store_true", help="plain folds, whatever the classes")
    add("--time", metavar="COL", help="test on later rows, ordered by this column")
    add("--test-file", type=Path, metavar="FILE", help="test on this file's rows")
    add("--sample", type=_whole(2), metavar="N", help="use N rows, drawn at random")
    add("--no-learning-curve", action="store_true")
    add("--workers", type=_whole(1), metavar="N", help="default: one for each core")
    add("--cluster", metavar="ADDRESS", help="run on this Dask scheduler; the data is sent there")


def _score(command: argparse.ArgumentParser) -> None:
    _judging(command)
    add = command.add_argument
    add("--actual", action="append", default=[], metavar="COL", help="what really happened")
    add("--predicted", action="append", default=[], metavar="COL", help="repeated for each model")
    add("--score", action="append", default=[], metavar="[CLASS=]COL", help="repeats")
    add("--count", metavar="COL", help="each row stands for that many cases")
    add("--scores-file", type=Path, metavar="FILE", help="multi-label scores, row for row")
    add("--predictions-file", type=Path, metavar="FILE", help="predictions to join by --id")
    add("--id", metavar="COL", help="the column that both files share")
