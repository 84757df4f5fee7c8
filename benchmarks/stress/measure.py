"""A model's lines for some cases, with every class reduced to harmful or harmless."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.api import Array
from benchmarks.export.predictor import Predictor
from benchmarks.export.rates import rate
from benchmarks.report.board import Record
from benchmarks.score import metrics
from benchmarks.stress.cases import Case

RATES = ("caught", "false_alarms", "accuracy")
COLUMNS = (
    *("source", "by", "case", "status", "n", "n_harmful"),
    *(name + end for name in RATES for end in ("", "_lo", "_hi")),
    *("f1_macro", "note"),
)


def measure(cases: Sequence[Case], predictor: Predictor, harmless: Sequence[str]) -> list[Record]:
    # A text that several cases share is predicted once.
    texts = list(dict.fromkeys(t for c in cases if c.rows is not None for t in c.rows["text"]))
    guesses = predictor.predict(texts)
    flags = {text: guess not in harmless for text, guess in zip(texts, guesses, strict=True)}
    lines = []
    for case in cases:
        line = {"source": case.source, "by": case.by, "case": case.name, "note": case.note}
        if case.rows is None:
            lines.append(line | {"status": "skipped"})
        else:
            flagged = np.array([flags[text] for text in case.rows["text"]])
            lines.append(line | {"status": "ok"} | scores(case.rows, flagged))
    return lines


def scores(rows: pd.DataFrame, flagged: Array) -> Record:
    harmful = rows["harmful"].to_numpy(bool)
    groups = rows["group"].to_numpy() if "group" in rows else np.arange(len(rows))
    confusion = metrics.confusion(harmful.astype(int), flagged.astype(int), 2)
    return {
        "n": len(rows),
        "n_harmful": int(harmful.sum()),
        **rate(flagged[harmful], groups[harmful]).columns("caught"),
        **rate(flagged[~harmful], groups[~harmful]).columns("false_alarms"),
        **rate(flagged == harmful, groups).columns("accuracy"),
        "f1_macro": float(metrics.f1_macro(confusion)) if len(set(harmful)) > 1 else np.nan,
    }
