"""Orange's header: a row of names, a row of types and a row of roles, or flags before a #."""

from __future__ import annotations

import re
from dataclasses import replace

from foldwise_core.data.column_names import tidy_name
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.recipe import Kind

_TYPES: dict[str, Kind | None] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), None),
}
_ROLES = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=(\\ |\S)*)( +|$))*")
_FLAGGED = re.compile(r"([cmi]?)([CDST]?)(?<=.)#(.+)")


def read_declared(grid: Grid) -> RawTable | None:
    """The table, if the grid starts with such a header."""
    if len(grid) < 4:
        return None
    names, types, roles = grid.rows(range(3))
    kinds: list[Kind | None]
    if _are_declarations(types, roles):
        # Any other type is a list of the values.
        kinds, start = [_TYPES.get(text, "category" if text else None) for text in types], 3
    elif any(re.match(r"(c[CDST]?|[mi][CDST])#.", name) for name in names):
        found = [m.groups() if (m := _FLAGGED.fullmatch(n)) else ("", "", n) for n in names]
        roles, types, names = map(list, zip(*found, strict=True))
        kinds, start = [_TYPES.get(letter.lower()) for letter in types], 1
    else:
        return None

    def names_with_role(*wanted: str) -> tuple[str, ...]:
        pairs = zip(names, roles, strict=True)
        return tuple(tidy_name(name) for name, role in pairs if set(wanted) & set(role.split()))

    columns = zip(names, grid.columns, kinds, strict=True)
    rows = grid.filled_rows()
    rows[:start] = False
    return RawTable(
        columns=[
            RawColumn(name, cells.filter(rows), kind) for name, cells, kind in columns if name
        ],
        options=replace(grid.options, header_row=None),
        targets=names_with_role("class", "c"),
        ignored=names_with_role("meta", "m", "ignore", "i", "weight", "w"),
        findings=grid.findings,
    )


def _are_declarations(types: list[str], roles: list[str]) -> bool:
    known = all(text in _TYPES or " " in text or not text for text in types)
    # Single letters could be data, unless a role is left blank or something is spelled out.
    spelled = any(len(text) > 1 for text in types if text in _TYPES)
    spelled = spelled or any(len(role) != 1 for role in roles)
    typed = any(text in _TYPES for text in types) or "class" in roles
    return known and typed and spelled and all(_ROLES.fullmatch(role) for role in roles)
