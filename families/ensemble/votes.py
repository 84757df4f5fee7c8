"""The four votes of Hoque et al."""

from collections.abc import Sequence

import numpy as np

from benchmarks.api import Array, Outputs
from families.ensemble.base import Ensemble, State, stacked

# Less than one vote, so that the mean probability decides ties alone.
TIE_BREAK = 0.01


class HardVote(Ensemble):
    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        probabilities = stacked(members)
        votes = np.eye(probabilities.shape[2])[probabilities.argmax(axis=2)].sum(axis=0)
        return votes + TIE_BREAK * probabilities.mean(axis=0)


class SoftVote(Ensemble):
    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        return stacked(members).mean(axis=0)


class MaxVote(Ensemble):
    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        return stacked(members).max(axis=0)


class WeightedVote(Ensemble):
    def learn(self, members: Sequence[Outputs], labels: Array, rough: bool) -> State:
        hits = (stacked(members).argmax(axis=2) == labels).sum(axis=1)
        if not hits.any():
            hits = np.ones(len(members))
        return {"weights": hits / hits.sum()}

    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        return (stacked(members) * state["weights"][:, None, None]).max(axis=0)
