"""The `predict` command: an export's answers for every row of a file, one chunk at a time."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain

import pandas as pd
import pyarrow as pa

from benchmarks.api import Array
from benchmarks.data.columns import find_column, infer_text
from benchmarks.data.log import Log
from benchmarks.data.table import read_chunks
from benchmarks.errors import InputError
from benchmarks.export.folder import LoadOptions, load
from benchmarks.export.predictor import Predictor
from benchmarks.export.writers import writer_for
from benchmarks.files import replacing
from benchmarks.options import UserPath
from benchmarks.report.terminal import Terminal, duration


class PredictOptions(LoadOptions):
    data: UserPath
    to: UserPath
    text: str | None = None
    header: bool = True
    sheet: str | None = None
    encoding: str | None = None


def predict(options: PredictOptions, terminal: Terminal) -> None:
    start = time.perf_counter()
    writer = writer_for(options.to)
    _check_target(options)
    log = _Log(options.data.name, strict=True, header=options.header)
    chunks = read_chunks(options.data, options.header, options.sheet, options.encoding, log)
    first = next(chunks)
    column = find_column(options.text, first) if options.text else infer_text(first)
    terminal.say(f"Texts are in the column {column!r}.")
    log.keep_blanks = first.shape[1] == 1

    with load(options) as predictor, replacing(options.to.resolve()) as file:
        added = ["prediction", *(f"p_{name}" for name in predictor.classes)]
        kept = _making_way(list(first), added)
        for old, new in zip(first, kept, strict=True):
            if old != new:
                terminal.say(f"The input's column {old!r} is kept as {new!r}.")
        strings = dict.fromkeys([*kept, added[0]], pa.string())
        schema = pa.schema(strings | dict.fromkeys(added[1:], pa.float32()))

        def keep(chunk: pd.DataFrame, probabilities: Array) -> None:
            cells = [pa.array(values, pa.string()) for _, values in chunk.items()]
            answers = [predictor.decide(probabilities), *probabilities.T]
            write(pa.table([*cells, *answers], schema=schema))

        with writer(file, schema) as write, terminal.console.status("Predicting") as status:
            restored = map(log.restore, chain([first], chunks))
            for rows in _stream(restored, column, predictor, keep):
                status.update(f"{rows:,} rows")
    for note in log.notes():
        terminal.say(note)
    if threshold := predictor.threshold:
        terminal.say(f"{threshold.positive!r} is predicted from {threshold.value:.6g} up.")
    terminal.say(f"Wrote {rows:,} rows to {options.to} in {duration(time.perf_counter() - start)}.")


def _stream(
    chunks: Iterator[pd.DataFrame],
    column: str,
    predictor: Predictor,
    keep: Callable[[pd.DataFrame, Array], None],
) -> Iterator[int]:
    """The rows done so far. A thread writes one chunk and reads another while the model works."""

    def read() -> tuple[pd.DataFrame, list[str]] | None:
        chunk = next(chunks, None)
        return None if chunk is None else (chunk, chunk[column].tolist())

    rows = 0
    with ThreadPoolExecutor(1) as thread:
        reading, writing = thread.submit(read), thread.submit(lambda: None)
        while ready := reading.result():
            chunk, texts = ready
            reading = thread.submit(read)
            probabilities = predictor.predict_proba(texts)
            writing.result()
            writing = thread.submit(keep, chunk, probabilities)
            rows += len(chunk)
            yield rows
        writing.result()


def _check_target(options: PredictOptions) -> None:
    target = options.to
    if target.exists() and not target.is_file():
        raise InputError(f"to={target} is not a file.")
    if target.exists() and options.data.exists() and target.samefile(options.data):
        raise InputError(f"to={target} is the input file. Name another.")
    if target.resolve().is_relative_to(options.model.resolve() / "parts"):
        raise InputError(f"to={target} is among the model's own files. Name another.")


def _making_way(names: Sequence[str], added: Sequence[str]) -> list[str]:
    """The input's column names, with those that the new columns need renamed."""
    taken, kept = {*names, *added}, []
    for name in names:
        if name in added:
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
        kept.append(name)
    return kept


@dataclass
class _Log(Log):
    """In a file of one column, a blank line between the texts is a row whose text is empty."""

    header: bool = True
    keep_blanks: bool = True
    _blanks: list[int] = field(default_factory=list)
    _above: int = 0
    """How many blank lines come before the header."""

    def add(self, event: str, lines: Iterable[int]) -> None:
        lines = list(lines)
        if event == "blank" and self.header and lines == [self._above + 1]:
            self._above += 1
        elif event == "blank" and self.keep_blanks:
            self._blanks += lines
            return
        super().add(event, lines)

    def restore(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """The chunk with the blank lines up to its end put back."""
        if not (self.keep_blanks and self._blanks):
            return chunk
        chunk = chunk.droplevel("row")
        last = chunk.index[-1]
        lines = [*chunk.index, *(line for line in self._blanks if line < last)]
        self._blanks = [line for line in self._blanks if line > last]
        return chunk.reindex(sorted(lines), fill_value="")

    def notes(self) -> list[str]:
        super().add("blank", self._blanks)
        self._blanks = []
        return super().notes()
