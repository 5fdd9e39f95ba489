"""Open the window or run a command. Imports nothing heavy."""

import multiprocessing
import sys


def main() -> int:
    if sys.stdout is None or sys.stderr is None:  # a windowed build, and its helper processes
        from foldwise_gui.places import log_file

        log = log_file().open("a", encoding="utf-8", buffering=1)
        sys.stdout, sys.stderr = sys.stdout or log, sys.stderr or log
    multiprocessing.freeze_support()
    from foldwise_gui.commands.arguments import run

    return run(sys.argv[1:])
