"""A board cut into the groups of rows that were scored on the same test rows."""

import re
from dataclasses import dataclass

import pandas as pd

from benchmarks.report.board import Record

_ONE_MODELS_PARAMS = re.compile(r"params\.(.+?)\.\w+=\S*(?: params\.\1\.\w+=\S*)*")


@dataclass(frozen=True)
class Contest:
    task: str
    protocol: str
    folds: int
    scored: list[Record]
    """Best first. A missing value is None, and `name` is the model with its variant."""
    unscored: list[Record]

    @property
    def title(self) -> str:
        parts = [self.task]
        parts += [f"protocol={self.protocol}"] if self.protocol != "clean" else []
        parts += [f"{self.folds} folds"] if self.folds > 1 else []
        return ", ".join(parts)

    @property
    def best(self) -> Record | None:
        """None where rows are not ranked, as under `protocol=paper`."""
        return next((row for row in self.scored if row["rank"] == 1), None)

    @property
    def tied(self) -> list[Record]:
        return [row for row in self.scored if row["tied_with_best"] and row is not self.best]

    @property
    def fastest(self) -> Record | None:
        """Among the best and those tied with it."""
        timed = [row for row in (self.best, *self.tied) if row and row["texts_per_second"]]
        return max(timed, key=lambda row: row["texts_per_second"], default=None)

    @property
    def hardware(self) -> list[str]:
        return sorted({row["hardware"] for row in self.scored} - {""})


def contests(board: pd.DataFrame) -> list[Contest]:
    found: dict[tuple[str, str, int], Contest] = {}
    for row in board.astype(object).where(board.notna(), None).to_dict("records"):
        parts = [
            row["model"],
            _brief(row["model"], row["variant"]),
            "(stale)" if row["stale"] else "",
        ]
        row["name"] = " ".join(filter(None, parts))
        key = row["task"], row["protocol"], row["folds"] or 1
        contest = found.setdefault(key, Contest(*key, [], []))
        (contest.scored if row["status"] == "ok" else contest.unscored).append(row)
    return list(found.values())


def _brief(model: str, variant: str) -> str:
    """The variant with each model named once, as in `xlmr(epochs=2, layers=6)`."""

    def grouped(found: re.Match[str]) -> str:
        owner = found[1]
        settings = f" {found[0]}".split(f" params.{owner}.")[1:]
        return f"{'' if owner == model else owner}({', '.join(settings)})"

    return _ONE_MODELS_PARAMS.sub(grouped, variant)
