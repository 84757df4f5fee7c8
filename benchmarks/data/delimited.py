"""The records of a CSV or TSV file, read so that a stray quote can't swallow its neighbours."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from benchmarks.data.columns import TEXT_NAMES, fold, is_header
from benchmarks.data.limits import MAX_CELL_CHARACTERS
from benchmarks.data.log import Log

Record = tuple[int, list[str]]
"""The line on which a record starts, from 1, and its cells."""

# A tie goes to the earlier, which is the less likely to be part of a sentence.
SEPARATORS = "\t;|,"
NO_SEPARATOR = "\x1f"
SAMPLE_LINES = 300
SPANNING = "read as one quoted text, over lines that could each be a record"


def records(lines: Iterator[str], log: Log) -> Iterator[Record]:
    head = list(islice(lines, SAMPLE_LINES))
    separator, padded = _dialect(head)
    sample = _sample(head, separator, padded)
    seen = {(len(cells), *cell) for cells in sample for cell in enumerate(cells)}
    source = chain(head, lines)
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        reader = csv.reader(feed(), delimiter=separator, skipinitialspace=padded, strict=True)
        try:
            for cells in reader:
                if len(taken) > 1:
                    if _hides_records(taken, cells, separator, seen):
                        break
                    if all(
                        line.count(separator) >= len(cells) - 1 for line in taken if line.strip()
                    ):
                        log.add(SPANNING, [number])
                if len(cells) > 1 or taken[0].strip():
                    yield number, cells
                else:
                    log.add("blank", [number])
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if "field limit" in str(error) and not _hides_records(taken, [], separator, seen):
                problem = f"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters"
                raise log.error(number, f"{problem}, or a quote is never closed.") from None
        # Whatever the quote ran over is read afresh.
        log.add("read with a stray quote as plain text", [number])
        yield number, _split_line(taken[0], separator)
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _sample(lines: list[str], separator: str, padded: bool) -> list[list[str]]:
    """The records of the first lines under one dialect, going on past any stray quote."""
    found: list[list[str]] = []
    start = 0
    while start < len(lines):
        reader = csv.reader(
            lines[start:], delimiter=separator, skipinitialspace=padded, strict=True
        )
        used = 0
        with suppress(csv.Error):
            for cells in reader:
                found.append(cells)
                used = reader.line_num
        if start + used < len(lines):
            found.append(_split_line(lines[start + used], separator))
        start += used + 1
    return [cells for cells in found if "".join(cells).strip()]


def _dialect(lines: list[str]) -> tuple[str, bool]:
    """The separator that cuts the most records alike, and whether a space follows it."""

    def fit(separator: str, padded: bool) -> tuple[bool, float, bool]:
        sample = _sample(lines, separator, padded)
        widths = Counter(len(cells) for cells in sample if len(cells) > 1)
        share = max(widths.values(), default=0) / (len(sample) or 1)
        spaced = all(f"{separator} " in line for line in lines if separator in line)
        return any(map(is_header, sample[:20])), share, padded == spaced

    fits = {(mark, padded): fit(mark, padded) for mark in SEPARATORS for padded in (False, True)}
    best = max(fits, key=fits.__getitem__)
    named, share, _ = fits[best]
    first = next((line for line in lines if line.strip()), "")
    if not named and (share < 0.5 or fold(first.strip().strip('"')) in TEXT_NAMES):
        return NO_SEPARATOR, False
    return best


def _split_line(line: str, separator: str) -> list[str]:
    """One line's cells, where a quote counts only if it is closed at the end of a cell."""
    mark = re.escape(separator)
    cells = re.findall(f'(?:"(.*?)" *|([^{mark}]*)){mark}', line.rstrip("\n") + separator)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def _hides_records(
    lines: list[str], cells: list[str], separator: str, seen: set[tuple[int, int, str]]
) -> bool:
    """Whether the lines of one quoted cell are really records, between two stray quotes.

    They are if two of them have the table's width and, in the same column, a value that the
    column is known to hold, such as a label.
    """
    matches: Counter[int] = Counter()
    for line in lines:
        parts = line.rstrip("\n").split(separator)
        for column, value in enumerate(parts):
            own = cells[column] if len(cells) == len(parts) else ""
            if len(parts) > 1 and value.strip() and "\n" not in own:
                matches[column] += value == own or (len(parts), column, value) in seen
    return max(matches.values(), default=0) > 1
