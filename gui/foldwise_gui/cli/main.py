"""Run one command. Nothing heavy is imported until its arguments have been accepted."""

import sys

from foldwise_core.errors import UserError
from foldwise_gui.cli.arguments import make_parser


def run_command(words: list[str]) -> int:
    """Returns the exit status."""
    arguments = make_parser().parse_args(words)
    try:
        from foldwise_gui.cli import commands

        return getattr(commands, arguments.command)(arguments)
    except UserError as error:
        print(f"foldwise: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("foldwise: stopped", file=sys.stderr)
        return 130
