"""The form of `export.json`. It names models as the registry does, and never a module or a file."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from benchmarks.export.predictor import Threshold

FORMAT = "bullybench export"
FORMAT_VERSION = 1


class SavedPart(BaseModel):
    """`Part` in plain values. Its weights lie in `parts/N`, where N is its position."""

    model_config = ConfigDict(extra="forbid")

    model: str
    family: str
    params: dict[str, Any]
    classes: list[str] = Field(min_length=2)
    language: str
    seed: int
    balance: str
    steps: list[str]
    members: tuple[NonNegativeInt | None, ...]
    into: tuple[NonNegativeInt, ...]


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    model: str
    classes: list[str]
    threshold: Threshold | None
    parts: list[SavedPart] = Field(min_length=1)
    about: dict[str, Any]
    """For readers: the data, scores and versions. Loading doesn't depend on it."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for at, part in enumerate(self.parts):
            if any(member is not None and member >= at for member in part.members):
                raise ValueError("a part comes before its members")
            if part.into and len(part.members) != 1:
                raise ValueError("a merge has one member")
        if self.classes != self.parts[-1].classes:
            raise ValueError("the classes are not those of the last part")
        if self.threshold and self.threshold.positive not in self.classes:
            raise ValueError("the threshold is for an unknown class")
        return self
