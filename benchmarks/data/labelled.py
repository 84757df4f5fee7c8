"""From a table of strings to labelled rows, with an account of each row that is left out."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from benchmarks.data.limits import MAX_CLASSES
from benchmarks.data.log import Log
from benchmarks.errors import InputError


def select(table: pd.DataFrame, columns: Mapping[str, str], log: Log) -> pd.DataFrame:
    """The usable rows, with `row`, `line`, `source` and a column for each key of `columns`."""
    rows = pd.DataFrame({role: table[name] for role, name in columns.items()}).reset_index()
    rows["source"] = log.name
    text, label = rows["text"].str.strip(), rows["label"].str.strip()
    faults = {
        "no text and no label": (text == "") & (label == ""),
        "no text": text == "",
        "no label": label == "",
        "the header again": (text == columns["text"]) & (label == columns["label"]),
    }
    if "time" in columns:
        faults["no time"] = rows["time"].str.strip() == ""
    for cause, faulty in faults.items():
        rows = leave_out(rows, faulty[rows.index], cause, log)
    if rows.empty:
        raise InputError("\n".join([f"{log.name} has no usable row.", *log.notes()]))
    return rows


def leave_out(rows: pd.DataFrame, faulty: pd.Series, cause: str, log: Log) -> pd.DataFrame:
    log.add(f"left out, {cause}", rows["line"][faulty].tolist())
    return rows[~faulty] if faulty.any() else rows


def merge_labels(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Labels that differ only in case or outer spaces, in their commonest spelling; and notes."""
    classes = labels.str.strip().str.lower().nunique()
    if classes > MAX_CLASSES:
        raise InputError(
            f"The label column has {classes:,} different values, above the limit of "
            f"{MAX_CLASSES} classes. If it is the wrong column, choose another with label=."
        )
    counts = labels.value_counts()
    spellings: dict[str, list[str]] = {}
    for written in sorted(counts.index):
        spellings.setdefault(written.strip().lower(), []).append(written)
    merged, notes = {}, []
    for variants in spellings.values():
        votes: Counter[str] = Counter()
        for written in variants:
            votes[written.strip()] += counts[written]
        chosen = votes.most_common(1)[0][0]
        merged.update(dict.fromkeys(variants, chosen))
        if others := [f"{name!r} ({counts[name]:,})" for name in variants if name != chosen]:
            notes.append(f"Label {chosen!r} includes the rows written {', '.join(others)}")
    return labels.map(merged) if notes else labels, notes


def finish(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows in the form that `Dataset` promises."""
    first = ["text", "label", "language", "source", "row"]
    rows = rows[first + [name for name in rows.columns if name not in (*first, "line")]]
    strings = {name: str for name in rows.columns if name not in ("row", "time")}
    return rows.astype(strings).reset_index(drop=True)
