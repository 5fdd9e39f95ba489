"""Reading a command's file with the import options that it was given."""

from __future__ import annotations

from argparse import Namespace

from foldwise_core.data.table import ImportOptions

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def import_options(options: Namespace) -> ImportOptions:
    return ImportOptions(
        sheet=options.sheet,
        header_row=options.header_row,
        separator=_SEPARATORS.get(options.separator, options.separator),
        decimal=options.decimal,
        encoding=options.encoding,
        day_first=None if options.date_order is None else options.date_order == "day-first",
    )
