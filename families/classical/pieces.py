"""Stretches of text that no word crosses, cut one text at a time or all at once."""

import numpy as np

from benchmarks.api import Array
from families.classical.index import MULTIPLIER

_INVERSE = np.uint64(pow(int(MULTIPLIER), -1, 2**64))
# The last white space is U+3000, so the entry after it stands for every later character.
_LAST = 0x3001


def cut(text: str) -> list[str]:
    """Cutting at the commonest marks too makes more of the pieces known."""
    return text.replace("।", " ").replace(",", " ").replace(".", " ").replace("?", " ").split()


_INSIDE = np.array([bool(cut(chr(code))) for code in range(_LAST + 1)])


def locate(line: str) -> tuple[Array, Array, Array]:
    """Where each of `cut(line)` starts and ends, and its 64-bit polynomial hash."""
    codes = np.frombuffer(f" {line} ".encode("utf-32-le", "surrogatepass"), "<u4")
    inside = _INSIDE.take(codes, mode="clip")
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    starts, ends = edges[::2], edges[1::2]
    sums = np.full(len(codes), MULTIPLIER).cumprod()
    sums *= codes
    sums.cumsum(out=sums)
    # Dividing by the power at its start gives a piece the same hash anywhere in the line.
    undo = np.full(len(codes), _INVERSE).cumprod()
    return starts, ends, (sums[ends] - sums[starts]) * undo[starts]
