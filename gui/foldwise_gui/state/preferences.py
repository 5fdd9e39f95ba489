"""What is remembered between one start and the next."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from foldwise_gui.state.paths import home

MOST_RECENT = 6


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Any = None) -> Any:
        # As JSON, because an INI file forgets types and turns a list of one into a string.
        stored = self._store.value(key)
        return json.loads(stored) if isinstance(stored, str) else default

    def set(self, key: str, value: Any) -> None:
        self._store.setValue(key, json.dumps(value))
        self._store.sync()

    def recent(self) -> list[Path]:
        return [Path(name) for name in self.get("recent", [])]

    def add_recent(self, path: Path) -> None:
        names = dict.fromkeys(map(str, [path.resolve(), *self.recent()]))
        self.set("recent", list(names)[:MOST_RECENT])
