"""`published:MODEL`: predictions from a published board, in place of a fit."""

import hashlib
from pathlib import Path

import numpy as np

from benchmarks.api import Outputs, Unavailable
from benchmarks.data.prepare import Prepared
from benchmarks.engine.shift import Shift
from benchmarks.engine.store import Draft
from benchmarks.report import leaderboard
from benchmarks.report.board import Board
from benchmarks.score.predictions import Predictions


def find(root: Path, task: Prepared, model: str, variant: str, seeds: int) -> dict[str, str]:
    """The path and checksum of the model's published predictions on these very rows."""
    reason = f"{root} has no published row of {model} {variant}".rstrip() + f" on {task.name}"
    for file in sorted(root.glob(f"*/{leaderboard.FILE}")):
        board = Board(file.parent)
        for line in board.read().to_dict("records"):
            same = [line[name] for name in (*leaderboard.IDENTITY, "status")]
            if same != [task.name, model, task.protocol, variant, "ok"]:
                continue
            if line["data_fingerprint"] != task.fingerprint or line["seeds"] < seeds:
                reason = f"{file} has {model} on other rows than those of {task.name} here"
                continue
            groups = next(board.predictions(line["predictions"]).by_seed()).groups
            test = np.concatenate([fold.test for fold in task.folds])
            if np.array_equal(groups, task.rows["group"].to_numpy()[test]):
                path = (file.parent / line["predictions"]).resolve()
                return {"file": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
            reason = f"{file} has {model} on another split of {task.name}"
    raise Unavailable(f"{reason} (from= names the folder)")


def restore(shift: Shift, draft: Draft) -> None:
    arguments = shift.order.arguments
    stored = Predictions.read(Path(arguments["file"]))
    frame = stored.frame
    frame = frame[(frame["seed"] == arguments["seed"]) & (frame["fold"] == arguments["fold"])]
    for split in ("validation", "test"):
        (scored,) = Predictions(frame, stored.about).by_seed(split)
        draft.put_outputs(split, Outputs(scored.probabilities))
    draft.facts.update(seconds=None, notes=[])
