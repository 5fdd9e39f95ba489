"""The largest table that Foldwise opens."""

from foldwise_core.errors import UserError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 10_000_000
MAX_COLUMNS = 50_000
SPARE_ROWS = 100  # for titles and notes, while it is not yet known which rows are data
# Packed and sparse formats can describe far more cells than their size suggests.
MAX_CELLS = 500_000_000


def check_size(name: str, size: int) -> None:
    """Raise UserError if the bytes exceed the limit."""
    if size > MAX_BYTES:
        raise UserError(
            f"{name} holds more than 2 GB of data, which is the limit. "
            "Save a sample of its rows, or fewer columns, and open that."
        )


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    """Raise UserError if the rows, columns or cells exceed their limit."""
    for count, most, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > most:
            raise UserError(
                f"{name} has more than {most:,} {noun}, which is the limit. "
                "Save a part of it and open that."
            )
