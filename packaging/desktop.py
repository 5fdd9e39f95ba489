"""What a user does in the real window, by key presses alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from screen import PATIENCE, Screen, running, survivors, wait_for


@dataclass(frozen=True)
class Desktop:
    """A user's screen and home folder, and the way to start Foldwise there."""

    screen: Screen
    home: Path
    command: Sequence[str | Path]
    environment: Mapping[str, str]
    spell: Callable[[Path], str] = str  # a path, as the app's system writes it
    helpers: Callable[[psutil.Process], list[psutil.Process]] = psutil.Process.children

    @contextmanager
    def window(self, *files: Path) -> Iterator[psutil.Process]:
        """Start Foldwise. Afterwards it must quit cleanly, and leave no process behind."""
        (self.home / "Documents").mkdir(parents=True, exist_ok=True)
        own = {"FOLDWISE_HOME": self.spell(self.home), "DISPLAY": self.screen.display}
        environment = {"HOME": str(self.home), **self.environment, **own}
        with running([*self.command, *map(self.spell, files)], environment) as app:
            self.screen.focus(f"^{files[0].stem}" if files else "^Foldwise$")
            yield app
            helpers = self.helpers(app)
            self.screen.focus(" Foldwise$")
            self.screen.press("ctrl+q")
            assert app.wait(PATIENCE) == 0
        log = (self.home / "foldwise.log").read_text(encoding="utf-8")
        assert "Traceback" not in log, log
        assert helpers and not survivors(helpers)

    def open(self, data: Path) -> None:
        self.screen.press_until("ctrl+o", "Open", lambda: self.screen.windows("Open data"))
        self.screen.answer("Open data", self.spell(data))
        self.screen.focus(f"^{data.stem}")

    def export(self, name: str) -> Path:
        report = self.home / "Documents" / "Foldwise reports" / name
        self.screen.press_until("ctrl+e", "the export to start", report.exists)
        wait_for("the report", (report / "tables" / "summary.json").exists)
        return report

    def save(self, project: Path) -> None:
        self.screen.press_until("ctrl+s", "Save", lambda: self.screen.windows("Save the project"))
        self.screen.answer("Save the project", self.spell(project))
        wait_for("the save", lambda: project.exists() and not self.screen.windows("not saved"))


def do_main_job(desktop: Desktop, data: Path, project: Path) -> Path:
    """Open, Run, Export, Save and Quit. Returns the report's folder."""
    with desktop.window():
        desktop.open(data)
        desktop.screen.press("ctrl+r")
        report = desktop.export(data.stem)
        desktop.save(project)
    return report


def reopen_and_stop(desktop: Desktop, project: Path, slow_data: Path) -> Path:
    """Export a saved project, then stop a long run. Returns the report's folder."""
    screen = desktop.screen
    with desktop.window(project) as app:
        report = desktop.export(project.stem)
        desktop.open(slow_data)
        workers = desktop.helpers(app)
        before = _processor_seconds(workers)
        screen.press("ctrl+r")
        wait_for("the fits", lambda: _processor_seconds(workers) > before + 10)
        screen.press("ctrl+period")
        wait_for("Stop to end a fit", lambda: len(survivors(workers, 0)) < len(workers), 60)
        screen.press_until("ctrl+o", "the run to end", lambda: screen.windows("Open data"))
        screen.focus("Open data")
        screen.press_until("Escape", "Open to close", lambda: not screen.windows("Open data"))
        screen.focus(f"^{slow_data.stem}")
        desktop.save(project.with_stem("stopped"))
    return report


def _processor_seconds(processes: Sequence[psutil.Process]) -> float:
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += process.cpu_times().user
    return seconds
