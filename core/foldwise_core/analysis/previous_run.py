"""An earlier run, as far as it counts towards picking the best."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from foldwise_core.results import Results
from foldwise_core.scoring.comparison import BootstrapScores


class PreviousRun:
    """Its predictions are read when needed and let go, so a long history costs no memory."""

    def __init__(self, read: Callable[[], Results | None]) -> None:
        self._read = read
        self._latest: tuple[Hashable, list[BootstrapScores]] | None = None

    def contenders(
        self, question: Hashable, judge: Callable[[Results], list[BootstrapScores]]
    ) -> list[BootstrapScores]:
        latest = self._latest
        if latest is None or latest[0] != question:
            results = self._read()
            latest = self._latest = question, [] if results is None else judge(results)
        return latest[1]
