"""The form of the YAML files that declare datasets and suites."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, model_validator

Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]


class Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class File(Declaration):
    name: str
    sha256: Sha256 | None = None
    url: str | None = None


class Copy(Declaration):
    """One form in which a dataset is known to exist."""

    files: tuple[File, ...]
    kaggle: str | None = None
    partial: bool = False


class DatasetSpec(Declaration):
    description: str
    language: Literal["bn", "en", "ar"]
    source: str
    citation: str
    licence: str
    text: str | None = None
    """With `label`, the columns. They are inferred where they are not known."""
    label: str | None = None
    extra: dict[str, str] = {}
    """Further columns to keep: our name for each, and the file's."""
    labels: tuple[str, ...] = ()
    """If given, a row with any other label is left out."""
    harmless: tuple[str, ...]
    typos: dict[str, str] = {}
    rows: int | None = None
    """With `counts`, the records of the whole dataset, in all and by label."""
    counts: dict[str, int] = {}
    copies: tuple[Copy, ...] = ()
    """The best first."""
    embedded: str | None = None
    """A file inside the `suites` package, in place of `copies`."""
    caveats: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.copies) == bool(self.embedded):
            raise ValueError("give either copies or embedded")
        if self.copies and self.rows is None:
            raise ValueError("give rows, by which a copy is checked")
        used = {*self.harmless, *self.typos.values(), *self.counts}
        if self.labels and not used <= set(self.labels):
            raise ValueError(f"{sorted(used - set(self.labels))} are not among the labels")
        return self


class Mixture(Declaration):
    """Several datasets as one binary task."""

    datasets: tuple[str, ...]
    optional: tuple[str, ...] = ()
    harmless: str
    harmful: str
    most: int
    """The rows kept for each language and label."""
    caveat: str


class TaskSpec(Declaration):
    dataset: str | None = None
    mixture: Mixture | None = None
    parent: str | None = None
    merge: dict[str, str] = {}
    drop: tuple[str, ...] = ()
    paper_ratios: tuple[float, float, float] = (0.7, 0.15, 0.15)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if [self.dataset, self.mixture, self.parent].count(None) != 2:
            raise ValueError("give one of dataset, mixture and parent")
        if (self.merge or self.drop) and not self.parent:
            raise ValueError("merge and drop need a parent")
        if abs(sum(self.paper_ratios) - 1) > 1e-9:
            raise ValueError("paper_ratios must add up to 1")
        return self


class SuiteSpec(Declaration):
    description: str
    tasks: dict[str, TaskSpec]

    @model_validator(mode="after")
    def _parents_come_first(self) -> Self:
        names = list(self.tasks)
        for place, task in enumerate(self.tasks.values()):
            if task.parent and task.parent not in names[:place]:
                raise ValueError(f"the parent {task.parent!r} must come earlier in the suite")
        return self
