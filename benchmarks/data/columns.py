"""Finding a column by its name, and telling which hold the text and the label."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from benchmarks.data.limits import MAX_CLASSES
from benchmarks.errors import InputError, unknown

if TYPE_CHECKING:
    import pandas as pd

_KINDS = ("comment", "tweet", "message", "post", "sentence", "review", "text")
TEXT_NAMES = {"body", "content", "full text", "মন্তব্য", "النص", "نص", "التعليق", "تعليق"} | {
    kind + ending for kind in _KINDS for ending in ("", "s", " text")
}
# Not `category` or `target`: beside a label, these often hold the topic or the victim.
LABEL_NAMES = {"label", "labels", "class", "gold label", "label gold", "majority label", "التصنيف"}
SAMPLE_ROWS = 2_000


def fold(name: str) -> str:
    """One spelling for names that differ in case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


def is_header(cells: Sequence[str]) -> bool:
    """Whether a record names both a text and a label column."""
    names = set(map(fold, cells))
    return bool(names & TEXT_NAMES and names & LABEL_NAMES)


def matching(name: str, columns: Iterable[str]) -> list[str]:
    """The column of exactly that name, or else those that differ from it only as `fold` allows."""
    near = [column for column in columns if fold(column) == fold(name)]
    return [name] if name in near else near


def find_column(name: str, columns: Iterable[str]) -> str:
    columns = list(columns)
    found = matching(name, columns)
    if len(found) > 1:
        raise InputError(f"The column {name!r} could be {_either(found)}. Give its exact name.")
    if not found:
        raise unknown("column", name, columns)
    return found[0]


def infer_text(table: pd.DataFrame, taken: Iterable[str | None] = ()) -> str:
    """The one column named as text, or else the one that plainly holds sentences."""
    sample = table.iloc[:: len(table) // SAMPLE_ROWS + 1]
    free = [column for column in _free(table, taken) if fold(column) not in LABEL_NAMES]
    # A column of numbers named `post` or `comments` holds ids or counts.
    named = [c for c in _named(free, TEXT_NAMES) if not sample[c].str.strip().str.isdigit().all()]
    if named or table.shape[1] == 1:
        return _only("text", named or free, table)
    words = {
        column: sum(any(map(str.isalpha, word)) for word in " ".join(sample[column]).split())
        for column in free
    }
    pool = [column for column in free if words[column]]
    pool = [column for column in pool if not _repeats(sample[column])] or pool
    most = max((words[column] for column in pool), default=0)
    return _only("text", [column for column in pool if words[column] * 3 >= most], table)


def infer_label(table: pd.DataFrame, taken: Iterable[str | None] = ()) -> str:
    """The one column named as a label, or else the only one with a few repeated values."""
    free = _free(table, taken)
    pool = _named(free, LABEL_NAMES) or [
        column for column in free if _repeats(table[column]) and table[column].nunique() > 1
    ]
    return _only("label", pool or free, table)


def _free(table: pd.DataFrame, taken: Iterable[str | None]) -> list[str]:
    taken = set(taken)
    return [column for column in table.columns if column not in taken]


def _named(columns: list[str], names: set[str]) -> list[str]:
    # A repeated name carries a number, as in `label.1`, and is as likely as the first.
    return [column for column in columns if fold(re.sub(r"\.\d+$", "", column)) in names]


def _repeats(values: pd.Series) -> bool:
    return bool(values.nunique() <= min(MAX_CLASSES, len(values) / 2))


def _either(names: Sequence[str]) -> str:
    return " or ".join(repr(name[:60]) for name in names[:30])


def _only(role: str, candidates: list[str], table: pd.DataFrame) -> str:
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(f"The {role} column could be {_either(candidates)}. Choose with {role}=.")
    raise InputError(
        f"Found no {role} column in {_either(list(table.columns))}. "
        f"Name it with {role}=. A CSV file's separator must be a comma, semicolon, tab or bar."
    )
