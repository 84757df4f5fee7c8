"""Repeats, near copies and conflicting labels, and the copies that two sets of rows share."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

Cite = Callable[[pd.DataFrame], list[dict[str, Any]]]
"""Some rows as the report shows them."""

CITED_PER_SET = 5


def duplicates(rows: pd.DataFrame, top: int, cite: Cite) -> dict[str, Any]:
    distinct = rows.drop_duplicates("copy")
    return {
        "identical_rows": int(rows.duplicated("text").sum()),
        "repeated_rows": len(rows) - len(distinct),
        "near_copies": len(distinct) - distinct["cluster"].nunique(),
        "most_repeated": _largest(rows, "copy", top, cite),
        "most_varied": _largest(distinct, "cluster", top, cite),
    }


def conflicts(rows: pd.DataFrame, top: int, cite: Cite) -> dict[str, Any]:
    votes = rows.groupby(["copy", "label"])["copy"].transform("size")
    once = rows.drop_duplicates(["copy", "label"])
    torn = once[once.duplicated("copy", keep=False)]
    return {
        "texts": torn["copy"].nunique(),
        "rows": int(rows["copy"].isin(torn["copy"]).sum()),
        "outvoted_rows": len(rows) - int(votes.groupby(rows["copy"]).max().sum()),
        "pairs": _label_pairs(torn)[:top],
        "examples": _largest(torn, "copy", top, cite),
    }


def between_splits(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """For each supplied split, its rows that an earlier split gives away."""
    if "split" not in rows:
        return []
    parts = {name: rows[rows["split"] == name] for name in ("train", "validation", "test")}
    found = []
    for first, second in combinations([name for name in parts if len(parts[name])], 2):
        earlier, later = parts[first], parts[second]
        copies = later["copy"].isin(earlier["copy"])
        near = later["cluster"].isin(earlier["cluster"]) & ~copies
        line = {"split": second, "rows": len(later), "other": first}
        line |= {"copies": int(copies.sum()), "near_copies": int(near.sum())}
        if "group" in rows:
            shared = later["group"].isin(earlier["group"]) & (later["group"] != "")
            line["same_group"] = int(shared.sum())
        found.append(line)
    return found


def _largest(rows: pd.DataFrame, key: str, top: int, cite: Cite) -> list[dict[str, Any]]:
    """The largest sets of two or more rows with the same `key`."""
    sizes = rows.groupby(key, sort=False).size()
    sizes = sizes[sizes > 1].sort_values(ascending=False, kind="stable").head(top)
    cited = rows[rows[key].isin(sizes.index)].groupby(key).head(CITED_PER_SET).groupby(key)
    return [{"size": size, "rows": cite(cited.get_group(value))} for value, size in sizes.items()]


def _label_pairs(torn: pd.DataFrame) -> list[dict[str, Any]]:
    if torn.empty:
        return []
    labels, names = pd.factorize(torn["label"], sort=True)
    held = sparse.csr_array((np.ones(len(torn), int), (pd.factorize(torn["copy"])[0], labels)))
    both = sparse.triu(held.T @ held, k=1).tocoo()
    return [
        {"labels": [names[both.row[at]], names[both.col[at]]], "texts": int(both.data[at])}
        for at in np.lexsort((both.col, both.row, -both.data))
    ]
