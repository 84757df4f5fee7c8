"""What each file format yields: lines, records or frames, with every value as a string."""

import json
import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.data.delimited import Record
from benchmarks.data.limits import MAX_LINE_CHARACTERS, MAX_WORKBOOK_BYTES
from benchmarks.data.log import Log
from benchmarks.errors import InputError, unknown

KEY_SAMPLE = 10_000


def as_text(value: Any) -> str:
    """A typed value as a spreadsheet shows it. A missing one is empty."""
    if isinstance(value, str):
        # Half an emoji, as in a truncated tweet, can't be stored as UTF-8.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        # One missing value turns a column of whole numbers into floats.
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, list | dict):
        return as_text(json.dumps(value, ensure_ascii=False, default=str))
    return value.decode() if isinstance(value, bytes) else str(value)


def text_lines(path: Path, encoding: str | None, log: Log) -> Iterator[str]:
    wrong = InputError(
        f"{log.name} is not {encoding or 'UTF-8'} text. Name its encoding with encoding=, such as "
        "encoding=utf-16, encoding=cp1256 or encoding=cp1252, or save it as UTF-8."
    )
    try:
        with path.open(encoding=encoding or "utf-8") as file:
            lines = iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), "")
            first = next(lines, "").removeprefix("\ufeff")
            if "\0" in first:
                raise wrong
            for number, line in enumerate(chain([first] if first else [], lines), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
                    raise log.error(number, f"the line is longer than {limit}.")
                yield line
    except UnicodeError:
        raise wrong from None
    except LookupError:
        raise InputError(f"encoding={encoding} is not a known text encoding.") from None


def json_records(lines: Iterator[str], log: Log) -> Iterator[Record]:
    """The keys, as a first record, and then each object's values."""
    objects = _json_objects(lines, log)
    head = list(islice(objects, KEY_SAMPLE))
    keys = dict.fromkeys(key for _, values in head for key in values)
    yield 0, list(keys)
    for number, values in chain(head, objects):
        if not values.keys() <= keys.keys():
            problem = f"a key that the first {KEY_SAMPLE:,} objects lack"
            if log.strict:
                raise log.error(number, f"{problem}. Add it to the first object.")
            log.add(f"read without {problem}", [number])
        yield number, [as_text(values.get(key)) for key in keys]


def _json_objects(lines: Iterator[str], log: Log) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except ValueError, RecursionError:
            value = None
        if isinstance(value, dict):
            yield number, value
        elif number == 1 and (line.lstrip().startswith("[") or line.strip() == "{"):
            raise log.error(1, "this is not JSON Lines, which has one whole object on each line.")
        else:
            log.lose("not a JSON object", number)


@contextmanager
def _readable_as(kind: str, log: Log) -> Iterator[None]:
    # A damaged archive fails in its zip, XML or Thrift layer, with errors that share no base.
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{log.name} can't be read as {kind}: {error}") from error


def sheet_records(path: Path, sheet: str | None, log: Log) -> Iterator[Record]:
    import openpyxl

    with _readable_as("an Excel workbook", log):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{log.name} unpacks to {size / 1e6:,.0f} MB, above the limit of "
                f"{MAX_WORKBOOK_BYTES / 1e6:,.0f} MB. Save the sheet as CSV."
            )
        # openpyxl warns of styles and extensions, none of which bears on a value.
        warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            page = book[_choose_sheet(book.worksheets, sheet, log)]
            # Some programs declare a wrong size, which would cut the sheet short.
            page.reset_dimensions()
            for number, values in enumerate(page.iter_rows(values_only=True), 1):
                yield number, [_unescape(as_text(value)) for value in values]


def _unescape(cell: str) -> str:
    """Excel stores a carriage return in a cell as this code, which openpyxl leaves in."""
    return cell.replace("_x000D_", "")


def _choose_sheet(pages: list[Any], sheet: str | None, log: Log) -> str:
    names: list[str] = [page.title for page in pages]
    if sheet is not None:
        found = [name for name in names if name.strip().casefold() == sheet.strip().casefold()]
        if not found:
            raise unknown("sheet", sheet, names)
        return found[0]
    shown = [page for page in pages if page.sheet_state == "visible"]
    # A sheet with one row at most is blank, or a cover.
    filled = [page.title for page in shown if len(_first_filled_rows(page)) > 1]
    chosen: str = (filled or names)[0]
    if others := [name for name in names if name != chosen]:
        log.remarks.append(f"read the sheet {chosen!r}; sheet= chooses {str(others)[1:-1]}")
    return chosen


def _first_filled_rows(page: Any) -> list[Any]:
    page.reset_dimensions()
    return list(islice(filter(any, page.iter_rows(values_only=True)), 2))


def parquet_frames(path: Path, rows: int, log: Log) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet as pq

    with (
        _readable_as("Parquet", log),
        pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file,
    ):
        for batch in file.iter_batches(rows):
            yield batch.to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype)
