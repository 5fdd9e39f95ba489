"""Open the window or run a command. Imports nothing heavy."""

import gc
import io
import multiprocessing
import sys


def main() -> int:
    if sys.stdout is None or sys.stderr is None:  # a windowed build, and its helper processes
        from foldwise_gui.state.paths import log_file

        log = log_file().open("a", encoding="utf-8", buffering=1)
        sys.stdout, sys.stderr = sys.stdout or log, sys.stderr or log
    multiprocessing.freeze_support()
    from foldwise_gui.cli.arguments import COMMANDS, run

    if not sys.argv[1:] or sys.argv[1] not in COMMANDS:
        return run(sys.argv[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):  # a class's name may be outside its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(20_000)  # loading the libraries makes many objects, and no garbage
    status = run(sys.argv[1:])
    gc.freeze()  # or Python searches them all again on its way out
    return status
