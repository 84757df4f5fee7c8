"""A user's own files, or DataFrames, as a suite of one task."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.data.columns import (
    TEXT_NAMES,
    find_column,
    fold,
    infer_label,
    infer_text,
    matching,
)
from benchmarks.data.dataset import Dataset, Suite, Task
from benchmarks.data.labelled import finish, merge_labels, select
from benchmarks.data.language import LANGUAGES, detect, per_row
from benchmarks.data.log import Log
from benchmarks.data.table import Source, check_options, read_table
from benchmarks.data.times import parse_times
from benchmarks.errors import InputError, unknown


def own_suite(
    data: Source | str,
    *,
    text: str | None = None,
    label: str | None = None,
    test: Source | str | None = None,
    validation: Source | str | None = None,
    header: bool = True,
    group: str | None = None,
    time: str | None = None,
    language: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Suite:
    """Options and paths are checked now. The files are read once, by the task's `read`."""
    sources = {
        split: source if isinstance(source, pd.DataFrame) else Path(source).expanduser()
        for split, source in {"train": data, "validation": validation, "test": test}.items()
        if source is not None
    }
    check_options(sources.values(), header, sheet, encoding)
    if language is not None and language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    roles = {"text": text, "label": label, "group": group, "time": time}
    given = {role: str(name) for role, name in roles.items() if name is not None}

    @cache
    def read() -> Dataset:
        parts, notes = [], []
        columns: dict[str, str] = {}
        for split, name in _source_names(sources).items():
            log = Log(name)
            table = read_table(sources[split], log, header, sheet, encoding)
            columns = choose_columns(table, given, log, usual=columns)
            if header and "text" not in given:
                _check_header(table, columns, log)
            part = select(table, columns, log)
            parts.append(part.assign(split=split) if len(sources) > 1 else part)
            notes += log.notes()
        return _dataset(pd.concat(parts, ignore_index=True), language, notes)

    main = sources["train"]
    # The name becomes a folder's, so it can't be dots alone.
    name = main.stem if isinstance(main, Path) and main.stem.strip(". ") else "data"
    return Suite(name, (Task(name, read),))


def choose_columns(
    table: pd.DataFrame, given: Mapping[str, str], log: Log, usual: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The column for each role: as given, else named as `usual`, else inferred."""
    try:
        columns = {role: find_column(name, table.columns) for role, name in given.items()}
        for role, infer in (("text", infer_text), ("label", infer_label)):
            if role not in columns:
                same = matching(usual[role], table.columns) if usual else []
                columns[role] = same[0] if same else infer(table, columns.values())
                log.remarks.append(f"the {role} is in column {columns[role]!r}")
    except InputError as error:
        raise InputError("\n".join([f"{log.name}: {error}", *log.notes()])) from None
    if columns["text"] == columns["label"]:
        raise InputError(f"text= and label= both name the column {columns['text']!r}.")
    return columns


def _source_names(sources: Mapping[str, Source]) -> dict[str, str]:
    """A distinct name for each source, so that `source` and `row` identify a record."""
    names: dict[str, str] = {}
    for split, source in sources.items():
        name = source.name if isinstance(source, Path) else "data" if split == "train" else split
        names[split] = f"{name} ({split})" if name in names.values() else name
    return names


def _check_header(table: pd.DataFrame, columns: Mapping[str, str], log: Log) -> None:
    """Refuse a header that is really the first record, which would otherwise be lost."""
    text, label = columns["text"], columns["label"]
    is_value = (table[label].str.strip() == label) & (table[text].str.strip() != text)
    positional = list(table.columns) == [str(place) for place in range(table.shape[1])]
    if fold(text) not in TEXT_NAMES and not positional and is_value.any():
        raise InputError(
            f"{log.name} seems to have no header: {label!r} heads a column and is one of its "
            "values. Pass header=false, or text= if it is a header."
        )


def _dataset(rows: pd.DataFrame, language: str | None, notes: list[str]) -> Dataset:
    rows["label"], merges = merge_labels(rows["label"])
    notes += merges
    if "group" in rows:
        rows["group"] = rows["group"].str.strip()
    if "time" in rows:
        rows["time"] = parse_times(rows)
    if language is None:
        language = detect(rows["text"])
        notes.append(f"The language is {language!r}, going by the script; language= overrides it")
    rows["language"] = per_row(rows["text"]) if language == "mul" else language
    return Dataset(finish(rows), language, tuple(notes))
