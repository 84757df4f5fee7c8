"""Class counts, lengths and scripts."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

GROUPS_TO_SPLIT = 3

_NAMED = ("Latin", "Bengali", "Arabic", "Devanagari", "Cyrillic", "Han")
_SCRIPTS = {name: rf"\p{{{name}}}" for name in _NAMED}
_SCRIPTS["other"] = rf"[^\PL\p{{Common}}{''.join(_SCRIPTS.values())}]"
_LINK_OR_MENTION = r"https?://\S+|www\.\S+|@\w+"
_QUANTILES = {"min": 0, "median": 0.5, "p95": 0.95, "max": 1}


def classes(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """The largest first. `rows` has the columns `words`, `copy` and `unit`."""
    table = rows.groupby("label").agg(
        rows=("copy", "size"),
        distinct=("copy", "nunique"),
        groups=("unit", "nunique"),
        median_words=("words", "median"),
    )
    table = table.assign(
        share=table["rows"] / len(rows), too_small=table["groups"] < GROUPS_TO_SPLIT
    )
    table = table.sort_values("rows", ascending=False, kind="stable")
    return list(table.reset_index().to_dict("records"))


def word_counts(texts: pd.Series) -> np.ndarray:
    return pc.count_substring_regex(pa.array(texts), r"[^\s\pZ]+").to_numpy()


def lengths(rows: pd.DataFrame) -> dict[str, dict[str, int]]:
    return {
        unit: {name: int(sizes.quantile(at, "nearest")) for name, at in _QUANTILES.items()}
        for unit, sizes in {"characters": rows["text"].str.len(), "words": rows["words"]}.items()
    }


def scripts(texts: pd.Series) -> dict[str, int]:
    """The rows that hold each script outside links and mentions, several scripts, or none."""
    bare = pc.replace_substring_regex(pa.array(texts), _LINK_OR_MENTION, " ")
    holds = pd.DataFrame(
        {name: np.asarray(pc.match_substring_regex(bare, one)) for name, one in _SCRIPTS.items()}
    )
    held = holds.sum(axis=1)
    counts = holds.sum().sort_values(ascending=False, kind="stable").to_dict()
    counts |= {"several": (held > 1).sum(), "none": (held == 0).sum()}
    return {name: int(count) for name, count in counts.items() if count}
