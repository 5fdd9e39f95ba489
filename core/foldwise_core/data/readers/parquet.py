"""Parquet."""

from __future__ import annotations

import pyarrow as pa

from foldwise_core.data.limits import check_shape, check_size
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.readers.source import Source
from foldwise_core.data.table import ImportOptions


def read(source: Source, options: ImportOptions) -> RawTable:
    import pandas.core.arrays.arrow.extension_types  # noqa: F401  (tells Arrow what a period is)
    from pyarrow.parquet import ParquetFile

    if source.head(4) == b"PARE":
        raise source.locked()
    try:
        # Nanoseconds, the default for the INT96 times that Spark writes, end in 2262.
        with ParquetFile(source.path, coerce_int96_timestamp_unit="us") as file:
            metadata = file.metadata
            check_shape(source.name, metadata.num_rows, metadata.num_columns)
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            check_size(source.name, sum(group.total_byte_size for group in groups))
            batches, rows, size = [], 0, 0
            for batch in file.iter_batches(source.max_rows or 16_384):
                batches.append(batch)
                rows, size = rows + len(batch), size + batch.nbytes
                check_size(source.name, size)  # repeated texts grow when they are unpacked
                source.report_progress(rows / metadata.num_rows)
                if source.max_rows:
                    break
            table = pa.Table.from_batches(batches, file.schema_arrow).flatten()
    except (pa.ArrowException, OSError) as error:
        raise source.damaged() from error
    return RawTable(list(map(_to_raw_column, table.column_names, table.columns)))


def _to_raw_column(name: str, cells: pa.ChunkedArray) -> RawColumn:
    if getattr(cells.type, "extension_name", "") == "pandas.period":
        return RawColumn.of(name, cells.to_pandas())
    return RawColumn(name, cells, "id" if name.startswith("__index_level_") else None)
