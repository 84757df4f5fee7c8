"""A row of the leaderboard as it is planned: its jobs, and the rows that it rests on."""

from dataclasses import dataclass, field

from benchmarks.data.prepare import Prepared
from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.store import Store
from benchmarks.registry import PUBLISHED, Registered


@dataclass(eq=False)
class Row:
    """One model on one task."""

    task: Prepared
    name: str
    model: Registered
    changed: dict[str, str]
    """The options that differ from the defaults."""
    members: list[Row] = field(default_factory=list)
    """The rows whose outputs it combines, or the one whose classes it merges."""
    teacher: Row | None = None
    """The row that it learns from, and doesn't need in order to predict."""
    fits: dict[tuple[int, int], Job] = field(default_factory=dict)
    """By seed and fold."""
    timing: Job | None = None
    """Of its own part only: a row also pays for its members."""
    notes: list[str] = field(default_factory=list)
    skipped: str = ""
    waiting: bool = False
    """Whether its jobs can't be planned before the rows that it rests on have finished."""

    @property
    def variant(self) -> str:
        return " ".join(f"{key}={value}" for key, value in sorted(self.changed.items()))

    def sources(self) -> list[Row]:
        return [*self.members, *filter(None, [self.teacher])]

    def with_members(self) -> list[Row]:
        """Every row that this one rests on, once each, and then itself."""
        below = [row for source in self.sources() for row in source.with_members()]
        return list(dict.fromkeys([*below, self]))

    def jobs(self) -> list[Job]:
        return [*self.fits.values(), *filter(None, [self.timing])]

    def finished(self) -> bool:
        """Whether all its work has ended, well or not."""
        parts = self.with_members()
        return all(not part.waiting and all(job.outcome for job in part.jobs()) for part in parts)

    def outcome(self) -> Outcome | None:
        """None until the row has its scores or has failed. Its timing may be yet to come."""
        if self.skipped:
            return Outcome("skipped", self.skipped)
        if self.waiting:
            return None
        for job in self.jobs():
            if job.outcome and job.outcome.status != "ok":
                return job.outcome
        for member in self.with_members()[:-1]:
            if member.timing and (timed := member.timing.outcome) and timed.status != "ok":
                return Outcome("failed", f"needs {member.name}: {timed.cause}")
        return Outcome("ok") if all(job.outcome for job in self.fits.values()) else None

    def chosen(self, store: Store, fit: tuple[int, int] = (0, 0)) -> list[Row]:
        """The members that a finished fit reads."""
        chosen = self.members and store[self.fits[fit].key].facts.get("chosen")
        return [self.members[at] for at in chosen] if chosen else self.members

    def used(self, store: Store) -> list[Row]:
        """The rows that a prediction of the first fit runs, this one last."""
        below = [part for member in self.chosen(store) for part in member.used(store)]
        return list(dict.fromkeys([*below, self]))

    def uses_published(self, store: Store) -> bool:
        return any(part.model.family == PUBLISHED for part in self.used(store))
