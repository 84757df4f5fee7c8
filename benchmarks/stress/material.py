"""The sentences and letter tables of `suites/stress.yaml`."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml


@cache
def material() -> dict[str, Any]:
    return dict(yaml.safe_load((files("suites") / "stress.yaml").read_bytes()))
