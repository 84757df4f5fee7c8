"""Any supported file, or a DataFrame, as chunks of strings. All input passes through here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from benchmarks.data import delimited, formats, limits
from benchmarks.data.columns import is_header
from benchmarks.data.delimited import Record
from benchmarks.data.log import Log
from benchmarks.errors import InputError

type Source = Path | pd.DataFrame

STRING = pd.StringDtype("pyarrow")
CHUNK_ROWS = 20_000
CHUNK_CHARACTERS = 10_000_000
SAMPLE_RECORDS = 200
MAX_TITLE_RECORDS = 20

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "CSV"),
    **dict.fromkeys((".xlsx", ".xlsm"), "Excel"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines"),
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
}
UNSUPPORTED = {".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz", ".bz2", ".xz", ".pdf", ".docx"}
OPTIONS = {"header": ("CSV", "Excel"), "sheet": ("Excel",), "encoding": ("CSV", "JSON Lines")}
"""The formats to which each option applies."""


def format_of(source: Source) -> str:
    if isinstance(source, pd.DataFrame):
        return "DataFrame"
    if source.is_dir():
        raise InputError(f"{source} is a folder, not a file.")
    if not source.exists():
        raise InputError(f"The file {source} does not exist.")
    if source.suffix.lower() in UNSUPPORTED:
        raise InputError(
            f"{source.name}: {source.suffix} files can't be read. "
            "Unpack it, or save it as CSV, .xlsx, JSON Lines or Parquet."
        )
    return FORMATS.get(source.suffix.lower(), "CSV")


def check_options(
    sources: Iterable[Source], header: bool, sheet: str | None, encoding: str | None
) -> None:
    """Refuse an option that applies to none of the sources."""
    kinds = {format_of(source) for source in sources}
    given = {"header": not header, "sheet": sheet is not None, "encoding": encoding is not None}
    for option, fitting in OPTIONS.items():
        if given[option] and kinds.isdisjoint(fitting):
            raise InputError(
                f"{option}= applies to {' and '.join(fitting)} files, "
                f"not to {' or '.join(sorted(kinds))}."
            )


def read_chunks(
    path: Path,
    header: bool = True,
    sheet: str | None = None,
    encoding: str | None = None,
    log: Log | None = None,
) -> Iterator[pd.DataFrame]:
    """Every record in order, in constant memory, with the same columns in each chunk.

    Cells are strings, empty where missing. The index has the levels `row`, the record's number
    from 0, and `line`, where a user would look for it. A malformed record or a file without
    records is an `InputError`. Pass `Log(name, strict=True)` to learn of titles and stray quotes.
    """
    check_options([path], header, sheet, encoding)
    return _chunks(path, header, sheet, encoding, log or Log(path.name, strict=True))


def read_table(
    source: Source,
    log: Log,
    header: bool = True,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The chunks joined, up to the limit on rows. Malformed records go to `log`."""
    chunks, rows = [], 0
    for chunk in _chunks(source, header, sheet, encoding, log):
        rows += len(chunk)
        if rows > limits.MAX_ROWS:
            raise InputError(
                f"{log.name} has more than the limit of {limits.MAX_ROWS:,} rows. Use a sample."
            )
        chunks.append(chunk.reset_index(names=[0, 1]))
    if log.malformed > max(5, rows / 10):
        raise InputError(
            f"Too much of {log.name} is malformed for the rest to stand for it. "
            "Put quotes around texts that contain the separator, or export the file again.\n"
            + "\n".join(log.notes())
        )
    # Joining plain columns is many times faster than joining two-level indexes.
    return pd.concat(chunks).set_index([0, 1]).rename_axis(["row", "line"])


def _chunks(
    source: Source, header: bool, sheet: str | None, encoding: str | None, log: Log
) -> Iterator[pd.DataFrame]:
    kind = format_of(source)
    log.unit = "line" if kind in OPTIONS["encoding"] else "row"
    if isinstance(source, pd.DataFrame):
        starts = range(0, len(source), CHUNK_ROWS)
        chunks = _from_frames((source.iloc[start : start + CHUNK_ROWS] for start in starts), log)
    elif kind == "Parquet":
        chunks = _from_frames(formats.parquet_frames(source, CHUNK_ROWS // 4, log), log)
    elif kind == "Excel":
        chunks = _from_grid(formats.sheet_records(source, sheet, log), header, True, log)
    elif kind == "CSV":
        records = delimited.records(formats.text_lines(source, encoding, log), log)
        chunks = _from_grid(records, header, False, log)
    else:
        chunks = _from_json(
            formats.json_records(formats.text_lines(source, encoding, log), log), log
        )
    empty = True
    try:
        for chunk in chunks:
            _check_lengths(chunk, log)
            empty = empty and chunk.empty
            yield chunk
    except OSError as error:
        raise InputError(f"{log.name} can't be read: {error.strerror or error}.") from error
    if empty:
        raise InputError("\n".join([f"{log.name} is empty: it has no rows.", *log.notes()]))


def _check_lengths(chunk: pd.DataFrame, log: Log) -> None:
    for name, cells in chunk.items():
        long = cells.index[(cells.str.len() > limits.MAX_CELL_CHARACTERS).to_numpy(bool)]
        if len(long):
            limit = f"the limit of {limits.MAX_CELL_CHARACTERS:,} characters"
            raise log.error(long[0][1], f"the cell in column {name!r} is longer than {limit}.")


def _names(cells: Iterable[object]) -> list[str]:
    """Distinct names: a blank one becomes its position, and a repeated one gains a number."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells):
        name = base = formats.as_text(cell).strip() or str(position)
        repeat = 0
        while name in names:
            repeat += 1
            name = f"{base}.{repeat}"
        names[name] = None
    return list(names)


def _chunk(
    names: list[str], columns: Iterable[Iterable[str]], rows: Iterable[int], lines: Iterable[int]
) -> pd.DataFrame:
    data = {name: pd.array(cells, dtype=STRING) for name, cells in zip(names, columns, strict=True)}
    return pd.DataFrame(data, pd.MultiIndex.from_arrays([rows, lines], names=["row", "line"]))


def _from_frames(frames: Iterable[pd.DataFrame], log: Log) -> Iterator[pd.DataFrame]:
    start = 0
    for frame in frames:
        rows = range(start, start + len(frame))
        columns = [_texts(values, log) for _, values in frame.items()]
        yield _chunk(_names(frame.columns), columns, rows, rows)
        start += len(frame)


def _texts(column: pd.Series, log: Log) -> list[str]:
    try:
        return list(map(formats.as_text, column.tolist()))
    except UnicodeDecodeError:
        raise InputError(
            f"{log.name}: the column {column.name!r} holds bytes that are not UTF-8 text. "
            "Decode it, or leave it out."
        ) from None


def _from_json(records: Iterator[Record], log: Log) -> Iterator[pd.DataFrame]:
    yield from _from_records(_names(next(records)[1]), records, log)


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last one that is filled."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _from_grid(
    records: Iterator[Record], header: bool, sheet: bool, log: Log
) -> Iterator[pd.DataFrame]:
    """Records whose first rows may be blank, a title or the header."""
    first = next((record for record in records if _extent(record[1])), None) if header else None
    head = [*([first] if first else []), *islice(records, SAMPLE_RECORDS)]
    filled = [cells for _, cells in head if _extent(cells)]
    if not filled:
        return
    if header:
        at = _header_position([cells for _, cells in head])
        log.add("skipped as a title", [line for line, cells in head[:at] if _extent(cells)])
        names, head = head[at][1], head[at + 1 :]
    else:
        names = list(map(str, range(Counter(map(len, filled)).most_common(1)[0][0])))
    # In a sheet, a cell beyond the header is a column. In a CSV file it is a stray separator.
    used = max((_extent(cells) for _, cells in head), default=0)
    width = max(_extent(names), used if sheet else min(used, len(names)))
    yield from _from_records(_names((names + [""] * width)[:width]), chain(head, records), log)


def _header_position(head: list[list[str]]) -> int:
    """The first record that names a text and a label, or else the first as wide as the table."""
    top = head[:MAX_TITLE_RECORDS]
    usual = Counter(filter(None, map(_extent, head))).most_common(1)[0][0]
    named = (at for at, cells in enumerate(top) if is_header(cells))
    wide = (
        at
        for at, cells in enumerate(top)
        if _extent(cells) >= usual or sum(bool(cell.strip()) for cell in cells) > usual / 2
    )
    return next(chain(named, wide), 0)


def _from_records(names: list[str], records: Iterable[Record], log: Log) -> Iterator[pd.DataFrame]:
    width = len(names)
    # Flat lists, because a list per record would keep the garbage collector busy.
    flat: list[str] = []
    rows: list[int] = []
    lines: list[int] = []
    size = 0

    def chunk() -> pd.DataFrame:
        return _chunk(names, (flat[column::width] for column in range(width)), rows, lines)

    for row, (line, cells) in enumerate(records):
        if len(cells) != width:
            if _extent(cells) > width:
                log.lose(f"more cells than the table's {width}", line)
                continue
            cells = (cells + [""] * width)[:width]
        flat += cells
        rows.append(row)
        lines.append(line)
        size += width + sum(map(len, cells))
        if len(rows) == CHUNK_ROWS or size > CHUNK_CHARACTERS:
            yield chunk()
            flat, rows, lines, size = [], [], [], 0
    if rows:
        yield chunk()
