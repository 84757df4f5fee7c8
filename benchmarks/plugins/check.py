"""Putting a family's models through the conformance checks, in two worker processes."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import Field

from benchmarks.api import Workload
from benchmarks.engine.job import Setup
from benchmarks.engine.machine import memory_limit
from benchmarks.engine.params import overrides
from benchmarks.engine.process import Worker
from benchmarks.errors import InputError, Unavailable, unknown
from benchmarks.options import Many, Options, UserPath
from benchmarks.plugins.samples import CLASSES, TRAIN_ROWS, TRAIN_WORDS
from benchmarks.registry import Registered, Registry

LONGEST_UNASKED = 60
"""The estimated seconds of one fit above which a model must be named to be checked."""
TIMEOUT = 120
"""Or twenty times a fit's estimate, if that is more."""


class CheckOptions(Options):
    family: str
    models: Many[str] | None = None
    plugin: Many[UserPath] = ()
    params: dict[str, dict[str, Any]] = {}  # noqa: RUF012 (pydantic copies defaults)
    timeout: float | None = Field(None, gt=0)


@dataclass
class Verdict:
    model: str
    status: str = "ok"
    """`ok`, `failed` or `skipped`."""
    remarks: list[str] = field(default_factory=list)


def run(options: CheckOptions, say: Callable[[str], None]) -> int:
    """The `check` command. Returns its exit status."""
    counts: Counter[str] = Counter()
    for verdict in check(options):
        counts[verdict.status] += 1
        say("\n  ".join([f"{verdict.model}: {verdict.status}", *verdict.remarks]))
    say(f"\n{counts['ok']} passed, {counts['failed']} failed, {counts['skipped']} skipped.")
    if counts["skipped"] and not options.models:
        say("A model that needs a download or a long fit is checked only if models= names it.")
    return int(bool(counts["failed"] or not counts["ok"] or (options.models and counts["skipped"])))


def check(options: CheckOptions) -> Iterator[Verdict]:
    """Each model's verdict, as it is reached."""
    models, open_ended = _choose(options)
    for name in options.params.keys() - models.keys():
        raise unknown("model in params.: this check has no", name, models)
    setups = {name: _setup(name, model, options) for name, model in models.items()}
    workers: dict[str, Worker] = {}
    try:
        for name, model in models.items():
            try:
                yield _verdict(model, setups[name], options, workers)
            except Unavailable as error:
                yield Verdict(name, "skipped", [str(error)])
    finally:
        for worker in workers.values():
            worker.close()
    for pattern in open_ended:
        yield Verdict(pattern, "skipped", ["an open-ended name: give an instance in models="])


def _choose(options: CheckOptions) -> tuple[dict[str, Registered], list[str]]:
    """The models to check, and the patterns that stand for none as they are written."""
    registry, wanted = Registry.installed(options.plugin), options.family
    families = [family for family, _ in registry.families if family.name == wanted]
    if not families:
        raise unknown("family", wanted, [family.name for family, _ in registry.families])
    if options.models:
        models = {name: registry.find(name) for name in options.models}
        for name, model in models.items():
            if model.family != wanted:
                raise InputError(f"{name} belongs to the family {model.family}, not {wanted}.")
        return models, []
    models = {name: model for name, model in registry.models.items() if model.family == wanted}
    patterns = [pattern for family in families for pattern in family.patterns]
    for pattern in patterns:
        # A combiner gets made-up outputs, so the placeholders can serve as its members.
        with suppress(InputError):
            if (model := registry.find(pattern)).spec.members:
                models[pattern] = model
    return models, [pattern for pattern in patterns if pattern not in models]


def _setup(name: str, model: Registered, options: CheckOptions) -> Setup:
    spec = model.spec
    params = {**spec.params, **overrides(spec, options.params.get(name, {}))}
    language = spec.languages[0] if spec.languages else "en"
    return Setup(name, model.origin, params, list(CLASSES), language, device="cpu")


def _verdict(
    model: Registered, setup: Setup, options: CheckOptions, workers: dict[str, Worker]
) -> Verdict:
    model.check_installed()
    work = Workload(TRAIN_ROWS, TRAIN_WORDS, len(CLASSES), setup.language, False, setup.params)
    seconds = model.spec.seconds(work)
    if seconds > LONGEST_UNASKED and not options.models:
        raise Unavailable(f"each of its three fits would take about {seconds:.0f} s")
    timeout = options.timeout or max(TIMEOUT, 20 * seconds)
    faults: dict[str, str] = {}
    notes = []
    with TemporaryDirectory(prefix="bullybench-check-") as folder:
        request = {"setup": asdict(setup), "folder": folder, "offline": not options.models}
        for part in ("first", "second"):
            reply = _ask(workers, request | {"part": part}, timeout)
            faults |= reply["faults"]
            notes += reply.get("notes", [])
            if reply["status"] != "ok" or not Path(folder, "answer.npy").exists():
                break
    if faults:
        return Verdict(setup.model, "failed", [f"{name}: {why}" for name, why in faults.items()])
    return Verdict(setup.model, "ok", notes)


def _ask(workers: dict[str, Worker], request: dict[str, Any], timeout: float) -> dict[str, Any]:
    """The reply of this part's worker. A crash or a time-out is a fault of the check under way."""
    part = request["part"]
    if part not in workers:
        workers[part] = Worker("benchmarks.plugins.conformance:handle", 1, "", None)
    begun: list[Any] = ["start"]
    reply = workers[part].ask(request, timeout, 0.8 * memory_limit() / 1e9, begun.append)
    if not workers[part].alive:
        workers.pop(part).close()
    if reply["status"] == "refused":
        raise InputError(f"{request['setup']['model']}: {reply['cause']}")
    if reply["status"] == "skipped":
        raise Unavailable(reply["cause"])
    return reply if reply["status"] == "ok" else reply | {"faults": {begun[-1]: reply["cause"]}}
