"""The stack without its layers: a weight per member and a bias per class.

With so few weights, a few of Newton's steps fit it, and a few hundred rows can't overfit it.
"""

from collections.abc import Sequence

import numpy as np

from benchmarks.api import Array, Outputs
from families.ensemble.base import MetaLearner, State
from families.ensemble.stack import PENALTY, evidence

STEPS = 30


class LogPool(MetaLearner):
    def train(
        self, members: Sequence[Outputs], targets: Array, present: Array, rough: bool
    ) -> State:
        logs, truth = evidence(members, present), np.eye(len(present))[:, targets]
        sources, classes = len(logs), len(present)
        flat = logs.reshape(sources, -1)
        penalty = np.repeat([PENALTY["trust"], PENALTY["bias"]], [sources, classes])

        def loss(weights: Array) -> tuple[float, Array]:
            logits = _logits(weights, logs)
            logits -= logits.max(axis=0)
            odds = np.exp(logits)
            total = odds.sum(axis=0)
            return np.log(total).sum() - np.vdot(
                logits, truth
            ) + penalty @ weights**2 / 2, odds / total

        weights = np.zeros(sources + classes)
        value, said = loss(weights)
        for _ in range(STEPS):
            error, weighted = said - truth, logs * said
            slope = np.concatenate([flat @ error.ravel(), error.sum(axis=1)]) + penalty * weights
            means, across = np.vstack([weighted.sum(axis=1), said]), weighted.sum(axis=2)
            within = weighted.reshape(sources, -1) @ flat.T
            squares = np.block([[within, across], [across.T, np.diag(said.sum(axis=1))]])
            step = np.linalg.solve(squares - means @ means.T + np.diag(penalty), slope)
            if slope @ step < (0.5 if rough else 1e-6):
                break
            while (tried := loss(weights - step))[0] > value:
                step /= 2
            weights, (value, said) = weights - step, tried
        return {"weights": weights}

    def logits(self, state: State, members: Sequence[Outputs]) -> Array:
        return _logits(state["weights"], evidence(members, state["present"])).T


def _logits(weights: Array, logs: Array) -> Array:
    """A column per text. With all weights at zero, they are those of the soft vote."""
    return logs[0] + np.tensordot(weights[: len(logs)], logs, 1) + weights[len(logs) :, None]
