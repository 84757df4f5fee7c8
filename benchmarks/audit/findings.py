"""The audit of a suite or a file, as plain values."""

from functools import partial
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from benchmarks.audit import copies, others, profile, words
from benchmarks.data.choose import choose
from benchmarks.data.dataset import Task
from benchmarks.data.prepare import identify, units
from benchmarks.errors import InputError, Unavailable
from benchmarks.options import DataOptions

FORMAT = 1


class AuditOptions(DataOptions):
    format: Literal["text", "json"] = "text"
    top: int = Field(10, ge=1, le=10_000)
    texts: bool = False


def audit(options: AuditOptions) -> dict[str, Any]:
    suite = choose(options)
    tasks, skipped = [], {}
    for task in suite.tasks:
        try:
            task.read()
            tasks.append(task)
        except Unavailable as error:
            skipped[task.name] = str(error)
    if not tasks:
        raise InputError("\n".join(dict.fromkeys(skipped.values())))
    known, notes = others.on_disk(options.data_dir)
    identified: dict[str, tuple[pd.DataFrame, int]] = {}
    return {
        "format": FORMAT,
        "suite": suite.name,
        "tasks": [_findings(task, *_rows(task, identified), known, options) for task in tasks],
        "skipped": skipped,
        "notes": notes,
    }


def _rows(task: Task, done: dict[str, tuple[pd.DataFrame, int]]) -> tuple[pd.DataFrame, int]:
    """What `identify` gives, with each row's `words` and the `unit` that a split keeps whole."""
    if task.parent:
        rows, spared = _rows(task.parent, done)
        rows = rows[~rows["label"].isin(task.drop)].reset_index(drop=True)
        return rows.assign(label=rows["label"].replace(dict(task.merge))), spared
    if task.name not in done:
        rows, spared = identify(task.read().rows)
        lengths = profile.word_counts(rows["text"])
        done[task.name] = rows.assign(unit=units(rows), words=lengths), spared
    return done[task.name]


def _findings(
    task: Task, rows: pd.DataFrame, spared: int, known: list[others.Other], options: AuditOptions
) -> dict[str, Any]:
    dataset, top = task.read(), options.top
    cite = partial(_cite, texts=options.texts)
    if options.suite:
        own_files = set(rows["source"].unique())
        known = [other for other in known if not other.files <= own_files]
    once = rows.drop_duplicates(["copy", "label"], ignore_index=True)
    held, tokens = words.bags(once["text"])
    opinions = words.second_opinions(once, held)
    suspects = words.suspects(opinions)
    agreed = opinions["suggested"] == opinions["label"]
    return {
        "name": task.name,
        "language": dataset.language,
        "rows": len(rows),
        "files": rows["source"].unique().tolist(),
        "notes": [*dataset.notes, *dataset.caveats],
        "classes": profile.classes(rows),
        "lengths": profile.lengths(rows),
        "scripts": profile.scripts(rows["text"]),
        "duplicates": {
            "blank_rows": int((rows["copy"] == others.BLANK).sum()),
            "ungrouped_texts": spared,
            **copies.duplicates(rows, top, cite),
        },
        "conflicts": copies.conflicts(rows, top, cite),
        "split_overlap": copies.between_splits(rows),
        "dataset_overlap": others.overlap(rows, known),
        "giveaways": words.giveaways(once, held, tokens, top),
        "wrong_labels": {
            "judged": len(opinions),
            "agreement": float(agreed.mean()) if len(opinions) else None,
            "suspects": len(suspects),
            "likeliest": cite(suspects.head(top)),
        },
    }


def _cite(rows: pd.DataFrame, texts: bool) -> list[dict[str, Any]]:
    shown = ["source", "row", "label", "suggested", "p_suggested", "p_label"] + ["text"] * texts
    return list(rows.filter(shown).to_dict("records"))
