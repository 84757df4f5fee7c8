"""Writing a table chunk by chunk, in the format that its file's name asks for."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.errors import InputError
from benchmarks.files import to_cell

Writer = Callable[[Iterator[pa.Table], Path], None]


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"to={path} should end in {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]


def _delimited(separator: str, tables: Iterator[pa.Table], path: Path) -> None:
    # Arrow quotes every string, so no text spills into a cell of its own, to be run there.
    with path.open("wb") as file:
        for number, table in enumerate(tables):
            options = pa.csv.WriteOptions(include_header=not number, delimiter=separator)
            columns = [
                pa.array(map(to_cell, column.to_pylist()), pa.string())
                if not pa.types.is_floating(column.type)
                else column
                for column in table.columns
            ]
            pa.csv.write_csv(
                pa.table(columns, list(map(to_cell, table.column_names))), file, options
            )


def _json_lines(tables: Iterator[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for table in tables:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist())


def _parquet(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    with pa.parquet.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


_WRITERS: dict[str, Writer] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}
