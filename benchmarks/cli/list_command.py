"""Usage: bullybench list models|suites [format=json] [plugin=FILE.py]

The JSON form of `models` also gives each model's parameters and their defaults.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks.errors import InputError, Unavailable, unknown
from benchmarks.registry import Registry

POSITIONAL = "what"


def main(options: dict[str, str]) -> int:
    # Checked by hand, since loading the option models would double this command's time.
    for key in options.keys() - {POSITIONAL, "format", "plugin"}:
        raise unknown("option", key, ["format", "plugin"])
    if (form := options.get("format", "text")) not in ("text", "json"):
        raise unknown("format", form, ["text", "json"])
    if POSITIONAL not in options:
        raise InputError("Say what to list: `list models` or `list suites`.")
    if options[POSITIONAL] == "models":
        plugins = [Path(file).expanduser() for file in options.get("plugin", "").split(",") if file]
        items = _models(Registry.installed(plugins))
        lines = [(m["name"], m["family"], m["missing"] or m["description"]) for m in items]
    elif options[POSITIONAL] == "suites":
        from benchmarks.data.suites import describe_suites

        items = describe_suites()
        lines = [(s["name"], ", ".join(s["tasks"]), s["description"]) for s in items]
    else:
        raise unknown("list", options[POSITIONAL], ["models", "suites"])

    if form == "json":
        print(json.dumps(items, indent=1))
    else:
        first, second = (max(len(line[column]) for line in lines) for column in (0, 1))
        print("\n".join(f"{a:<{first}}  {b:<{second}}  {c}".rstrip() for a, b, c in lines))
    return 0


def _models(registry: Registry) -> list[dict[str, Any]]:
    items = []
    for name, model in registry.models.items():
        missing = ""
        try:
            model.check_installed()
        except Unavailable as error:
            missing = str(error)
        facts = {key: getattr(model.spec, key) for key in ("description", "languages", "members")}
        params = dict(model.spec.params)
        items.append(
            {"name": name, "family": model.family, **facts, "params": params, "missing": missing}
        )
    return items + [
        {"name": pattern, "family": family.name, "description": "", "missing": "", "pattern": True}
        for family, _ in registry.families
        for pattern in family.patterns
    ]
