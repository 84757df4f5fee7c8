"""The account of what reading one file chose, mended and left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchmarks.errors import InputError

LINES_SHOWN = 60


@dataclass
class Log:
    """Its size does not grow with the file: it counts every event, and locates the first few."""

    name: str
    strict: bool = False
    """Whether a malformed record is an error, rather than left out."""
    unit: str = "line"
    """What the numbers count: a text file's `line`, or a `row` of anything else."""
    malformed: int = 0
    remarks: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    lines: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, event: str, lines: Iterable[int]) -> None:
        for line in lines:
            self.counts[event] += 1
            if self.counts[event] <= LINES_SHOWN:
                self.lines[event].append(line)

    def lose(self, cause: str, line: int) -> None:
        """Leave out a record that can't be fitted to the table's columns."""
        if self.strict:
            raise self.error(line, f"{cause}.")
        self.malformed += 1
        self.add(f"left out, {cause}", [line])

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {problem}")

    def notes(self) -> list[str]:
        notes = list(self.remarks)
        for event, count in self.counts.items():
            lines = ", ".join(map(str, self.lines[event]))
            more = f" and {count - LINES_SHOWN:,} more" if count > LINES_SHOWN else ""
            unit = self.unit + "s" * (count > 1)
            notes.append(f"{count:,} {event}: {unit} {lines}{more}")
        return [f"{self.name}: {note}" for note in notes]
