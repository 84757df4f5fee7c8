"""What all ensembles share: the search over member sets, absent classes, and saving."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from benchmarks.api import Array, Combiner, InputError, LogitModel, Outputs

State = dict[str, Array]

FORMAT = 1
FILE = "ensemble.safetensors"
# The search is bounded by counts, not by a clock, so that every machine makes the same choice.
SEARCH_MEMBERS = 6
SEARCH_ROWS = 5_000
SEARCH_FOLDS = 3
# Trees and neighbours give exact zeros, whose logarithm would outvote every other member.
FLOOR = 1e-4


def stacked(members: Sequence[Outputs]) -> Array:
    """Probabilities by member, row and class."""
    return np.array([member.probabilities for member in members], dtype=float)


def floored_log(probabilities: Array) -> Array:
    return np.log(probabilities + FLOOR)


def take(members: Sequence[Outputs], rows: Array) -> list[Outputs]:
    return [
        Outputs(member.probabilities[rows], None if member.logits is None else member.logits[rows])
        for member in members
    ]


class Ensemble(Combiner):
    """A rule whose whole state is a few arrays."""

    state: State

    def learn(self, members: Sequence[Outputs], labels: Array, rough: bool) -> State:
        """What `combine` needs. A `rough` fit only ranks member sets, so it may stop early."""
        return {}

    @abstractmethod
    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        """A row per text, proportional to the class probabilities."""

    def fit(self, members: Sequence[Outputs], labels: Array) -> None:
        self.chosen = self._search(members, labels) if self.params.get("search") else None
        self.state = self.learn(self._used(members), labels, rough=False)

    def predict_proba(self, members: Sequence[Outputs]) -> Array:
        scores = self.combine(self.state, self._used(members))
        return scores / scores.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        arrays = {**self.state, "format": [FORMAT], "chosen": np.array(self.chosen or [], int)}
        save_file({name: np.ascontiguousarray(a) for name, a in arrays.items()}, folder / FILE)

    def load(self, folder: Path) -> None:
        self.state = load_file(folder / FILE)
        if list(self.state.pop("format", [])) != [FORMAT]:
            raise InputError(f"{folder / FILE} is not in ensemble format {FORMAT}. Fit it again.")
        self.chosen = self.state.pop("chosen").tolist() or None

    def _used(self, members: Sequence[Outputs]) -> Sequence[Outputs]:
        return members if self.chosen is None else [members[i] for i in self.chosen]

    def _search(self, members: Sequence[Outputs], labels: Array) -> list[int]:
        """The set of two or more of the best members that has the best cross-fitted macro-F1."""
        from sklearn.metrics import f1_score

        def f1_macro(truth: Array, scores: Array) -> float:
            return float(f1_score(truth, scores.argmax(axis=1), average="macro"))

        if len(labels) < SEARCH_FOLDS:
            self.context.note("too few validation rows to search, so all members are used")
            return list(range(len(members)))
        alone = np.array([f1_macro(labels, member.probabilities) for member in members])
        best = np.argsort(-alone, kind="stable")[:SEARCH_MEMBERS].tolist()

        def score(chosen: tuple[int, ...]) -> float:
            return f1_macro(*cross_fitted(self, [members[i] for i in chosen], labels))

        # `max` keeps the first of equals, and smaller sets come first.
        sets = [s for size in range(2, len(best) + 1) for s in combinations(best, size)]
        return sorted(max(sets, key=score))


def cross_fitted(rule: Ensemble, members: Sequence[Outputs], labels: Array) -> tuple[Array, Array]:
    """The labels of a sample of rows, and their scores from rough fits that didn't see them."""
    rows = np.random.default_rng(rule.context.seed).permutation(len(labels))[:SEARCH_ROWS]
    # Dealing rows out in label order stratifies the folds, however rare a class is.
    rows = rows[np.argsort(labels[rows], kind="stable")]
    fold = np.arange(len(rows)) % SEARCH_FOLDS
    splits = [(rows[fold != k], rows[fold == k]) for k in range(SEARCH_FOLDS)]
    parts = [
        rule.combine(rule.learn(take(members, seen), labels[seen], rough=True), take(members, held))
        for seen, held in splits
    ]
    return np.concatenate([labels[held] for _, held in splits]), np.concatenate(parts)


class MetaLearner(Ensemble):
    """Learns to tell apart the classes that validation holds.

    Validation says nothing of a class that it lacks, so that class keeps its soft vote.
    """

    @abstractmethod
    def train(
        self, members: Sequence[Outputs], targets: Array, present: Array, rough: bool
    ) -> State:
        """`targets` are positions in `present`, which lists two or more classes."""

    @abstractmethod
    def logits(self, state: State, members: Sequence[Outputs]) -> Array:
        """A column for each class in `state["present"]`."""

    def learn(self, members: Sequence[Outputs], labels: Array, rough: bool) -> State:
        present, targets = np.unique(labels, return_inverse=True)
        learnt = self.train(members, targets, present, rough) if len(present) > 1 else {}
        return {**learnt, "present": present}

    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        scores, present = stacked(members).mean(axis=0), state["present"]
        if len(present) > 1:
            share = scores[:, present].sum(axis=1, keepdims=True)
            scores[:, present] = share * LogitModel.softmax(self.logits(state, members))
        return scores
