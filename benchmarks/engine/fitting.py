"""The jobs that see text: augmenting the training rows, and fitting a model."""

import json
import time
from dataclasses import asdict, replace

import numpy as np

from benchmarks.api import Examples, Lessons
from benchmarks.engine.job import Setup
from benchmarks.engine.shift import Shift, StoreContext
from benchmarks.engine.store import WEIGHTS, Draft
from benchmarks.pipeline import Pipeline, check_class_order
from benchmarks.text.inject import Lexicon


def augment(shift: Shift, draft: Draft) -> None:
    setup, context = shift.order.setup, shift.context()
    augmenter = setup.factory()(setup.params, context)
    start = time.perf_counter()
    added = augmenter.augment(shift.rows.splits()[0], shift.rows.read("languages"))
    rows = {"texts": added.texts, "labels": np.asarray(added.labels).tolist()}
    (draft.folder / "rows.json").write_text(json.dumps(rows))
    draft.facts.update(seconds=time.perf_counter() - start, notes=context.notes)


def fit(shift: Shift, draft: Draft) -> None:
    arguments, setup = shift.order.arguments, shift.order.setup
    names = filter(arguments.get, ("added", "tuned", "transfer", "taught"))
    earlier = {name: shift.store[arguments[name]].facts for name in names}
    if "tuned" in earlier:
        setup = replace(setup, params=setup.params | earlier["tuned"]["params"])
    context = shift.context(setup)
    context.checkpoint = shift.store.checkpoint(shift.order.key)
    context.checkpoint.mkdir(parents=True, exist_ok=True)

    train, validation, test = splits(shift)
    pipeline, seconds = fitted(shift, setup, context, train, validation)
    held_out = pipeline.predict(validation.texts)
    check_class_order(held_out.probabilities, validation.labels)
    draft.put_outputs("validation", held_out)
    draft.put_outputs("test", pipeline.predict(test))
    if arguments["keep"]:
        pipeline.save(draft.folder / WEIGHTS)
    draft.facts.update(
        setup=asdict(setup),
        seconds=seconds + sum(facts["seconds"] for facts in earlier.values()),
        notes=[note for facts in earlier.values() for note in facts["notes"]] + context.notes,
        curve=context.curve,
    )


def splits(shift: Shift) -> tuple[Examples, Examples, list[str]]:
    """Train with any rows that an augmenter added, validation, and the test texts."""
    train, validation, test = shift.rows.splits()
    if key := shift.order.arguments["added"]:
        added = json.loads((shift.store[key].folder / "rows.json").read_bytes())
        labels = np.array([*train.labels, *added["labels"]])
        train = Examples(train.texts + added["texts"], labels)
    return train, validation, test


def fitted(
    shift: Shift, setup: Setup, context: StoreContext, train: Examples, validation: Examples
) -> tuple[Pipeline, float]:
    """The fitted pipeline, and the seconds that it would have taken with nothing stored."""
    arguments = shift.order.arguments
    pipeline = Pipeline(setup.factory(), setup.params, context, setup.steps)
    if arguments["lexicon"]:
        pipeline.lexicon = Lexicon.from_json(arguments["lexicon"])
    if "taught" in arguments:
        texts = json.loads((shift.store[arguments["transfer"]].folder / "texts.json").read_bytes())
        said = shift.store[arguments["taught"]].outputs("transfer")
        context.lessons = Lessons(texts, said.probabilities)
    start = time.perf_counter()
    pipeline.fit(train, validation, repeat_rows=arguments["repeat_rows"])
    return pipeline, time.perf_counter() - start + context.seconds_spared
