"""The texts of each check. They depend on the task alone, so every model meets the same ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from benchmarks.data.dataset import Dataset
from benchmarks.data.prepare import Prepared, identify
from benchmarks.data.suites import dataset_names, dataset_spec, harmless_labels
from benchmarks.errors import InputError, Unavailable
from benchmarks.stress.disguise import DISGUISES, disguise
from benchmarks.stress.material import material

HATECHECK = {"en": "hatecheck", "ar": "hatecheck-arabic"}


@dataclass(frozen=True)
class Setting:
    task: Prepared
    harmless: tuple[str, ...]
    sample: int
    load: Callable[[str], Dataset]

    @property
    def languages(self) -> list[str]:
        return sorted(self.task.rows["language"].unique())

    @property
    def test_rows(self) -> pd.DataFrame:
        """A sample of those that the first fit never saw."""
        rows = _sampled(self.task.rows.iloc[self.task.folds[0].test], self.sample)
        return rows.assign(harmful=~rows["label"].isin(self.harmless))


@dataclass(frozen=True)
class Case:
    """One line of a table."""

    source: str
    by: str
    name: str
    rows: pd.DataFrame | None
    """`text`, `harmful`, and `group` where rows depend on each other. None if it can't be run."""
    note: str = ""


def hatecheck(setting: Setting) -> Iterator[Case]:
    for language in setting.languages:
        if language not in HATECHECK:
            yield _skipped(language, "HateCheck is here in English and Arabic only.")
            continue
        name = HATECHECK[language]
        try:
            rows, note = _labelled(name, setting)
        except (Unavailable, InputError) as error:
            yield _skipped(name, str(error))
            continue
        yield Case(name, "all", "all", rows, note)
        for by in ("functionality", "target"):
            for value, part in rows[rows[by] != ""].groupby(by):
                yield Case(name, by, str(value), part)


def identity(setting: Setting) -> Iterator[Case]:
    for language in setting.languages:
        if (words := material()["identity"].get(language)) is None:
            yield _skipped(language, "There are sentences in Bengali, English and Arabic only.")
            continue
        filled = [
            (name, number, sentence.format(group))
            for name, group in words["groups"].items()
            for number, sentence in enumerate(words["sentences"])
        ]
        rows = pd.DataFrame(filled, columns=["identity", "group", "text"]).assign(harmful=False)
        control = rows["identity"] == "nobody"
        yield Case(language, "all", "no identity", rows[control], "model-written sentences")
        yield Case(language, "all", "any identity", rows[~control])
        for name, part in rows[~control].groupby("identity", sort=False):
            yield Case(language, "identity", str(name), part)


def spelling(setting: Setting) -> Iterator[Case]:
    rows, source = setting.test_rows, setting.task.name
    yield Case(source, "disguise", "as written", rows)
    for name in DISGUISES:
        texts = [disguise(text, name) for text in rows["text"]]
        if changed := int((rows["text"] != texts).sum()):
            note = f"{len(rows) - changed:,} texts unchanged" if changed < 0.9 * len(rows) else ""
            yield Case(source, "disguise", name, rows.assign(text=texts), note)
        else:
            yield Case(source, "disguise", name, None, "It changes no text in this script.")


def transfer(setting: Setting) -> Iterator[Case]:
    task = setting.task
    others: dict[str, tuple[pd.DataFrame, str]] = {}
    names = [
        name
        for name, spec in ((name, dataset_spec(name)) for name in dataset_names())
        if spec.language in setting.languages and not (spec.embedded or name in HATECHECK.values())
    ]
    if not names:
        yield _skipped(task.language, "No other dataset is known in this language.")
        return
    yield Case(task.name, "dataset", "its own test rows", setting.test_rows)
    for name in names:
        try:
            rows, note = _labelled(name, setting)
            others[name] = _sampled(rows, setting.sample), note
        except (Unavailable, InputError) as error:
            yield Case(name, "dataset", name, None, str(error))
    if not others:
        return

    # One class for all, since the datasets' labels differ and only the texts matter here.
    texts = [task.rows["text"], *(rows["text"] for rows, _ in others.values())]
    together = pd.concat(texts, keys=["", *others]).to_frame().assign(label="")
    found = identify(together)[0]
    seen = found.loc["", "cluster"].unique()
    for name, (rows, note) in others.items():
        rows = rows.assign(copy=found.loc[name, "copy"], group=found.loc[name, "cluster"])
        overlap = rows["group"].isin(seen)
        if overlap.any() and rows["source"].isin(task.rows["source"].unique()).any():
            yield Case(name, "dataset", name, None, "The task was drawn from it.")
            continue
        removed = f"{overlap.sum():,} of {len(rows):,} texts removed as overlap"
        left = rows[~overlap].drop_duplicates(["copy", "harmful"])
        note = "; ".join(filter(None, [removed, note]))
        yield Case(name, "dataset", name, left if len(left) else None, note)


CHECKS: dict[str, Callable[[Setting], Iterator[Case]]] = {
    check.__name__: check for check in (hatecheck, identity, spelling, transfer)
}


def _labelled(name: str, setting: Setting) -> tuple[pd.DataFrame, str]:
    """A public dataset as harmful against harmless, and its caveats."""
    dataset = setting.load(name)
    harmful = ~dataset.rows["label"].isin(harmless_labels(name))
    if harmful.all():
        raise Unavailable(f"None of the labels of {name} is known to mean harmless.")
    return dataset.rows.assign(harmful=harmful), "; ".join(dataset.caveats)


def _sampled(rows: pd.DataFrame, size: int) -> pd.DataFrame:
    return rows.sample(min(size, len(rows)), random_state=0)


def _skipped(source: str, why: str) -> Case:
    return Case(source, "all", "all", None, why)
