"""Parquet files, whose rows are records."""

from typing import Any

from corpusdb.formats import limits, objects
from corpusdb.formats.intake import Intake
from corpusdb.formats.source import Source, too_large

_INDEX = "__index_level_"  # pandas stores an index that has no name under this one


def recognise(head: list[str]) -> bool:
    return False  # it has no lines; a source knows it by its first bytes


def read(source: Source, intake: Intake) -> None:
    import pyarrow
    import pyarrow.parquet

    rows: list[Any] = []
    size = 0
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data))
        columns = [name for name in file.schema_arrow.names if not name.startswith(_INDEX)]
        for batch in file.iter_batches(batch_size=1024, columns=columns):
            size += batch.nbytes + 64 * batch.num_rows
            if size > limits.FILE_BYTES:
                raise too_large(source.name)
            rows += batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError):
        raise source.error("this is not Parquet, or is truncated or damaged. Write the file again.") from None
    for row in rows:
        for column, value in row.items():
            if isinstance(value, dict):  # Parquet gives each row the keys of all rows
                row[column] = {key: item for key, item in value.items() if item is not None}
    objects.read(rows, intake, source.name, source.file_id)
