"""Open the window or run a command. Imports nothing heavy."""

import gc
import io
import multiprocessing
import os
import sys
from pathlib import Path


def main() -> int:
    if sys.stdout is None or sys.stderr is None:  # a windowed build, and its helper processes
        from foldwise_gui.state.paths import open_log

        log = open_log()
        sys.stdout, sys.stderr = sys.stdout or log, sys.stderr or log
    multiprocessing.freeze_support()
    # Scoring makes many small matrix products, for which waking threads takes longer than the work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from foldwise_gui.cli.arguments import SUBCOMMANDS
    from foldwise_gui.cli.main import run_command

    words = sys.argv[1:]
    if len(words) < 2 and not any(word in SUBCOMMANDS or word.startswith("-") for word in words):
        from foldwise_gui.shell.app import show_window

        return show_window(Path(words[0]) if words else None)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class's name may be outside its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(20_000)  # loading the libraries makes many objects, and no garbage
    status = run_command(words)
    gc.freeze()  # or Python searches them all again on its way out
    return status
