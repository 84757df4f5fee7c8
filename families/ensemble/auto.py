"""`auto-stack`: members are added one by one for as long as they help, and then a rule is chosen.

Choices rest on cross-fitted log-loss, which is far less noisy than a count of mistakes.
"""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name

import numpy as np

from benchmarks.api import Array, Context, Outputs, Params
from families.ensemble import RULES
from families.ensemble.base import SEARCH_FOLDS, Ensemble, State, cross_fitted, floored_log

# Simplest first. A saved stack knows its rule by its position here.
CHOICES = ("vote-soft", "stack-pool", "stack-mlp")
RANKS_MEMBERS = 1
MOST_MEMBERS = 8
# Losses, summed over rows, that differ by less are tied: a gain of 2 is about one standard error.
TIE = 2.0


def first_of_the_best(losses: dict[int, float]) -> int:
    return min(at for at, loss in losses.items() if loss <= min(losses.values()) + TIE)


def forward_selection(candidates: int, loss: Callable[[list[int]], float]) -> list[int]:
    """Candidates come cheapest first, so of those that tie the earliest is taken."""
    chosen: list[int] = []
    hopeful, current = list(range(candidates)), np.inf
    while len(chosen) < MOST_MEMBERS:
        losses = {at: loss([*chosen, at]) for at in hopeful}
        if not (gains := {at: value for at, value in losses.items() if value < current - TIE}):
            break
        chosen.append(first_of_the_best(gains))
        # One that does harm now is unlikely to help a larger set, so it isn't tried again.
        hopeful = [at for at in hopeful if losses[at] < current and at != chosen[-1]]
        current = losses[chosen[-1]]
    return sorted(chosen)


class AutoStack(Ensemble):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        self.rules: list[Ensemble] = [
            resolve_name(f"families.ensemble.{RULES[name].target}")(RULES[name].params, context)
            for name in CHOICES
        ]

    def fit(self, members: Sequence[Outputs], labels: Array) -> None:
        def loss(chosen: list[int], rule: int = RANKS_MEMBERS) -> float:
            truth, said = cross_fitted(self.rules[rule], [members[at] for at in chosen], labels)
            return -float(floored_log(said[np.arange(len(truth)), truth]).sum())

        if len(labels) < SEARCH_FOLDS:
            self.context.note("too few validation rows to search, so all members are used")
            self.chosen, rule = list(range(len(members))), 0
        else:
            self.chosen = forward_selection(len(members), loss)
            rule = first_of_the_best({at: loss(self.chosen, at) for at in range(len(CHOICES))})
        self.context.note(f"combined by {CHOICES[rule]}")
        learnt = self.rules[rule].learn(self._used(members), labels, rough=False)
        self.state = {**learnt, "rule": np.array([rule])}

    def combine(self, state: State, members: Sequence[Outputs]) -> Array:
        return self.rules[state["rule"][0]].combine(state, members)
