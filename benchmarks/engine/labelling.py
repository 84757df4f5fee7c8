"""The job in which one part of a teacher, loaded from what it saved, reads the transfer texts."""

import json
import time

from benchmarks.api import Outputs
from benchmarks.engine import combining
from benchmarks.engine.job import Setup
from benchmarks.engine.shift import Shift
from benchmarks.engine.store import WEIGHTS, Draft
from benchmarks.pipeline import Pipeline


def label(shift: Shift, draft: Draft) -> None:
    arguments, store = shift.order.arguments, shift.store
    fit = store[arguments["fit"]]
    setup = Setup(**fit.facts["setup"] | {"origin": shift.order.setup.origin})
    texts = json.loads((store[arguments["transfer"]].folder / "texts.json").read_bytes())
    # None stands for a member that wasn't chosen.
    members = [key and store[key] for key in arguments["labelled"]]
    said = [
        entry.outputs("transfer") if entry else combining.unused(len(texts), len(setup.classes))
        for entry in members
    ]
    start = time.perf_counter()
    if not texts:
        outputs = combining.unused(0, len(setup.classes))
    elif "into" in fit.facts:
        outputs = Outputs(combining.merged(said[0].probabilities, fit.facts["into"]))
    elif members:
        combiner = setup.factory()(setup.params, shift.context(setup))
        combiner.load(fit.folder / WEIGHTS)
        outputs = Outputs(combining.predict(combiner, said))
    else:
        pipeline = Pipeline(setup.factory(), setup.params, shift.context(setup), setup.steps)
        pipeline.load(fit.folder / WEIGHTS)
        outputs = pipeline.predict(texts)
    draft.put_outputs("transfer", outputs)
    earlier = sum(entry.facts["seconds"] for entry in members if entry)
    draft.facts.update(seconds=time.perf_counter() - start + earlier, notes=[])
