"""A check's lines in the terminal, and in its file beside the leaderboard."""

from pathlib import Path

import pandas as pd
from filelock import FileLock

from benchmarks.export.rates import Rate
from benchmarks.files import from_cell
from benchmarks.report import side_tables
from benchmarks.report.board import Record
from benchmarks.report.leaderboard import IDENTITY
from benchmarks.report.terminal import Terminal

TITLES = {
    "hatecheck": "HateCheck (Röttger et al. 2021, 2022)",
    "identity": "Harmless mentions of an identity",
    "spelling": "Disguised spelling",
    "transfer": "Other datasets",
}


def show(check: str, lines: pd.DataFrame, terminal: Terminal) -> None:
    """One model's lines on one task."""
    terminal.say(f"\n{TITLES[check]}: {lines['model'].iloc[0]} on {lines['task'].iloc[0]}", "bold")
    scored = lines[lines["status"] == "ok"]
    several = check != "transfer" and scored["source"].nunique() > 1
    cells = pd.DataFrame([_cells(line, several) for line in scored.to_dict("records")])
    if len(cells):
        cells = cells.loc[:, (cells != "").any()]
        terminal.table(list(cells), cells.to_numpy().tolist())
    for line in lines[lines["note"] != ""].to_dict("records"):
        subject = line["case"] if line["by"] == "disguise" else line["source"]
        if line["status"] == "ok":
            terminal.say(f"{subject}: {line['note']}")
        else:
            terminal.say(f"{line['status']}: {subject}: {line['note']}", "yellow")


def save(check: str, lines: pd.DataFrame, folder: Path) -> Path:
    """Other models' earlier lines stay, unless their task's data has changed."""
    with FileLock(folder / ".lock"):
        if (path := side_tables.location(folder, "stress", check)).exists():
            keys = [*IDENTITY, "data_fingerprint"]
            old = side_tables.read(path)
            # Read again as text: a task or a fingerprint may look like a number.
            old[keys] = pd.read_csv(path, usecols=keys, dtype=str, keep_default_na=False)[keys]
            old[keys] = old[keys].map(from_cell)

            def among(columns: list[str]) -> pd.Series:
                new = pd.MultiIndex.from_frame(lines[columns])
                return pd.Series(pd.MultiIndex.from_frame(old[columns]).isin(new))

            outdated = among(["task"]) & ~among(["task", "data_fingerprint"])
            lines = pd.concat([old[~(among(list(IDENTITY)) | outdated)], lines])
        counts = dict.fromkeys(("n", "n_harmful"), "Int64")
        return side_tables.write(folder, "stress", check, lines.astype(counts))


def _cells(line: Record, with_source: bool) -> dict[str, str]:
    def shown(name: str) -> str:
        rate = Rate(line[name], line[f"{name}_lo"], line[f"{name}_hi"])
        return "" if pd.isna(rate.value) else str(rate)

    name = f"target: {line['case']}" if line["by"] == "target" else line["case"]
    return {
        "case": f"{line['source']}, {name}" if with_source else name,
        "texts": f"{line['n']:,.0f}",
        "harmful caught (95%)": shown("caught"),
        "false alarms (95%)": shown("false_alarms"),
        "macro-F1": "" if pd.isna(line["f1_macro"]) else f"{line['f1_macro']:.1%}",
    }
