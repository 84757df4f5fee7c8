"""What words say of labels: the tokens that give one away, and the labels that they contradict."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtrc
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import SGDClassifier

from benchmarks.api import Array, tokenize
from benchmarks.data.split import partition

VOCABULARY = 100_000
DOUBT_LEFT = 0.2
"""A telling token makes the other classes at least five times rarer than they are overall."""
SIGNIFICANCE = 0.05
FOLDS = 3
MARGIN = 0.5
"""By how much another class's probability must pass the label's for the label to be suspect."""

_TRAIN_ROWS = 60_000
_ROW_VISITS = 1_500_000
"""Rows times classes times epochs in one fit, which bounds its time."""
_CHUNK = 20_000


def bags(texts: pd.Series) -> tuple[sparse.csr_array, Array]:
    """Which tokens each text holds, and the tokens."""
    counter = CountVectorizer(
        analyzer=tokenize, binary=True, min_df=2, max_features=VOCABULARY, dtype=np.float32
    )
    try:
        return sparse.csr_array(counter.fit_transform(texts)), counter.get_feature_names_out()
    except ValueError:  # No token occurs twice.
        return sparse.csr_array((len(texts), 0)), np.array([])


def giveaways(
    rows: pd.DataFrame, held: sparse.csr_array, tokens: Array, top: int
) -> list[dict[str, Any]]:
    """Each class's telling tokens, those in most of its texts first. Near copies count once."""
    once = np.flatnonzero(~rows.duplicated(["cluster", "label"]))
    labels, names = pd.factorize(rows["label"].iloc[once], sort=True)
    members = sparse.csr_array((np.ones(len(once)), (labels, np.arange(len(once)))))
    counts = (members @ held[once]).tocoo()
    hits, total, sizes = counts.data, counts.sum(axis=0)[counts.col], np.bincount(labels)
    base = sizes[counts.row] / len(once)
    pure = np.flatnonzero(1 - hits / total <= DOUBT_LEFT * (1 - base))
    # Among so many tokens and classes, some pair up by chance.
    chance = bdtrc(hits[pure] - 1, total[pure].astype(int), base[pure]) * len(tokens) * len(names)
    kept = pure[chance < SIGNIFICANCE]
    table = pd.DataFrame(
        {
            "label": names[counts.row[kept]],
            "token": tokens[counts.col[kept]],
            "texts": total[kept].astype(int),
            "precision": hits[kept] / total[kept],
            "coverage": hits[kept] / sizes[counts.row[kept]],
        }
    ).sort_values(["label", "coverage", "token"], ascending=[True, False, True])
    return list(table.groupby("label").head(top).to_dict("records"))


def second_opinions(rows: pd.DataFrame, held: sparse.csr_array) -> pd.DataFrame:
    """The rows that a model could judge without having seen their group or their near copies.

    They gain `suggested`, the class that it prefers, `p_suggested` and `p_label`.
    """
    labels, names = pd.factorize(rows["label"], sort=True)
    clusters = rows["cluster"].to_numpy()
    parts = partition(rows["unit"].to_numpy(), labels, [1] * FOLDS)
    shuffled = np.lexsort((labels, rows["copy"].to_numpy()))
    suggested, p_suggested, p_label = np.zeros_like(labels), *np.full((2, len(rows)), np.nan)
    for part in range(FOLDS):
        unseen = (parts != part) & ~np.isin(clusters, clusters[parts == part])
        train = shuffled[unseen[shuffled]][:_TRAIN_ROWS]
        known = np.unique(labels[train])
        if len(known) < 2 or not held.shape[1]:
            continue
        weights = TfidfTransformer().fit(held[train])
        model = SGDClassifier(
            "log_loss",
            alpha=0.1 / len(train),
            max_iter=int(np.clip(_ROW_VISITS / len(train) / len(known), 2, 50)),
            tol=None,
            random_state=0,
        ).fit(weights.transform(held[train]), labels[train])
        judged = np.flatnonzero((parts == part) & np.isin(labels, known))
        for start in range(0, len(judged), _CHUNK):
            at = judged[start : start + _CHUNK]
            answer = model.predict_proba(weights.transform(held[at]))
            suggested[at], p_suggested[at] = known[answer.argmax(axis=1)], answer.max(axis=1)
            p_label[at] = answer[np.arange(len(at)), np.searchsorted(known, labels[at])]
    opinions = rows.assign(suggested=names[suggested], p_suggested=p_suggested, p_label=p_label)
    return opinions[~np.isnan(p_label)]


def suspects(opinions: pd.DataFrame) -> pd.DataFrame:
    """The rows whose label is in doubt, the likeliest to be wrong first."""
    margin = opinions["p_suggested"] - opinions["p_label"]
    return opinions.loc[margin[margin > MARGIN].sort_values(ascending=False, kind="stable").index]
