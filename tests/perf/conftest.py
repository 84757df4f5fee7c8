"""Races against peers. Each side of a race is a test, and the summary prints their ratios."""

import os
from dataclasses import dataclass

import pytest
from rich.console import Console
from rich.table import Table

from benchmarks.engine.machine import this_machine

# Unlike the other tests, these have the machine to themselves, and may download checkpoints.
del os.environ["OMP_WAIT_POLICY"], os.environ["BENCHMARKS_OFFLINE"]

OURS = "ours"
LAPS = {}


@dataclass(frozen=True)
class Lap:
    rate: float
    quality: float | None
    target: float | None


@pytest.fixture
def race(benchmark):
    """Time one side of a race, and return what it returned.

    `side` is "ours" or the peer's name. `count` is the work done, such as texts, so that a slow
    peer may run on a sample. `quality` turns the result into a score from 0 to 1, off the clock.
    `target` is how many times faster than this peer we aim to be. The fastest round counts.
    """

    def run(work, side, function, *, count=1, quality=None, target=None, rounds=1):
        benchmark.group = work
        result = benchmark.pedantic(function, rounds=rounds)
        lap = Lap(count / benchmark.stats.stats.min, quality and float(quality(result)), target)
        benchmark.extra_info.update(side=side, **vars(lap))
        LAPS.setdefault(work, {})[side] = lap
        return result

    return run


def pytest_terminal_summary(terminalreporter):
    if not LAPS:
        return
    table = Table("Work", "Peer", "Ours /s", "Peer /s", "Ratio", "Target", "Quality: ours, peer")
    table.title = this_machine().hardware
    for work, sides in LAPS.items():
        ours = sides.get(OURS)
        for side, peer in sides.items():
            if ours and side != OURS:
                rates = (
                    f"{lap.rate:,.0f}" if lap.rate >= 100 else f"{lap.rate:.3g}"
                    for lap in (ours, peer)
                )
                ratio = ours.rate / peer.rate
                verdict = (
                    peer.target
                    and f"{peer.target:g}x, {'met' if ratio >= peer.target else 'missed'}"
                )
                scores = (
                    f"{100 * lap.quality:.1f}" for lap in (ours, peer) if lap.quality is not None
                )
                table.add_row(work, side, *rates, f"{ratio:.1f}x", verdict, ", ".join(scores))
    console = Console(width=200, markup=False)
    with console.capture() as captured:
        console.print(table)
    terminalreporter.write(captured.get())
