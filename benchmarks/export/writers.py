"""Writing a table chunk by chunk, in the format that its file's name asks for."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.errors import InputError
from benchmarks.files import to_cell

Write = Callable[[pa.Table], None]
Writer = Callable[[Path, pa.Schema], AbstractContextManager[Write]]


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"to={path} should end in {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]


@contextmanager
def _delimited(separator: str, path: Path, schema: pa.Schema) -> Iterator[Write]:
    # Arrow quotes every string, so no text spills into a cell of its own, to be run there.
    options = pa.csv.WriteOptions(delimiter=separator)
    safe = pa.schema(field.with_name(to_cell(field.name)) for field in schema)
    with pa.csv.CSVWriter(str(path), safe, write_options=options) as writer:
        yield lambda table: writer.write(pa.table(list(map(_cells, table.columns)), schema=safe))


def _cells(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if column.type != pa.string():
        return column
    return pa.array(list(map(to_cell, column.to_numpy())), pa.string())


@contextmanager
def _json_lines(path: Path, schema: pa.Schema) -> Iterator[Write]:
    with path.open("w", encoding="utf-8") as file:
        yield lambda table: file.writelines(
            json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist()
        )


@contextmanager
def _parquet(path: Path, schema: pa.Schema) -> Iterator[Write]:
    with pa.parquet.ParquetWriter(path, schema) as writer:
        yield writer.write_table


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}
