"""What Foldwise noticed, and the one-click fix where there is one."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from foldwise_core.recipe import Recipe, Step

Level = Literal["serious", "warning", "note"]
LEVELS: tuple[Level, ...] = ("serious", "warning", "note")


@dataclass(frozen=True)
class Fix:
    """A change to the recipe, or to how the file is read. `label` is the button's text."""

    label: str
    ignore: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)  # fields of Recipe
    judging: dict[str, Any] = field(default_factory=dict)  # fields of Judging
    reread: dict[str, Any] = field(default_factory=dict)  # fields of ImportOptions

    def applied_to(self, recipe: Recipe) -> Recipe:
        ignored = tuple(dict.fromkeys(recipe.ignored + self.ignore))
        changed = replace(recipe, ignored=ignored, steps=recipe.steps + self.steps)
        return replace(changed, **self.settings).with_scoring(**self.judging)


@dataclass(frozen=True)
class Finding:
    """A serious finding means that the score cannot be trusted until it is dealt with."""

    code: str
    level: Level
    seen: str
    why: str = ""
    advice: str = ""
    column: str = ""
    fix: Fix | None = None

    @property
    def message(self) -> str:
        return " ".join(filter(None, (self.seen, self.why, self.advice)))
