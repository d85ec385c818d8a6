"""Parquet files. Only this module needs pyarrow, and only once it is called."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from robotrial.core.imports import require_extra
from robotrial.data.layout import unreadable

Table = Any


def require_pyarrow() -> None:
    require_extra("data", "pyarrow")


@contextmanager
def reading(file: Path, part: str) -> Iterator[None]:
    """Blame `file` for anything in it that is not as the format says."""
    import pyarrow as pa

    try:
        yield
    except (OSError, ValueError, TypeError, pa.ArrowException) as error:
        raise unreadable(file, part, error) from error


def read(file: Path, needed: Collection[str], optional: Collection[str] | None = ()) -> Table:
    """The `needed` columns, and those in `optional` that exist; with None, all. Call it within `reading`."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(file, page_checksum_verification=True) as parquet:
        present = parquet.schema_arrow.names
        if missing := [name for name in needed if name not in present]:
            raise ValueError(f"it has no column {missing[0]!r}")
        wanted = [name for name in present if optional is None or name in needed or name in optional]
        return parquet.read(wanted, use_threads=False)


def to_array(table: Table, name: str, shape: tuple[int, ...] = ()) -> np.ndarray:
    """A column of numbers or of nested lists of them, as a (rows, *shape) array."""
    import pyarrow as pa

    values = table[name].combine_chunks()
    if isinstance(values, pa.ExtensionArray):
        values = values.storage
    while hasattr(values.type, "value_type") and not values.null_count:
        values = values.flatten()
    if values.null_count or len(values) != len(table) * np.prod(shape):
        raise ValueError(f"{name} does not have the shape {shape} in every row")
    return values.to_numpy(zero_copy_only=False).reshape(len(table), *shape)


def from_arrays(columns: Mapping[str, np.ndarray]) -> Table:
    """Each array's first axis is the rows, and the others become nested lists."""
    import pyarrow as pa

    def nested(array: np.ndarray) -> Any:
        values = pa.array(array.ravel())
        for length in reversed(array.shape[1:]):
            offsets = np.arange(0, len(values) + 1, length, dtype=np.int32)
            values = pa.ListArray.from_arrays(offsets, values, _list_of(values.type))
        return values

    return pa.table({name: nested(array) for name, array in columns.items()})


def with_texts(table: Table, texts: Mapping[str, str | Sequence[str] | None]) -> Table:
    """Add columns of text, or of lists of text, to a table of one row."""
    import pyarrow as pa

    for name, text in texts.items():
        kind = pa.string() if text is None or isinstance(text, str) else _list_of(pa.string())
        table = table.append_column(name, pa.array([text], kind))
    return table


def joined(first: Table, second: Table) -> Table:
    import pyarrow as pa

    return pa.concat_tables([first, second]).combine_chunks()


def of_tasks(tasks: Sequence[str]) -> Table:
    """LeRobot reads this with pandas, and takes each instruction from the data frame's index."""
    import pyarrow as pa

    columns = [
        {"name": name, "field_name": name, "pandas_type": kind, "numpy_type": dtype, "metadata": None}
        for name, kind, dtype in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ]
    pandas = {"index_columns": ["task"], "column_indexes": [], "columns": columns, "pandas_version": "2.0.0"}
    content = {"task_index": np.arange(len(tasks), dtype=np.int64), "task": pa.array(tasks, pa.string())}
    return pa.table(content, metadata={"pandas": json.dumps(pandas)})


def to_bytes(table: Table) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, use_dictionary=False, write_page_checksum=True)
    return buffer.getvalue().to_pybytes()


def _list_of(kind: Any) -> Any:
    """Named as it will be when read back, so that new rows join those from a file."""
    import pyarrow as pa

    return pa.list_(pa.field("element", kind))
