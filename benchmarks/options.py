"""The `key=value` options, checked in one place for the command line and for Python."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from benchmarks.errors import InputError, unknown

T = TypeVar("T")


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, os.PathLike) else value


Many = Annotated[
    tuple[T, ...],
    BeforeValidator(_split),
    Field(min_length=1),
    AfterValidator(lambda items: tuple(dict.fromkeys(items))),
]
"""A list, or its items between commas."""
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        values: dict[str, Any] = {}
        for key, value in given.items():
            model, _, name = key.removeprefix("params.").rpartition(".")
            if key.startswith("params.") and "params" in keys:
                if not model or not name:
                    raise InputError(f"{key}= should have the form params.MODEL.NAME=VALUE.")
                params = values.setdefault("params", {})
                params[model] = {**params.get(model, {}), name: value}
            elif key not in keys:
                raise unknown("option", key, keys)
            elif isinstance(value, str) and not value:
                raise InputError(f"{key}= needs a value.")
            elif key == "params" and isinstance(value, Mapping):
                values[key] = {**value, **values.get(key, {})}
            elif value is not None:
                values[key] = value
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            key = str(problem["loc"][0])
            if problem["type"] == "missing":
                raise InputError(f"{key}= is required.") from None
            raise InputError(f"{key}={problem['input']}: {problem['msg']}.") from None

    def given(self, kind: type[Options] | None = None) -> dict[str, Any]:
        """The options that were set, or those of them that `kind` takes, under the user's keys."""
        return {
            field.alias or name: getattr(self, name)
            for name, field in (kind or type(self)).model_fields.items()
            if name in self.model_fields_set
        }


class DataOptions(Options):
    """Which rows: a suite, or the user's own file."""

    suite: str | None = None
    tasks: Many[str] | None = None
    data_dir: UserPath | None = None
    data: Any = None
    test: Any = None
    validation: Any = None
    text: str | None = None
    label: str | None = None
    group: str | None = None
    time: str | None = None
    header: bool = True
    language: str | None = None
    sheet: str | None = None
    encoding: str | None = None


class RunOptions(DataOptions):
    preset: Literal["quick", "standard", "full"] = "standard"
    models: Many[str] | None = None
    seeds: int = Field(1, ge=1, le=1000)
    folds: int = Field(1, ge=1, le=100)
    protocol: Literal["clean", "paper"] = "clean"
    preprocess: Many[str] | None = None
    balance: str = "none"
    params: dict[str, dict[str, Any]] = {}
    tune: int = Field(0, ge=0)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int | None = Field(None, ge=1)
    timeout: float | None = Field(None, gt=0)
    dry_run: bool = False
    reuse: Literal["exact", "stale"] = "exact"
    plugin: Many[UserPath] = ()
    executor: Literal["local", "ray"] = "local"
    published: UserPath = Field(Path("results"), alias="from")
    out: UserPath = Path("results/local")
