"""A model's parameters: its defaults, and the user's values read as the same types."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from benchmarks.api import Spec
from benchmarks.errors import InputError, unknown

_LENIENT = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


def overrides(spec: Spec, given: Mapping[str, Any]) -> dict[str, Any]:
    typed = {}
    for name, value in given.items():
        if name not in spec.params:
            raise unknown(f"parameter of {spec.name}", name, spec.params)
        kind = type(spec.params[name])
        try:
            typed[name] = TypeAdapter(kind, config=_LENIENT).validate_python(value)
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
            raise InputError(f"params.{spec.name}.{name}={value}: {problem}.") from None
    return typed
