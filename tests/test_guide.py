import re
import shlex
from pathlib import Path

import pandas as pd

from benchmarks.cli import main

ROOT = Path(__file__).parents[1]


def test_the_guides_commands_lead_from_a_spreadsheet_to_predictions(tmp_path, monkeypatch):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/guide.md").read_text(), re.DOTALL)
    comments = pd.read_csv(ROOT / "suites/demo/english.csv")
    comments.set_axis(["Comment", "Verdict"], axis=1).to_excel(
        tmp_path / "comments.xlsx", index=False
    )
    monkeypatch.chdir(tmp_path)
    for command in "".join(blocks).splitlines():
        assert main(shlex.split(command)[1:]) == 0, command
    assert (tmp_path / "results/local/comments/report.html").exists()
    scored = pd.read_csv("scored.csv")
    assert (scored["prediction"] == comments["label"]).mean() > 0.7
