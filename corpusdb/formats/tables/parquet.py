"""Parquet files, whose rows are records."""

from typing import Any

from corpusdb.formats import limits, objects
from corpusdb.formats.intake import Intake
from corpusdb.formats.source import Source, too_large

_INDEX = "__index_level_"  # pandas stores an index that has no name under this one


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
            rows += objects.arrow_rows(batch, source.name)
        _add_range_index(rows, file.schema_arrow.pandas_metadata or {})
    except (pyarrow.ArrowException, OSError, ValueError, KeyError):
        raise source.error("this is not Parquet, or is truncated or damaged. Write the file again.") from None
    objects.read_typed(rows, intake, source.name, source.file_id)


def _add_range_index(rows: list[dict[str, Any]], about: dict[str, Any]) -> None:
    """Of an index such as 1, 2, 3, pandas writes no column, but only its name and its bounds."""
    for index in about.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == len(rows):  # another program may have dropped rows, and kept the description
                for row, number in zip(rows, numbers, strict=True):
                    row.setdefault(str(index["name"]), number)
