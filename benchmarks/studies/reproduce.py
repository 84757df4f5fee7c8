"""A paper's claims beside our scores, under its own protocol and under `clean`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from benchmarks.data.suites import load_suite
from benchmarks.errors import InputError, Unavailable, unknown
from benchmarks.options import RunOptions
from benchmarks.registry import Registry
from benchmarks.report import side_tables
from benchmarks.report.board import Board, Record
from benchmarks.report.html import write_report
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run
from benchmarks.studies.papers import Experiment, Paper, load_paper, steps_under

PROTOCOLS = ("paper", "clean")
_SET_BY_THE_PAPER = ("suite", "data", "protocol", "preset")


@dataclass(frozen=True)
class Claim:
    model: str
    percent: float | None
    stands_for: str | None = None
    """The paper's own ensemble, if `model` is one of its kind with other members."""


def reproduce(name: str, given: Mapping[str, Any]) -> int:
    """`given` holds options of `run`, which go before the paper's own."""
    paper, options, terminal = load_paper(name), RunOptions.parse(given), Terminal()
    for key in set(given) & set(_SET_BY_THE_PAPER):
        raise InputError(f"The paper decides {key}=, so leave it out.")
    registry = Registry.installed(options.plugin)
    chosen = _choose(paper, options, registry)
    records, absent = [], set()
    runs: dict[str, dict[str, Record]]
    for experiment, claims in chosen:
        if cause := _missing_data(experiment, options):
            skipped = {"status": "skipped", "note": cause}
            runs = {protocol: {claim.model: skipped for claim in claims} for protocol in PROTOCOLS}
            absent.add(experiment.task)
        else:
            runs = {}
            for protocol in PROTOCOLS:
                terminal.say()
                run = Run(_recipe(paper, experiment, claims, protocol, options, registry), terminal)
                run.execute()
                caveats = {"caveats": run.tasks[0].caveats}
                runs[protocol] = {model: line | caveats for (_, model), line in run.lines.items()}
        if not options.dry_run:
            records += [_record(experiment, c, runs, options, registry) for c in claims]
    if options.dry_run:
        return 0

    terminal.say(f"\n{paper.citation}", "bold")
    _show(records, terminal)
    folder = options.out / paper.experiments[0].suite
    file = side_tables.location(folder, "reproduce", name)
    earlier = side_tables.read(file).to_dict("records") if file.exists() else []
    table = {(record["task"], record["model"]): record for record in earlier}
    for record in records:
        if record["status"] != "skipped" or (record["task"], record["model"]) not in table:
            table[record["task"], record["model"]] = record
    side_tables.write(folder, "reproduce", name, pd.DataFrame(table.values()))
    terminal.say(f"Table: {file}")
    if (board := Board(folder)).file.exists():
        write_report(board)
    # As in `run`, a skipped row counts against the command if what it lacks was named.
    statuses = {
        "failed"
        if record["status"] == "skipped"
        and (options.tasks if record["task"] in absent else options.models)
        else record["status"]
        for record in records
    }
    return int("ok" not in statuses or bool(statuses & {"failed", "timeout"}))


def _choose(
    paper: Paper, options: RunOptions, registry: Registry
) -> list[tuple[Experiment, list[Claim]]]:
    tasks = [experiment.task for experiment in paper.experiments]
    for task in set(options.tasks or ()) - set(tasks):
        raise unknown("task of this paper", task, tasks)
    experiments = [e for e in paper.experiments if e.task in (options.tasks or tasks)]
    chosen = [
        (e, [claim for m in options.models or e.claims if (claim := _claim(e, m, registry))])
        for e in experiments
    ]
    found = {claim.model for _, claims in chosen for claim in claims}
    for model in set(options.models or ()) - found:
        raise unknown("model of this paper", model, [m for e in experiments for m in e.claims])
    involved = _with_members(found, registry) | {options.balance, *(e.balance for e in experiments)}
    for model in options.params.keys() - involved:
        raise unknown("model of this run", model, sorted(involved))
    return [(experiment, claims) for experiment, claims in chosen if claims]


def _claim(experiment: Experiment, model: str, registry: Registry) -> Claim | None:
    if model in experiment.claims:
        return Claim(model, experiment.claims[model])
    spec = registry.find(model).spec
    for claimed, percent in experiment.claims.items():
        if spec.members and registry.find(claimed).spec.target == spec.target:
            return Claim(model, percent, claimed)
    return None


def _with_members(models: set[str], registry: Registry) -> set[str]:
    members = {member for model in models for member in registry.find(model).spec.members}
    return models | _with_members(members, registry) if members else models


def _missing_data(experiment: Experiment, options: RunOptions) -> str:
    suite = load_suite(experiment.suite, options.data_dir)
    try:
        next(task for task in suite.tasks if task.name == experiment.task).read()
    except Unavailable as error:
        return str(error)
    return ""


def _recipe(
    paper: Paper,
    experiment: Experiment,
    claims: list[Claim],
    protocol: str,
    options: RunOptions,
    registry: Registry,
) -> RunOptions:
    models = tuple(claim.model for claim in claims)
    settings = {name: _setting(name, experiment, options) for name in ("balance", "folds")}
    params = {
        model: paper.params.get(model, {}) | options.params.get(model, {})
        for model in _with_members(set(models), registry) | {settings["balance"]}
    }
    recipe = settings | {
        "suite": experiment.suite,
        "tasks": (experiment.task,),
        "models": models,
        "protocol": protocol,
        "preprocess": steps_under(protocol, _setting("preprocess", experiment, options)),
        "params": {model: values for model, values in params.items() if values},
    }
    return options.model_copy(update=recipe)


def _setting(name: str, experiment: Experiment, options: RunOptions) -> Any:
    return getattr(options if name in options.model_fields_set else experiment, name)


def _record(
    experiment: Experiment,
    claim: Claim,
    runs: Mapping[str, Mapping[str, Record]],
    options: RunOptions,
    registry: Registry,
) -> Record:
    lines = {protocol: lines[claim.model] for protocol, lines in runs.items()}
    differences = [experiment.differs, *lines["paper"].get("caveats", ())]
    if claim.stands_for:
        differences.append(f"other members than {claim.stands_for}")
    for name in ("folds", "balance", "preprocess"):
        if (value := _setting(name, experiment, options)) != getattr(experiment, name):
            differences.append(f"{name}={','.join(value) if name == 'preprocess' else value}")
    if options.tune:
        differences.append(f"tune={options.tune}")
    for model in sorted(_with_members({claim.model}, registry)):
        differences += [f"params.{model}.{k}={v}" for k, v in options.params.get(model, {}).items()]
    differences = list(filter(None, differences))

    problems = [line for line in lines.values() if line["status"] != "ok"]
    return {
        "task": experiment.task,
        "model": claim.model,
        "metric": "accuracy",
        "claimed": claim.percent and round(claim.percent / 100, 6),
        **{protocol: line.get("accuracy") for protocol, line in lines.items()},
        "comparable": not differences and not problems,
        "status": problems[0]["status"] if problems else "ok",
        "note": problems[0]["note"] if problems else "; ".join(differences),
        **{f"{protocol}_command": line.get("command") for protocol, line in lines.items()},
    }


def _show(records: list[Record], terminal: Terminal) -> None:
    notes = list(dict.fromkeys(record["note"] for record in records if record["note"]))
    rows = []
    for record in records:
        scores = [record[name] for name in ("claimed", *PROTOCOLS)]
        remark = "not comparable" if record["status"] == "ok" else record["status"]
        rows.append(
            [
                record["task"],
                record["model"],
                *("" if score is None else f"{100 * score:.1f}" for score in scores),
                f"{remark} [{notes.index(record['note']) + 1}]" if record["note"] else "",
            ]
        )
    terminal.table(("task", "model", "claimed accuracy", "its protocol", "clean", ""), rows, left=2)
    for number, note in enumerate(notes, 1):
        terminal.say(f"[{number}] {note}")
