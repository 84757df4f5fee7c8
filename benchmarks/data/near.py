"""Near copies, such as a retweet or a text with a word added, found in linear time."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain, count

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from benchmarks.api import Array, tokenize

SIMILARITY = 0.8
"""The share of their words that two near copies have in common (Jaccard)."""
STRICT_SIMILARITY = 0.9
CLASS_SHARE = 0.1
"""A cluster with more of a class than this is a template or a chain, not one comment."""
ALWAYS_ALLOWED = 5
"""A cluster of so few texts is one comment, however small its class."""

_RAREST_PAIRS = 3
_NEIGHBOURS = 4
_CHUNK = 200_000
_TEXTS_AT_ONCE = 2_000


def near_clusters(contents: Sequence[str], labels: Array) -> tuple[Array, int]:
    """A cluster number per text, and how many texts were kept apart so as to spare a class."""
    text, word = _words(contents)
    size = len(contents)
    bags = sparse.csr_array(
        (np.ones(len(word), bool), (text, word)), shape=(size, word.max(initial=0) + 1)
    )
    left, right = _candidates(text, word, np.diff(bags.indptr))
    similarity = _jaccard(bags, left, right)

    linked = similarity >= SIMILARITY
    clusters = _components(size, left[linked], right[linked])
    spared = _swallowing(clusters, labels)
    for threshold in (STRICT_SIMILARITY, np.inf):
        linked &= ~_swallowing(clusters, labels)[left] | (similarity >= threshold)
        clusters = _components(size, left[linked], right[linked])
    return clusters, int(spared.sum())


def resemble(contents: Sequence[str], others: Sequence[str]) -> Array:
    """Whether each text is a near copy of one of the others. No such pair is missed."""
    text, word = _words([*contents, *others])
    size, shape = len(contents), (len(contents) + len(others), word.max(initial=0) + 1)
    rarest_first = np.argsort(np.argsort(np.bincount(word), kind="stable"))
    bags = sparse.csr_array((np.ones(len(word), bool), (text, rarest_first[word])), shape=shape)
    # Near copies lack so few of each other's words that they share one of their rarest.
    sizes, rarest = np.diff(bags.indptr), bags.copy()
    place = np.arange(bags.nnz) - bags.indptr[:-1].repeat(sizes)
    rarest.data = place <= ((1 - SIMILARITY) * sizes + 1e-9).repeat(sizes)
    rarest.eliminate_zeros()
    theirs, found = rarest[size:].T.tocsr(), np.zeros(size, bool)
    for start in range(0, size, _TEXTS_AT_ONCE):
        pairs = (rarest[start : min(start + _TEXTS_AT_ONCE, size)] @ theirs).tocoo()
        left = pairs.row + start
        found[left[_jaccard(bags, left, pairs.col + size) >= SIMILARITY]] = True
    return found


def _words(contents: Sequence[str]) -> tuple[Array, Array]:
    """Every word in order, as its text's position and a number of its own."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    words: list[int] = []
    lengths = []

    @cache
    def numbered(piece: str) -> tuple[int, ...]:
        return tuple(numbers[token] for token in tokenize(piece) if token != "rt")

    for text in contents:
        before = len(words)
        words.extend(chain.from_iterable(map(numbered, text.split())))
        lengths.append(len(words) - before)
    # Numbered alphabetically, so that the order of the rows decides nothing.
    rank = np.empty(len(numbers), np.int64)
    rank[[numbers[word] for word in sorted(numbers)]] = np.arange(len(numbers))
    return np.repeat(np.arange(len(contents)), lengths), rank[np.array(words, np.int64)]


def _candidates(text: Array, word: Array, sizes: Array) -> tuple[Array, Array]:
    """Pairs of texts that share one of their rarest word pairs: a bounded number per text."""
    same_text = np.append(text[1:] == text[:-1], False)[: len(text)]
    following = np.where(same_text, np.roll(word, -1) + 1, 0)
    _, pair = np.unique(word * (word.max(initial=0) + 2) + following, return_inverse=True)
    held = sparse.csr_array(
        (np.ones(len(pair), bool), (text, pair)), shape=(len(sizes), pair.max(initial=0) + 1)
    ).tocoo()
    frequency = np.bincount(held.col)[held.col]
    text, pair, frequency = (column[frequency > 1] for column in (held.row, held.col, frequency))

    order = np.lexsort((pair, frequency, text))
    text, pair = text[order], pair[order]
    rarest = np.arange(len(text)) - np.searchsorted(text, text) < _RAREST_PAIRS
    text, pair = text[rarest], pair[rarest]

    # Among the texts of one word pair, each meets the shortest and those next to it in length.
    order = np.lexsort((sizes[text], pair))
    text, pair = text[order].astype(np.int64), pair[order]
    found = [(text[np.searchsorted(pair, pair)], text)]
    for step in range(1, _NEIGHBOURS + 1):
        together = pair[step:] == pair[:-step]
        found.append((text[:-step][together], text[step:][together]))
    codes = np.sort(np.concatenate([left * len(sizes) + right for left, right in found]))
    left, right = np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(sizes))
    possible = (left != right) & (sizes[left] >= SIMILARITY * sizes[right] - 1e-9)
    return left[possible], right[possible]


def _jaccard(bags: sparse.csr_array, left: Array, right: Array) -> Array:
    sizes = np.diff(bags.indptr)
    common = np.zeros(len(left))
    for start in range(0, len(left), _CHUNK):
        part = slice(start, start + _CHUNK)
        common[part] = bags[left[part]].multiply(bags[right[part]]).sum(axis=1)
    return common / (sizes[left] + sizes[right] - common)


def _components(size: int, left: Array, right: Array) -> Array:
    graph = sparse.coo_array((np.ones(len(left), bool), (left, right)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def _swallowing(clusters: Array, labels: Array) -> Array:
    """Whether each text's cluster holds too much of some class."""
    held = sparse.csr_array((np.ones(len(labels)), (clusters, labels))).tocoo()
    allowed = np.maximum(CLASS_SHARE * np.bincount(labels), ALWAYS_ALLOWED)
    return np.isin(clusters, held.row[held.data > allowed[held.col]])
