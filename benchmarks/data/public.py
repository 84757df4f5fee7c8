"""A declared dataset: finding its files, reading them, and saying which copy they are."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from importlib import resources
from pathlib import Path

import pandas as pd
import platformdirs

from benchmarks.data.dataset import Dataset
from benchmarks.data.declared import Copy, DatasetSpec, Mixture
from benchmarks.data.delimited import SPANNING
from benchmarks.data.download import can_download, download, tables_in
from benchmarks.data.labelled import finish, leave_out, merge_labels, select
from benchmarks.data.log import Log
from benchmarks.data.own import choose_columns
from benchmarks.data.table import read_table
from benchmarks.errors import InputError, Unavailable


def data_folder(data_dir: Path | None) -> Path:
    chosen = data_dir or os.environ.get("BENCHMARKS_DATA")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("bullybench")


def read_dataset(name: str, spec: DatasetSpec, data_dir: Path | None, fetch: bool) -> Dataset:
    if spec.embedded:
        with resources.as_file(resources.files("suites") / spec.embedded) as path:
            return _read(spec, [path])[0]
    folder = data_folder(data_dir) / name
    paths = _local(spec, folder) or _fetch(name, spec, folder, fetch)
    dataset, counts = _read(spec, paths)
    share = f"{counts.total():,} of {spec.rows:,} rows"
    copy = _known_copy(spec, paths)
    if copy:
        # A checksum settles any doubt about the file's quotes.
        dataset = replace(dataset, notes=tuple(n for n in dataset.notes if SPANNING not in n))
    if copy and copy.partial:
        return replace(dataset, caveats=(*dataset.caveats, share))
    if copy or _is_whole(spec, counts):
        return dataset
    caveat = f"{share}, in a copy of {name} that matches no known checksum or counts"
    return replace(dataset, caveats=(*dataset.caveats, caveat))


def _local(spec: DatasetSpec, folder: Path) -> list[Path]:
    """The best copy present. A dataset of one file may have any name, if it stands alone."""
    named = {file.name for copy in spec.copies for file in copy.files}
    others = [path for path in tables_in(folder) if path.name not in named]
    for copy in spec.copies:
        paths = [folder / file.name for file in copy.files]
        if all(path.is_file() for path in paths):
            if copy.partial and len(others) == 1 and _is_genuine(spec, others):
                return others
            return paths
    return others if len(others) == len(spec.copies[0].files) == 1 else []


def _fetch(name: str, spec: DatasetSpec, folder: Path, allowed: bool) -> list[Path]:
    failures = []
    for copy in filter(can_download, spec.copies if allowed else ()):
        try:
            download(copy, folder, lambda paths: _is_genuine(spec, paths))
        except Unavailable as error:
            failures.append(str(error))
        if paths := _local(spec, folder):
            return paths
    files = " and ".join(repr(file.name) for file in spec.copies[0].files)
    cause = f" It was not downloaded: {'; '.join(dict.fromkeys(failures))}." if failures else ""
    raise Unavailable(
        f"The dataset {name} is missing. Put {files} in {folder}. Source: {spec.source}.{cause}"
    )


def _is_genuine(spec: DatasetSpec, paths: list[Path]) -> bool:
    try:
        return bool(_known_copy(spec, paths)) or _is_whole(spec, _read(spec, paths)[1])
    except InputError:
        return False


def _known_copy(spec: DatasetSpec, paths: list[Path]) -> Copy | None:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return next((c for c in spec.copies if [file.sha256 for file in c.files] == digests), None)


def _is_whole(spec: DatasetSpec, counts: Counter[str]) -> bool:
    by_label = all(counts[label.lower()] == count for label, count in spec.counts.items())
    return counts.total() == spec.rows and by_label


def _read(spec: DatasetSpec, paths: list[Path]) -> tuple[Dataset, Counter[str]]:
    """The dataset, and its records by lower-case label before any is left out."""
    given = {role: name for role, name in (("text", spec.text), ("label", spec.label)) if name}
    parts, notes = [], []
    counts: Counter[str] = Counter()
    for path in paths:
        log = Log(path.name)
        table = read_table(path, log)
        columns = choose_columns(table, given | spec.extra, log)
        counts.update(table[columns["label"]].str.strip().str.lower().tolist())
        parts.append(_known_labels(select(table, columns, log), spec, log))
        notes += log.notes()
    rows = pd.concat(parts, ignore_index=True).assign(language=spec.language)
    rows["label"], merges = merge_labels(rows["label"])
    return Dataset(finish(rows), spec.language, (*notes, *merges), spec.caveats), counts


def _known_labels(rows: pd.DataFrame, spec: DatasetSpec, log: Log) -> pd.DataFrame:
    if not spec.labels:
        return rows
    written = rows["label"].str.strip().str.lower()
    for typo, label in spec.typos.items():
        log.add(f"labelled {typo!r}, read as {label!r}", rows["line"][written == typo.lower()])
    spellings = {label: label for label in spec.labels} | spec.typos
    rows = rows.assign(label=written.map({key.lower(): to for key, to in spellings.items()}))
    if rows["label"].isna().all():
        raise InputError(f"{log.name} has none of the labels {', '.join(spec.labels)}.")
    return leave_out(rows, rows["label"].isna(), "an unknown label", log)


def read_mixture(
    mixture: Mixture, load: Callable[[str], Dataset], harmless: Callable[[str], tuple[str, ...]]
) -> Dataset:
    parts: list[pd.DataFrame] = []
    notes: list[str] = []
    caveats, used = [], []
    for name in (*mixture.datasets, *mixture.optional):
        try:
            dataset = load(name)
        except Unavailable as error:
            if name in mixture.datasets:
                raise
            notes.append(f"An optional part is left out. {error}")
            continue
        fine = dataset.rows["label"].isin(harmless(name))
        parts.append(
            dataset.rows.assign(label=fine.map({True: mixture.harmless, False: mixture.harmful}))
        )
        used.append(name)
        notes += dataset.notes
        caveats += [f"{name}: {caveat}" for caveat in dataset.caveats]
    rows = pd.concat(parts, ignore_index=True)
    shuffled = rows.sample(frac=1, random_state=0)
    kept = shuffled.groupby(["language", "label"]).head(mixture.most).sort_index()
    notes.append(
        f"Kept {len(kept):,} of {len(rows):,} rows: "
        f"at most {mixture.most:,} for each language and label"
    )
    caveats.insert(0, f"{mixture.caveat}, from {', '.join(used)}")
    return Dataset(finish(kept), "mul", tuple(notes), tuple(caveats))
