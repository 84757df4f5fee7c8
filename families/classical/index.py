"""Finding many 64-bit keys at once, by a hash table where a binary search would miss the cache."""

import numpy as np

from benchmarks.api import Array

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
SLOTS_PER_KEY = 4
SHARED = -1


class Index:
    """Each slot holds its key's position, or `SHARED` if several keys fall in it."""

    def __init__(self, keys: Array) -> None:
        """`keys` are sorted and distinct."""
        self.keys = keys
        self.bits = (SLOTS_PER_KEY * len(keys) + 1).bit_length()
        slots, places = self._slots(keys), np.arange(len(keys))
        self.table = np.zeros(1 << self.bits, np.int32)
        self.table[slots] = places
        self.table[slots[self.table[slots] != places]] = SHARED

    def _slots(self, keys: Array) -> Array:
        return (keys.view(np.uint64) * MULTIPLIER >> np.uint64(64 - self.bits)).view(np.int64)

    def find(self, queries: Array) -> tuple[Array, Array]:
        """The positions of the queries that are among the keys, and where they are there."""
        if not len(self.keys):
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        places = self.table.take(self._slots(queries))
        shared = (places == SHARED).nonzero()[0]
        shared = shared[queries[shared].argsort()]  # The search is quicker on sorted queries.
        places[shared] = self.keys.searchsorted(queries[shared])
        found = (self.keys.take(places, mode="clip") == queries).nonzero()[0]
        return found, places[found].astype(np.int64)
