"""The papers' recipes and claims, as declared in `suites/papers/`."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import yaml
from pydantic import BaseModel

from benchmarks.errors import unknown


class Experiment(BaseModel, extra="forbid"):
    """Models that the paper ran in one way on one task."""

    suite: str
    task: str
    claims: dict[str, float | None]
    """Each model's accuracy in percent, as printed. None where the paper prints none."""
    preprocess: tuple[str, ...] = ("none",)
    balance: str = "none"
    folds: int = 1
    differs: str = ""
    """Why our score can't be held against the claim, if it can't."""


class Paper(BaseModel, extra="forbid"):
    citation: str
    experiments: list[Experiment]
    params: dict[str, dict[str, Any]] = {}
    """The paper's settings for each model, where they aren't our defaults."""
    ablation: dict[str, tuple[str, ...]] = {}


def paper_names() -> list[str]:
    return sorted(
        file.name.removesuffix(".yaml") for file in (files("suites") / "papers").iterdir()
    )


def load_paper(name: str) -> Paper:
    if name not in paper_names():
        raise unknown("paper", name, paper_names())
    text = (files("suites") / "papers" / f"{name}.yaml").read_bytes()
    return Paper.model_validate(yaml.safe_load(text))


def steps_under(protocol: str, steps: Sequence[str]) -> tuple[str, ...]:
    """A paper's steps. Under `clean`, its word lists come from the training rows alone."""
    honest = {"inject-all": "inject"} if protocol == "clean" else {}
    return tuple(honest.get(step, step) for step in steps)
