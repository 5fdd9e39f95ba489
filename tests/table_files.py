"""Write small files as users have them, and look at what was read."""

import xlsxwriter

from foldwise_core.data.load import load_pasted
from foldwise_core.data.profile import format_cells
from foldwise_core.data.table import ImportOptions


def cells_of(table):
    return {column.name: format_cells(column, range(len(table))) for column in table.columns}


def codes_of(table):
    return [finding.code for finding in table.findings]


def one_column(cells, name="value", **options):
    """A table with these cells in its first column, and a column of words that keeps the rows."""
    lines = [f"{name}\tother", *(f"{cell}\tword" for cell in cells)]
    return load_pasted("\n".join(lines), ImportOptions(header_row=1, **options))


def write_workbook(path, sheets, corner=(0, 0)):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return path
