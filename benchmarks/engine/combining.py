"""The jobs that see stored outputs alone: combining members, and merging classes."""

import time
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from benchmarks.api import Array, Combiner, Outputs
from benchmarks.data.split import partition
from benchmarks.engine.shift import Shift
from benchmarks.engine.store import WEIGHTS, Draft
from benchmarks.pipeline import checked

CROSS_FITS = 5


def combine(shift: Shift, draft: Draft) -> None:
    setup, keys = shift.order.setup, shift.order.arguments["members"]
    validation, test = (
        [shift.store[k].outputs(part) for k in keys] for part in ("validation", "test")
    )
    labels = np.array(shift.rows.read("labels")["validation"])
    factory = setup.factory()

    def fitted(rows: Array) -> Combiner:
        combiner: Combiner = factory(setup.params, shift.context())
        combiner.fit(select(validation, rows), labels[rows])
        return combiner

    # A combiner learns from the validation rows, so each is predicted by one that didn't see it.
    parts = partition(np.array(shift.rows.read("groups")), labels, [1] * CROSS_FITS)
    if len(np.unique(parts)) < 2:
        raise ValueError("too few validation rows to cross-fit a combiner")
    held_out = np.empty_like(validation[0].probabilities)
    for part in np.unique(parts):
        rows = parts == part
        held_out[rows] = predict(fitted(~rows), select(validation, rows))

    start = time.perf_counter()
    combiner = fitted(np.arange(len(labels)))
    seconds = time.perf_counter() - start
    draft.put_outputs("validation", Outputs(held_out))
    draft.put_outputs("test", Outputs(predict(combiner, test)))
    (draft.folder / WEIGHTS).mkdir()
    combiner.save(draft.folder / WEIGHTS)
    draft.facts.update(
        setup=asdict(setup),
        members=keys,
        chosen=combiner.chosen and [int(index) for index in combiner.chosen],
        seconds=seconds,
        notes=combiner.context.notes,
    )


def merge(shift: Shift, draft: Draft) -> None:
    arguments = shift.order.arguments
    fine = shift.store[arguments["members"][0]]
    for part in ("validation", "test"):
        draft.put_outputs(
            part, Outputs(merged(fine.outputs(part).probabilities, arguments["into"]))
        )
    draft.facts.update(
        setup=asdict(shift.order.setup),
        members=arguments["members"],
        into=arguments["into"],
        seconds=0.0,
        notes=fine.facts["notes"],
    )


def merged(probabilities: Array, into: Sequence[int]) -> Array:
    """The columns summed into the merged classes whose positions `into` gives."""
    return checked(probabilities @ np.eye(max(into) + 1)[into], len(probabilities), max(into) + 1)


def predict(combiner: Combiner, members: Sequence[Outputs]) -> Array:
    return checked(combiner.predict_proba(members), *members[0].probabilities.shape)


def unused(rows: int, classes: int) -> Outputs:
    """What stands in for a member that a combiner didn't choose."""
    return Outputs(np.broadcast_to(1 / classes, (rows, classes)))


def select(members: Sequence[Outputs], rows: Array | slice) -> list[Outputs]:
    return [
        Outputs(member.probabilities[rows], None if member.logits is None else member.logits[rows])
        for member in members
    ]
