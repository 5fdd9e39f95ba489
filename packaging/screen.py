"""Work the real window on a virtual X screen, by real key presses. Needs Xvfb and xdotool."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")
PATIENCE = 600.0  # seconds
AVAILABLE = bool(shutil.which("Xvfb") and shutil.which("xdotool"))
# With a key for é, since a busy program misses the letters that xdotool maps as it types.
_KEYBOARD = """xkb_keymap {
    xkb_keycodes { include "evdev" };
    xkb_types { include "complete" };
    xkb_compat { include "complete" };
    xkb_symbols { include "pc+us" key <TLDE> { [ eacute, Eacute ] }; };
};"""


def wait_for(what: str, look: Callable[[], T], patience: float = PATIENCE) -> T:
    deadline = time.monotonic() + patience
    while not (seen := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.25)
    return seen


def survivors(processes: Sequence[psutil.Process], patience: float = 15.0) -> list[psutil.Process]:
    """Those that do not end by themselves."""

    def living() -> Iterator[psutil.Process]:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    yield process

    with suppress(TimeoutError):
        wait_for("the processes to end", lambda: not any(living()), patience)
    return list(living())


@contextmanager
def running(
    command: Sequence[str | Path], environment: Mapping[str, str]
) -> Iterator[psutil.Popen]:
    process = psutil.Popen(command, env=environment, stdin=subprocess.DEVNULL)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()


@dataclass(frozen=True)
class Screen:
    display: str

    def windows(self, title: str) -> list[str]:
        return self.xdotool("search", "--onlyvisible", "--name", title).split()

    def focus(self, title: str) -> None:
        """There is no window manager to do it."""
        window = wait_for(f"a window called {title}", lambda: self.windows(title))[-1]
        self.xdotool("windowfocus", "--sync", window)

    def press(self, keys: str) -> None:
        self.xdotool("key", keys)

    def press_until(self, keys: str, what: str, look: Callable[[], object]) -> None:
        """For a key that does nothing while the window is busy."""

        def press_and_look() -> object:
            self.press(keys)
            with suppress(TimeoutError):
                return wait_for(what, look, 2)
            return None

        wait_for(what, press_and_look)

    def answer(self, title: str, text: str) -> None:
        self.focus(title)
        self.xdotool("key", "Home", "shift+End")  # to replace the name that is suggested
        self.xdotool("type", text)
        self.press("Return")
        wait_for(f"{title} to close", lambda: not self.windows(title))

    def xdotool(self, *words: str) -> str:
        environment = {**os.environ, "DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        return subprocess.run(
            ["xdotool", *words], env=environment, capture_output=True, text=True, timeout=PATIENCE
        ).stdout


@contextmanager
def virtual_screen() -> Iterator[Screen]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            display = f":{server.stdout.readline().strip()}"
            subprocess.run(["xkbcomp", "-w0", "-", display], input=_KEYBOARD, text=True, check=True)
            yield Screen(display)
        finally:
            server.terminate()
