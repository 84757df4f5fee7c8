"""Compare cyberbullying detectors on the same rows.

Workers and `list` import this package too, so it loads the rest only when asked to.
"""

from __future__ import annotations  # So that `inspect.signature` needs no pandas.

from os import PathLike
from typing import TYPE_CHECKING, Any

from benchmarks.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from benchmarks.export.predictor import Predictor

__all__ = ["InputError", "load", "run"]


def run(**options: Any) -> pd.DataFrame:
    """Do what the `run` command does with these options, and return the leaderboard.

    Lists may be lists, `params` may be `{model: {name: value}}`, and `data` may be a DataFrame.
    Bad input raises `InputError`. A model that fails is a row with that `status`.
    """
    from benchmarks import runner
    from benchmarks.options import RunOptions

    return runner.run(RunOptions.parse(options))[0]


def load(folder: str | PathLike[str], **options: Any) -> Predictor:
    """Open what `export` wrote: it has `classes`, `predict_proba(texts)` and `predict(texts)`.

    The options are `plugin` and `device`. A damaged folder raises `InputError`.
    """
    from benchmarks.export import folder as exported

    return exported.load(exported.LoadOptions.parse({**options, "model": folder}))
