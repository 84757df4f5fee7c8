"""The feature fusion of Alsuwaylimi and Alenezi."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.api import Array, Outputs
from families.ensemble.base import MetaLearner, State, floored_log


def joined(members: Sequence[Outputs]) -> Array:
    columns = [floored_log(m.probabilities) if m.logits is None else m.logits for m in members]
    return np.hstack(columns, dtype=float)


class LogitFusion(MetaLearner):
    """Logistic regression on the members' standardised logits."""

    def train(
        self, members: Sequence[Outputs], targets: Array, present: Array, rough: bool
    ) -> State:
        scaler = StandardScaler()
        features = scaler.fit_transform(joined(members))
        learner = LogisticRegression(max_iter=1000, tol=1e-3 if rough else 1e-4)
        learner.fit(features, targets)
        return {
            "mean": scaler.mean_,
            "weights": (learner.coef_ / scaler.scale_).T,
            "bias": learner.intercept_,
        }

    def logits(self, state: State, members: Sequence[Outputs]) -> Array:
        logits = (joined(members) - state["mean"]) @ state["weights"] + state["bias"]
        # For two classes scikit-learn gives the second one's log-odds alone.
        return np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits
