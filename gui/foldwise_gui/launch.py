"""Open the window or run a command. Imports nothing heavy."""

import multiprocessing
import sys


def main() -> int:
    multiprocessing.freeze_support()
    from foldwise_gui.commands.arguments import run

    return run(sys.argv[1:])
