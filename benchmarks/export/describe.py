"""What an export says of itself: its manifest and its model card, free of this machine's paths."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.data.prepare import Prepared
from benchmarks.engine import keys
from benchmarks.export.manifest import Manifest, SavedPart
from benchmarks.export.parts import Part
from benchmarks.export.threshold import OperatingPoint
from benchmarks.report.board import Record
from benchmarks.text import steps

_SCORES = ("accuracy", "f1_macro")
_FROM_THE_BOARD = (
    *("suite", "task", "variant", "protocol", "seeds", "folds", "n_train", "n_test"),
    *(score + end for score in _SCORES for end in ("", "_lo", "_hi")),
    *("validation_f1_macro", "texts_per_second", "latency_p50_ms", "latency_p95_ms"),
    *("peak_memory_mb", "size_mb", "hardware", "data_fingerprint", "note", "command"),
)


def manifest_of(
    parts: Sequence[Part], task: Prepared, line: Record, point: OperatingPoint | None
) -> Manifest:
    """`line` is the model's row of the leaderboard."""
    hide = _path_hider(parts)
    saved = [
        SavedPart(
            **hide({k: v for k, v in asdict(part.setup).items() if k in ("model", "params")}),
            **{k: getattr(part.setup, k) for k in ("classes", "language", "seed", "balance")},
            steps=part.setup.steps,
            family=part.model.family,
            members=part.members,
            into=part.into,
        )
        for part in parts
    ]
    libraries = {
        library
        for part in parts
        for library in (*part.model.spec.requires, *steps.libraries(part.setup.steps))
    }
    about = hide({key: None if pd.isna(line[key]) else line[key] for key in _FROM_THE_BOARD}) | {
        "language": task.language,
        "class_counts": task.rows["label"].value_counts().to_dict(),
        "warnings": task.warnings,
        "plugins": sorted({Path(p.model.origin).name for p in parts if _is_path(p.model.origin)}),
        "versions": {"bullybench": version("bullybench"), **keys.versions(sorted(libraries))},
    }
    if point:
        about["operating_point"] = {"min_precision": point.min_precision} | {
            split: {k: v for name, rate in rates.items() for k, v in rate.columns(name).items()}
            for split, rates in point.rates.items()
        }
    return Manifest(
        model=saved[-1].model,
        classes=saved[-1].classes,
        threshold=point.threshold if point else None,
        parts=saved,
        about=about,
    )


def card(manifest: Manifest, point: OperatingPoint | None) -> str:
    about = manifest.about

    def score(name: str) -> str:
        low, high = (100 * about[f"{name}_{end}"] for end in ("lo", "hi"))
        return f"{about[name]:.1%} ({low:.1f}-{high:.1f})"

    plugins = ",".join(about["plugins"])
    data = {
        "Task": f"{about['task']} ({about['language']}), fingerprint {about['data_fingerprint']}",
        "Classes": ", ".join(f"{name} ({n:,} rows)" for name, n in about["class_counts"].items()),
        "Rows": f"{about['n_train']:,} to train, {about['n_test']:,} to test",
        "Parts": ", ".join(dict.fromkeys(part.model for part in manifest.parts)),
        "Preprocessing": ", ".join(manifest.parts[0].steps) or "none",
        "Needs": plugins and f"plugin={plugins} when it is loaded",
        "Made by": about["command"],
        "Versions": ", ".join(f"{name} {number}" for name, number in about["versions"].items()),
    }
    results = {
        "Test accuracy (95% interval)": score("accuracy"),
        "Test macro-F1 (95% interval)": score("f1_macro"),
        "Validation macro-F1": f"{about['validation_f1_macro']:.1%}",
        "Texts a second": f"{about['texts_per_second']:,.0f} on {about['hardware']}",
        "One text": f"{about['latency_p50_ms']:.2f} ms, 95% within {about['latency_p95_ms']:.2f}",
        "Memory": f"{about['peak_memory_mb']:,.0f} MB",
    }
    fits = about["seeds"] * about["folds"]
    limits = [
        "The scores hold for comments like the test rows. Another platform, dialect or share of "
        "abuse changes them, and precision most of all.",
        "Such models can flag harmless mentions of an identity, and miss disguised spelling. "
        "The stress command measures both. Have a person review a flag before acting on it.",
        "The saved files can hold words of the training texts, names included. Share them as you "
        "would that data, within its licence and that of any pretrained weights.",
        f"The scores are those of {fits} fits, and this is the first." if fits > 1 else "",
        "protocol=paper lets copies of a text cross the splits, so the scores may flatter."
        if about["protocol"] == "paper"
        else "",
        about["note"] and f"Of this fit: {about['note']}.",
        *(f"Of the data: {warning}" for warning in about["warnings"]),
    ]
    rule = point.sentences() if point else ["Predicts the most probable class."]
    sections = [
        f"# {_escaped(manifest.model)}",
        f"A text classifier exported by bullybench, in export format {manifest.format_version}.",
        "    bullybench predict model=THIS_FOLDER data=comments.csv to=scored.csv",
        '    benchmarks.load("THIS_FOLDER").predict_proba(["a comment"])',
        *("## Model and data", _bullets([f"{k}: {v}" for k, v in data.items() if v])),
        "## Results",
        "For the most probable class, with no threshold.",
        _bullets([f"{name}: {value}" for name, value in results.items()]),
        *("## Decision", _bullets(rule)),
        *("## Limits", _bullets(limits)),
    ]
    return "\n\n".join(sections) + "\n"


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines if line)


def _escaped(text: str) -> str:
    """Class and file names stay text in Markdown."""
    return re.sub(r"[\\`*\[\]<>&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def _is_path(value: Any) -> bool:
    """A hub's id has a slash too, but doesn't exist here."""
    if not (isinstance(value, str) and "/" in value and value.strip("/.")):
        return False
    try:
        return Path(value).expanduser().exists()
    except OSError, RuntimeError:
        return False


def _path_hider(parts: Sequence[Part]) -> Callable[[Any], Any]:
    """Replaces each path among the parameters, such as `hf:FOLDER`'s, by its last name."""
    names: dict[str, str] = {}
    for path in (value for part in parts for value in part.setup.params.values()):
        if _is_path(path) and path not in names:
            name = Path(path).expanduser().resolve().name
            # An ensemble's members must keep distinct names.
            names[path] = f"{name}-{len(names) + 1}" if name in names.values() else name
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def hide(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hide(item) for key, item in value.items()}
        if names and isinstance(value, str):
            return re.sub(pattern, lambda match: names[match[0]], value)
        return value

    return hide
