from importlib.resources import files
from pathlib import Path

import pandas as pd

from benchmarks.cli import main

PLUGIN = Path(__file__).with_name("toy_plugin.py")
FORMAT_1 = Path(__file__).with_name("format-1")
DEMO = Path(str(files("suites") / "demo" / "english.csv"))


def command(name, **options):
    return main([name, *(f"{key}={value}" for key, value in options.items())])


def scored_test_rows(out, model):
    """The demo's test texts, and the probabilities that the leaderboard holds for them."""
    board = pd.read_csv(out / "demo" / "leaderboard.csv").set_index("model")
    stored = pd.read_parquet(out / "demo" / board.loc[model, "predictions"])
    stored = stored[stored["split"] == "test"]
    texts = pd.read_csv(DEMO)["text"].iloc[stored["row"]].tolist()
    return texts, stored.filter(regex="^p_").to_numpy()
