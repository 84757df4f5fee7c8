"""An MLP that learns a correction to the soft vote.

The penalty pulls the correction to zero and does not grow with the rows, so a few dozen rows
leave the vote nearly as it is, and thousands overrule it. scikit-learn's MLP has no such offset.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from benchmarks.api import Array, Context, InputError, Outputs, Params
from families.ensemble.base import MetaLearner, State, floored_log, stacked

# The L2 penalty of each block of weights at alpha=1, against the loss summed over rows.
PENALTY = {"trust": 30, "direct": 60, "bias": 20, "inner": 20, "shift": 20, "outer": 20}
ITERATIONS = 120
ROUGH_ITERATIONS = 12


def evidence(members: Sequence[Outputs], present: Array) -> Array:
    """Centred log-probabilities by source, class and row. Source 0 is the soft vote."""
    probabilities = stacked(members)[:, :, present].transpose(0, 2, 1)
    logs = floored_log(np.concatenate([probabilities.mean(axis=0, keepdims=True), probabilities]))
    return np.ascontiguousarray(logs - logs.mean(axis=1, keepdims=True))


def inputs(logs: Array) -> Array:
    """The members' evidence as a row per feature, at about unit scale."""
    return np.concatenate(logs[1:]) / 2


def forward(weights: State, logs: Array, features: Array) -> tuple[Array, Array]:
    """The logits and the hidden layer, a column per text."""
    hidden = np.maximum(weights["inner"] @ features + weights["shift"], 0)
    vote = logs[0] + np.tensordot(weights["trust"], logs, 1)
    correction = weights["direct"] @ features + weights["outer"] @ hidden + weights["bias"]
    return vote + correction, hidden


def loss_and_gradient(
    weights: State, logs: Array, features: Array, truth: Array, alpha: float
) -> tuple[float, State]:
    logits, hidden = forward(weights, logs, features)
    logits -= logits.max(axis=0)
    logits -= np.log(np.exp(logits).sum(axis=0))
    error = np.exp(logits) - truth
    back = (weights["outer"].T @ error) * (hidden > 0)
    gradient = {
        "trust": np.tensordot(logs, error, 2),
        "direct": error @ features.T,
        "bias": error.sum(axis=1, keepdims=True),
        "inner": back @ features.T,
        "shift": back.sum(axis=1, keepdims=True),
        "outer": error @ hidden.T,
    }
    loss = -float(np.vdot(logits, truth))
    for name, block in weights.items():
        loss += alpha * PENALTY[name] * float(np.vdot(block, block)) / 2
        gradient[name] += alpha * PENALTY[name] * block
    return loss, gradient


class MlpStack(MetaLearner):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        if not 1 <= params["hidden"] <= 1024:
            raise InputError(f"hidden must be from 1 to 1024, not {params['hidden']}.")
        if not 0 <= params["alpha"] < np.inf:
            raise InputError(f"alpha must be 0 or more, not {params['alpha']}.")

    def train(
        self, members: Sequence[Outputs], targets: Array, present: Array, rough: bool
    ) -> State:
        logs = evidence(members, present)
        features, truth = inputs(logs), np.eye(len(present))[:, targets].copy()
        classes, width, hidden = len(present), len(features), self.params["hidden"]
        start = {
            "trust": np.zeros(len(logs)),
            "direct": np.zeros((classes, width)),
            "bias": np.zeros((classes, 1)),
            "inner": np.random.default_rng(self.context.seed).normal(
                scale=0.3 / np.sqrt(width), size=(hidden, width)
            ),
            "shift": np.zeros((hidden, 1)),
            "outer": np.zeros((classes, hidden)),
        }
        ends = np.cumsum([block.size for block in start.values()])[:-1]

        def pack(blocks: State) -> Array:
            return np.concatenate([blocks[name].ravel() for name in start])

        def unpack(flat: Array) -> State:
            parts = zip(start, np.split(flat, ends), strict=True)
            return {name: part.reshape(start[name].shape) for name, part in parts}

        def objective(flat: Array) -> tuple[float, Array]:
            alpha = self.params["alpha"]
            loss, gradient = loss_and_gradient(unpack(flat), logs, features, truth, alpha)
            return loss, pack(gradient)

        options = {"maxiter": ROUGH_ITERATIONS if rough else ITERATIONS}
        return unpack(
            minimize(objective, pack(start), jac=True, method="L-BFGS-B", options=options).x
        )

    def logits(self, state: State, members: Sequence[Outputs]) -> Array:
        logs = evidence(members, state["present"])
        return forward(state, logs, inputs(logs))[0].T
