"""Boards of made-up predictions, which need no fit."""

import numpy as np
import pandas as pd

from benchmarks.files import portable
from benchmarks.report import records
from benchmarks.report.board import Board
from benchmarks.score.predictions import Predictions


def make_board(folder, skills, *, classes=("bad", "fine"), rows=300, task="t", about=(), **columns):
    """A row for each model of `skills`, which says how far it leans towards the right class."""
    board, lines = Board(folder), []
    folder.mkdir(parents=True, exist_ok=True)
    labels = np.arange(2 * rows) % len(classes)
    shared = pd.DataFrame({"row": range(2 * rows), "group": range(2 * rows), "seed": 0, "fold": 0})
    shared = shared.assign(split=np.repeat(["validation", "test"], rows), language="en")
    shared["label"] = np.array(classes)[labels]
    noise = np.random.default_rng(0).normal(size=(2 * rows, len(classes)))
    for index, (model, skill) in enumerate(skills.items()):
        odds = np.exp(noise + skill * np.eye(len(classes))[labels], dtype=np.float32)
        said = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=list(classes))
        facts = {"classes": list(classes), "curve": [], "code": {}, **dict(about)}
        stored = Predictions(shared.join(said.add_prefix("p_")), facts)
        name = (
            f"predictions/{portable(task)}/{portable(model)}-{index}x{round(skill * 1e3)}.parquet"
        )
        stored.write(folder / name)
        lines.append(
            {"suite": folder.name, "task": task, "model": model, "variant": "", "status": "ok"}
            | {"family": "classical", "protocol": "clean", "folds": 1, "seeds": 1, "stale": False}
            | {"n_test": rows, "data_fingerprint": "f1", "predictions": name, "hardware": "a CPU"}
            | {"texts_per_second": 1000 * (index + 1), "size_mb": index + 1, "fit_seconds": 2}
            | records.scores(stored)
            | columns
        )
    counts = dict.fromkeys(classes, rows)
    warned = {"warnings": ["7 rows repeat an earlier one."], "caveats": ["9 of 10 rows"]}
    board.describe({task: {"language": "en", "class_counts": counts, **warned}})
    board.add(lines)
    return board


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
