"""From a planned row and its stored jobs to its predictions and its line of the leaderboard."""

import numpy as np
import pandas as pd

from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.keys import digest
from benchmarks.engine.row import Row
from benchmarks.engine.store import Store, key_of
from benchmarks.files import portable
from benchmarks.report.board import Record
from benchmarks.report.leaderboard import BORROWED, STALE
from benchmarks.score import metrics
from benchmarks.score.predictions import Predictions


def record(row: Row, result: Outcome, store: Store) -> Record:
    """All of the row's line that doesn't follow from its predictions."""
    task = row.task
    line: Record = {
        "task": task.name,
        "model": row.name,
        "variant": row.variant,
        "family": row.model.family,
        "status": result.status,
        "protocol": task.protocol,
        "folds": len(task.folds),
        "n_train": round(np.mean([len(fold.train) for fold in task.folds])),
        "n_test": sum(len(fold.test) for fold in task.folds),
        "data_fingerprint": task.fingerprint,
    }
    if result.status != "ok":
        return line | {"note": "; ".join([result.cause, *task.caveats])}

    jobs = [job for part in row.with_members() for job in part.fits.values()]
    seconds = [
        store[job.key].facts["seconds"] for fit in row.fits for job in _paid(row, fit, store)
    ]
    stale = any(job.key != key_of(job.recipe) for job in jobs)
    notes = [STALE] * stale + row.notes
    if len(chosen := row.chosen(store)) < len(row.members) or row.model.spec.gathers:
        notes.append(f"chose {'+'.join(member.name for member in chosen)}")
    notes += [note for job in row.fits.values() for note in store[job.key].facts["notes"]]
    if row.teacher:
        notes.append(f"its teacher is {'+'.join(p.name for p in _leaves(row.teacher, store))}")
    if published := row.uses_published(store):
        notes.append(BORROWED)
    timed = not published and all(not p.timing or p.timing.outcome for p in row.used(store))
    name = digest([row.variant, task.fingerprint, [job.key for job in row.fits.values()]])[:10]
    return line | {
        "seeds": len(row.fits) // len(task.folds),
        "fit_seconds": None if None in seconds else sum(seconds) / len(row.fits),
        **(_costs(row, store) if timed else {}),
        "predictions": f"predictions/{portable(task.name)}/{portable(row.name)}-{name}.parquet",
        "note": "; ".join(dict.fromkeys([*notes, *task.caveats])),
        "stale": stale,
    }


def predictions(row: Row, store: Store) -> Predictions:
    task, frames = row.task, []
    kept = task.rows[["row", "group", "label", "source", "language", "repeats"]]
    columns = [f"p_{name}" for name in task.classes]
    for (seed, fold), job in row.fits.items():
        for split in ("validation", "test"):
            frame = kept.iloc[getattr(task.folds[fold], split)].reset_index(drop=True)
            said = pd.DataFrame(store[job.key].outputs(split).probabilities, columns=columns)
            frames.append(frame.assign(split=split, seed=seed, fold=fold).join(said))
    order = ["row", "group", "split", "seed", "fold", "label", *columns]
    frame = pd.concat(frames, ignore_index=True)[[*order, "source", "language", "repeats"]]
    recipes = [part.fits[0, 0].recipe for part in row.with_members()]
    made_with = {
        kind: {name: value for recipe in recipes for name, value in recipe.get(kind, {}).items()}
        for kind in ("code", "libraries")
    }
    curve = store[row.fits[0, 0].key].facts.get("curve", [])
    return Predictions(frame, {"classes": task.classes, "curve": curve, **made_with})


def scores(stored: Predictions) -> Record:
    """The point scores: each seed's, on the pooled test folds, averaged."""
    by_seed = pd.DataFrame([scored.scores() for scored in stored.by_seed()])
    validation = [metrics.f1_macro(scored.confusion) for scored in stored.by_seed("validation")]
    line: Record = by_seed.mean().to_dict() | {
        "accuracy_sd": by_seed["accuracy"].std(),
        "f1_macro_sd": by_seed["f1_macro"].std(),
        "validation_f1_macro": np.mean(validation),
    }
    if stored.frame["language"].nunique() > 1:
        for language, rows in stored.frame.groupby("language"):
            part = [scored.scores() for scored in Predictions(rows, stored.about).by_seed()]
            for name in ("accuracy", "f1_macro") if part else ():
                line[f"{name}_{language}"] = np.mean([seed[name] for seed in part])
    return line


def _paid(row: Row, fit: tuple[int, int], store: Store) -> list[Job]:
    """The fits behind one of the row's. A gathering combiner pays for those that it chose."""
    members = row.chosen(store, fit) if row.model.spec.gathers else row.members
    jobs = [job for member in members for job in _paid(member, fit, store)]
    jobs += _paid(row.teacher, (0, 0), store) if row.teacher else []
    return list(dict.fromkeys([*jobs, row.fits[fit]]))


def _leaves(row: Row, store: Store) -> list[Row]:
    return [part for part in row.used(store) if not part.members]


def _costs(row: Row, store: Store) -> Record:
    """What a prediction costs, with every member that it uses run in turn."""
    timings = [store[part.timing.key].facts for part in row.used(store) if part.timing]
    latencies = [sum(text) for text in zip(*(t["latencies"] for t in timings), strict=False)]
    median, slow = 1000 * np.percentile(latencies, [50, 95])
    return {
        "texts_per_second": 1 / sum(timing["seconds_per_text"] for timing in timings),
        "latency_p50_ms": median,
        "latency_p95_ms": slow,
        "peak_memory_mb": sum(timing["memory_mb"] for timing in timings),
        "size_mb": sum(timing["size_mb"] for timing in timings),
        "device": "+".join(sorted({timing["device"] for timing in timings})),
        "hardware": " + ".join(sorted({timing["hardware"] for timing in timings})),
    }
