"""Votes and stacks over the stored outputs of models of any family, and their student."""

from dataclasses import dataclass, field
from functools import partial

from benchmarks.api import Family, InputError, Params, Spec, Workload


@dataclass(frozen=True)
class Rule:
    target: str
    description: str
    seconds_per_10k_rows: float = 0.01
    params: Params = field(default_factory=dict)


RULES = {
    "vote-hard": Rule("votes:HardVote", "The class that most members predict"),
    "vote-soft": Rule("votes:SoftVote", "The members' mean probability"),
    "vote-max": Rule("votes:MaxVote", "The members' highest probability"),
    "vote-weighted": Rule(
        "votes:WeightedVote", "The highest probability, weighted by validation accuracy"
    ),
    "stack-pool": Rule("pool:LogPool", "A weighted sum of the members' log-probabilities"),
    "stack-mlp": Rule(
        "stack:MlpStack", "An MLP on the members' probabilities", 0.5, {"hidden": 32, "alpha": 1.0}
    ),
    "fusion-lr": Rule("fusion:LogitFusion", "Logistic regression on the members' logits", 0.1),
}


def build(name: str, listed: str) -> Spec:
    """The ensemble `name:listed`."""
    members = tuple(member.strip() for member in listed.split("+"))
    if len(members) < 2 or not all(members):
        raise InputError(
            f"'{name}:{listed}' needs two or more members joined by '+', "
            f"as in '{name}:tfidf-lr+char-linearsvc'."
        )
    if len(set(members)) < len(members):
        raise InputError(f"'{name}:{listed}' names {max(members, key=members.count)!r} twice.")
    rule = RULES[name]

    def seconds(work: Workload) -> float:
        searching = 40 if work.params.get("search") else 1
        return 1 + searching * rule.seconds_per_10k_rows * work.rows / 10_000

    return Spec(
        name=f"{name}:{listed}",
        target=f"families.ensemble.{rule.target}",
        description=rule.description,
        params={**rule.params, "search": False},
        members=members,
        requires=("scipy", "sklearn"),
        cpus=1,
        memory_gb=0.5,
        seconds=seconds,
    )


AUTO_STACK = Spec(
    "auto-stack",
    "families.ensemble.auto:AutoStack",
    "The best stack of the models that are in the run or already fitted",
    params={"candidates": ""},
    gathers=True,
    requires=("scipy",),
    cpus=1,
    memory_gb=0.5,
    seconds=lambda work: 1 + min(work.rows, 40_000) / 2_500,
)
STUDENT = Spec(
    "student",
    "families.classical.student:Student",
    "One fast model, distilled from auto-stack",
    params={
        "transfer": 60_000,
        "terms": 100_000,
        "bigrams": True,
        "grams": 100_000,
        "marks": 20_000,
        "units": 16,
        "epochs": 6,
        "learning_rate": 0.05,
    },
    teacher=AUTO_STACK.name,
    requires=("scipy", "sklearn", "safetensors"),
    balance=("weights",),
    cpus=1,
    seconds=lambda work: 1 + work.words / 10_000,
)

family = Family(
    "ensemble",
    [AUTO_STACK, STUDENT],
    patterns={f"{name}:A+B": partial(build, name) for name in RULES},
)
