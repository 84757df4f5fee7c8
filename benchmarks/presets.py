"""The defaults that are data: each preset's models, and each language's preprocessing."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from benchmarks.registry import Registry


@cache
def _defaults() -> dict[str, Any]:
    return dict(yaml.safe_load((files("suites") / "defaults.yaml").read_bytes()))


def default_steps(language: str) -> list[str]:
    return list(_defaults()["preprocess"].get(language, []))


def preset_models(preset: str, language: str, gpu: bool, registry: Registry) -> list[str]:
    """The preset's models, and those of outside families: whoever adds one wants its row."""
    lists = _defaults()["presets"][preset]
    names = [*lists["any"], *lists.get(language, []), *(lists.get("gpu", []) if gpu else [])]
    suited = [
        name
        for name, model in registry.models.items()
        if (preset == "full" or not model.origin.startswith("families."))
        and (not model.spec.languages or language in model.spec.languages)
    ]
    return list(dict.fromkeys([*suited, *names]))
