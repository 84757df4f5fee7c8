"""An audit for people to read."""

from collections.abc import Sequence
from typing import Any

from benchmarks.audit.profile import GROUPS_TO_SPLIT
from benchmarks.report.terminal import Terminal

Findings = dict[str, Any]

_TEXT_SHOWN = 200


def show(report: Findings, terminal: Terminal) -> None:
    for task in report["tasks"]:
        terminal.say(f"{task['name']} ({task['language']}): {task['rows']:,} rows", "bold")
        for note in task["notes"]:
            terminal.say(f"  {note}")
        for title, section in _SECTIONS.items():
            terminal.say(f"\n{title}", "bold")
            section(task, terminal)
        terminal.say()
    for name, cause in report["skipped"].items():
        terminal.say(f"{name}: skipped. {cause}", "yellow")
    for note in report["notes"]:
        terminal.say(note, "yellow")
    terminal.say("Rows are numbered from 0, without the header. texts=true shows their texts.")


def _profile(task: Findings, terminal: Terminal) -> None:
    lines = [
        [
            line["label"],
            f"{line['share']:.1%}",
            *(f"{line[key]:,.0f}" for key in ("rows", "distinct", "groups", "median_words")),
        ]
        for line in task["classes"]
    ]
    terminal.table(("class", "share", "rows", "distinct", "groups", "median words"), lines)
    if small := [repr(line["label"]) for line in task["classes"] if line["too_small"]]:
        terminal.say(
            f"Too small to split three ways, with under {GROUPS_TO_SPLIT} groups: "
            f"{', '.join(small)}.",
            "yellow",
        )
    if len(task["classes"]) < 2:
        terminal.say("There is a single class, and a run needs two.", "yellow")
    for unit, sizes in task["lengths"].items():
        terminal.say(f"Length in {unit}: {_counts(sizes)}.")
    terminal.say(f"Rows by script: {_counts(task['scripts'])}.")


def _duplicates(task: Findings, terminal: Terminal) -> None:
    found = task["duplicates"]
    terminal.say(
        f"{found['repeated_rows']:,} rows ({found['repeated_rows'] / task['rows']:.1%}) repeat an "
        f"earlier text, {found['identical_rows']:,} of them to the letter. "
        f"{found['near_copies']:,} more texts are near copies."
    )
    if count := found["blank_rows"]:
        terminal.say(f"{count:,} rows hold only links, mentions or punctuation: one text in all.")
    if count := found["ungrouped_texts"]:
        terminal.say(f"{count:,} texts resemble too much of their class to be kept together.")
    _sets("repeats", found["most_repeated"], task, terminal)
    _sets("near copies", found["most_varied"], task, terminal)


def _conflicts(task: Findings, terminal: Terminal) -> None:
    found = task["conflicts"]
    if not found["texts"]:
        return terminal.say("None.")
    terminal.say(
        f"{found['texts']:,} texts, in {found['rows']:,} rows, have more than one label. "
        f"{found['outvoted_rows']:,} rows are outvoted by their own copies."
    )
    pairs = [[*pair["labels"], f"{pair['texts']:,}"] for pair in found["pairs"]]
    terminal.table(("label", "and", "texts"), pairs, left=2)
    _sets("labels", found["examples"], task, terminal)


def _overlap(task: Findings, terminal: Terminal) -> None:
    for line in task["split_overlap"]:
        group = f", and {line['same_group']:,} their group" if "same_group" in line else ""
        terminal.say(
            f"Of {line['rows']:,} {line['split']} rows, {line['copies']:,} have a copy in "
            f"{line['other']}, {line['near_copies']:,} more a near copy{group}."
        )
    for line in task["dataset_overlap"]:
        if line["rows"]:
            terminal.say(
                f"{line['dataset']} also has {line['texts']:,} of these texts: "
                f"{line['rows']:,} rows ({line['rows'] / task['rows']:.1%})."
            )
    if apart := [line["dataset"] for line in task["dataset_overlap"] if not line["rows"]]:
        terminal.say(f"None with {', '.join(apart)}.")


def _giveaways(task: Findings, terminal: Terminal) -> None:
    by_class: dict[str, list[str]] = {}
    for line in task["giveaways"]:
        by_class.setdefault(line["label"], []).append(
            f"{line['token']} ({line['coverage']:.0%}, {line['precision']:.0%})"
        )
    if not by_class:
        return terminal.say("None.")
    heads = ("class", "token (share of the class that has it, share of its texts in the class)")
    terminal.table(heads, [[label, ", ".join(found)] for label, found in by_class.items()], left=2)


def _wrong_labels(task: Findings, terminal: Terminal) -> None:
    found = task["wrong_labels"]
    if not found["judged"]:
        return terminal.say("There are too few classes, groups or common words to judge.")
    terminal.say(
        f"A cross-validated word model agrees with {found['agreement']:.1%} of "
        f"{found['judged']:,} labels, and firmly disagrees with {found['suspects']:,}."
    )
    lines = [
        [
            _place(row, task),
            f"{row['label']} ({row['p_label']:.0%})",
            f"{row['suggested']} ({row['p_suggested']:.0%})",
            *_text(row),
        ]
        for row in found["likeliest"]
    ]
    _cited(("row", "label", "suggested"), lines, terminal)


def _sets(what: str, sets: list[Findings], task: Findings, terminal: Terminal) -> None:
    lines = [
        [
            f"{each['size']:,}",
            ", ".join(_place(row, task) for row in each["rows"])
            + (", ..." if each["size"] > len(each["rows"]) else ""),
            ", ".join(dict.fromkeys(row["label"] for row in each["rows"])),
            *_text(each["rows"][0]),
        ]
        for each in sets
    ]
    _cited((what, "rows", "labelled"), lines, terminal)


def _cited(heads: Sequence[str], lines: list[list[str]], terminal: Terminal) -> None:
    if lines:
        width = len(lines[0])
        terminal.say()
        terminal.table([*heads, "text"][:width], lines, left=width)


def _place(row: Findings, task: Findings) -> str:
    return f"{row['source']}:{row['row']}" if len(task["files"]) > 1 else str(row["row"])


def _text(row: Findings) -> list[str]:
    return [" ".join(row["text"].split())[:_TEXT_SHOWN]] if "text" in row else []


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


_SECTIONS = {
    "Classes": _profile,
    "Duplicates": _duplicates,
    "Conflicting labels": _conflicts,
    "Overlap": _overlap,
    "Tokens that give a label away": _giveaways,
    "Likeliest wrong labels": _wrong_labels,
}
