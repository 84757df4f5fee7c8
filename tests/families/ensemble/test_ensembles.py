import subprocess
import sys
from pkgutil import resolve_name

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.api import Context, InputError, Outputs
from families.ensemble import RULES, auto, base, family, stack
from families.ensemble.base import take


def make(rule, classes=3, **params):
    spec = family.patterns[f"{rule}:A+B"]("a+b")
    context = Context(tuple(map(str, range(classes))))
    return resolve_name(spec.target)({**spec.params, **params}, context)


def fitted(rule, members, labels, **params):
    combiner = make(rule, members[0].probabilities.shape[1], **params)
    combiner.fit(members, labels)
    return combiner


def simulate(rows, skills=(1.8, 1.5, 1.2), classes=3, seed=0):
    """Members whose errors are correlated, and who are unequally sure of themselves."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=rows)
    common = rng.normal(size=(rows, classes))
    members = []
    for i, skill in enumerate(skills):
        noise = 0.7 * common + 0.7 * rng.normal(size=common.shape)
        logits = (skill * np.eye(classes)[labels] + noise) * (1 + 0.5 * i)
        members.append(Outputs(softmax(logits, axis=1), logits if i % 2 else None))
    return members, labels


def one_row(*rows):
    return [Outputs(np.array([row])) for row in rows]


def test_the_family_loads_no_numerical_library():
    code = "import sys, families.ensemble; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("rule", RULES)
def test_a_name_lists_its_members(rule):
    spec = family.patterns[f"{rule}:A+B"]("tfidf-lr+hf:org/model.v2")
    assert spec.name == f"{rule}:tfidf-lr+hf:org/model.v2"
    assert spec.members == ("tfidf-lr", "hf:org/model.v2")


@pytest.mark.parametrize(
    ("listed", "cause"),
    [("", "two or more"), ("a", "two or more"), ("a++b", "two or more"), ("a+b+a", "'a' twice")],
)
def test_bad_member_lists_are_refused(listed, cause):
    with pytest.raises(InputError, match=cause):
        family.patterns["vote-soft:A+B"](listed)


@pytest.mark.parametrize(("name", "value"), [("hidden", 0), ("alpha", -1.0), ("alpha", np.nan)])
def test_bad_stack_parameters_are_refused(name, value):
    with pytest.raises(InputError, match=name):
        make("stack-mlp", **{name: value})


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("vote-hard", [2 / 3, 1 / 3]), ("vote-soft", [0.4, 0.6]), ("vote-max", [0.4, 0.6])],
)
def test_votes_by_worked_example(rule, expected):
    members = one_row([0.6, 0.4], [0.5, 0.5], [0.1, 0.9])
    result = fitted(rule, members, np.array([0])).predict_proba(members)
    assert result[0] == pytest.approx(expected, abs=0.001)


def test_a_tied_hard_vote_goes_to_the_higher_mean_probability():
    members = one_row([0.6, 0.4], [0.1, 0.9])
    assert fitted("vote-hard", members, np.array([0])).predict_proba(members).argmax() == 1


def test_the_weighted_vote_scales_by_validation_accuracy():
    seen = [Outputs(np.eye(2)[[0, 1]]), Outputs(np.eye(2)[[0, 0]])]
    vote = fitted("vote-weighted", seen, np.array([0, 1]))
    result = vote.predict_proba(one_row([0.7, 0.3], [0.1, 0.9]))
    assert result[0] == pytest.approx(np.array([0.7, 0.45]) / 1.15)


@pytest.mark.parametrize("classes", [2, 4])
def test_fusion_equals_a_scikit_learn_pipeline(classes):
    members, labels = simulate(300, (1.5, 1.5), classes)
    features = np.hstack([np.log(members[0].probabilities + base.FLOOR), members[1].logits])
    plain = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, labels)
    result = fitted("fusion-lr", members, labels).predict_proba(members)
    assert result == pytest.approx(plain.predict_proba(features))


def test_the_stack_gradient_matches_finite_differences():
    members, labels = simulate(60)
    weights = fitted("stack-mlp", members, labels, hidden=3).state
    logs = stack.evidence(members, weights.pop("present"))
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(size=block.shape) for name, block in weights.items()}
    given = logs, stack.inputs(logs), np.eye(3)[:, labels], 0.1
    loss, gradient = stack.loss_and_gradient(weights, *given)
    for name, block in weights.items():
        nudge = 1e-7 * rng.normal(size=block.shape)
        moved, _ = stack.loss_and_gradient({**weights, name: block + nudge}, *given)
        assert moved - loss == pytest.approx(np.vdot(gradient[name], nudge), rel=1e-3)


def test_with_many_rows_the_stack_matches_logistic_regression():
    members, labels = simulate(25_000, classes=5)
    seen, unseen = np.arange(5000), np.arange(5000, 25_000)
    logs = np.hstack([np.log(member.probabilities) for member in members])
    peer = LogisticRegression(max_iter=500).fit(logs[seen], labels[seen])
    # These are all the parameters that other families give it.
    mlp = stack.MlpStack({"hidden": 32, "alpha": 1.0}, Context(tuple("abcde")))
    mlp.fit(take(members, seen), labels[seen])
    ours = mlp.predict_proba(take(members, unseen)).argmax(axis=1)
    assert np.mean(ours == labels[unseen]) >= peer.score(logs[unseen], labels[unseen]) - 0.003


def test_with_few_rows_the_stack_matches_the_soft_vote():
    unseen, truth = simulate(5000, classes=5, seed=99)
    vote = base.stacked(unseen).mean(axis=0)
    results = [
        fitted("stack-mlp", *simulate(45, classes=5, seed=seed)).predict_proba(unseen)
        for seed in range(10)
    ]
    assert np.mean([r.argmax(axis=1) == truth for r in results]) >= np.mean(vote.argmax(1) == truth)
    assert np.mean([log_loss(truth, r) for r in results]) <= log_loss(truth, vote)


def test_the_stack_learns_what_no_linear_rule_can():
    bits = np.random.default_rng(0).integers(2, size=(2, 2000))
    members = [Outputs(0.05 + 0.9 * np.eye(2)[row]) for row in bits]
    labels = bits[0] ^ bits[1]
    result = fitted("stack-mlp", members, labels).predict_proba(members)
    assert np.array_equal(result.argmax(axis=1), labels)


@pytest.mark.parametrize("rule", ["stack-pool", "stack-mlp", "fusion-lr"])
def test_a_class_absent_from_validation_keeps_its_soft_vote(rule):
    members, labels = simulate(600)
    rows = np.flatnonzero(labels != 1)
    result = fitted(rule, take(members, rows), labels[rows]).predict_proba(members)
    assert result[:, 1] == pytest.approx(base.stacked(members).mean(axis=0)[:, 1])


@given(
    rule=st.sampled_from(list(RULES)),
    rows=st.integers(1, 12),
    classes=st.integers(2, 4),
    search=st.booleans(),
    seed=st.integers(0, 100),
)
def test_tiny_validation_sets_and_exact_zeros_give_probabilities(rule, rows, classes, search, seed):
    labels, *votes = np.random.default_rng(seed).integers(classes, size=(4, rows))
    members = [Outputs(np.eye(classes, dtype=np.float32)[vote]) for vote in votes]
    result = fitted(rule, members, labels, search=search).predict_proba(members)
    assert result.shape == (rows, classes)
    assert (result >= 0).all()
    assert result.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("search", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_loading_and_refitting_repeat_the_predictions(rule, search, tmp_path):
    members, labels = simulate(100)
    first, loaded = fitted(rule, members, labels, search=search), make(rule, search=search)
    first.save(tmp_path)
    loaded.load(tmp_path)
    for other in (loaded, fitted(rule, members, labels, search=search)):
        assert other.chosen == first.chosen
        assert other.predict_proba(members) == pytest.approx(first.predict_proba(members), abs=1e-9)


def test_another_format_is_refused(tmp_path):
    save_file({"format": np.array([99])}, tmp_path / base.FILE)
    with pytest.raises(InputError, match="format"):
        make("vote-soft").load(tmp_path)


@pytest.mark.parametrize("rule", RULES)
def test_the_search_keeps_the_good_members_and_ignores_the_rest(rule):
    members, labels = simulate(400, (0, 8, 0, 8))
    combiner = fitted(rule, members, labels, search=True)
    assert combiner.chosen == [1, 3]
    without = combiner.predict_proba([None, members[1], None, members[3]])
    assert np.array_equal(without.argmax(axis=1), labels)


def test_the_search_prefers_fewer_members_on_a_tie():
    members, labels = simulate(100, (1.5,))
    assert fitted("vote-soft", members * 5, labels, search=True).chosen == [0, 1]


def test_the_search_over_many_members_takes_at_most_six():
    members, labels = simulate(300, [1.0] * 40)
    assert 2 <= len(fitted("vote-soft", members, labels, search=True).chosen) <= 6


def test_the_search_scores_no_row_that_the_rule_learnt_from():
    class Watchful(base.Ensemble):
        def learn(self, members, labels, rough):
            return {"seen": members[0].probabilities}

        def combine(self, state, members):
            overlaps.append(np.isin(members[0].probabilities, state["seen"]).any())
            return members[0].probabilities

    overlaps = []
    Watchful({"search": True}, Context(tuple("abc"))).fit(*simulate(50))
    assert overlaps and not any(overlaps)


def auto_stack(members, labels):
    combiner = auto.AutoStack({}, Context(tuple("abcde")))
    combiner.fit(members, labels)
    return combiner


def test_the_pool_finds_the_minimum_of_the_stacks_loss():
    members, labels = simulate(500)
    weights = fitted("stack-pool", members, labels).state["weights"]
    blocks = fitted("stack-mlp", members, labels).state
    logs = stack.evidence(members, blocks.pop("present"))
    blocks = {name: 0 * block for name, block in blocks.items()}
    blocks |= {"trust": weights[:4], "bias": weights[4:, None]}
    _, slope = stack.loss_and_gradient(blocks, logs, stack.inputs(logs), np.eye(3)[:, labels], 1)
    assert max(np.abs(slope[name]).max() for name in ("trust", "bias")) < 0.05


def test_auto_stack_takes_what_helps_and_the_first_of_twins(tmp_path):
    (useless, good, other), labels = simulate(2000, (0, 1.5, 1.5))
    members = [Outputs(np.roll(useless.probabilities, 1, axis=0)), good, good, other, other]
    combiner, loaded = auto_stack(members, labels), auto.AutoStack({}, Context(tuple("abc")))
    combiner.save(tmp_path)
    loaded.load(tmp_path)
    assert loaded.chosen == combiner.chosen == [1, 3]
    without = loaded.predict_proba([None, good, None, other, None])
    assert without == pytest.approx(combiner.predict_proba(members))


def test_auto_stack_does_not_overfit_a_few_hundred_rows():
    members, labels = simulate(10_600, np.linspace(0.2, 1.8, 15), classes=5)
    seen, unseen = np.arange(600), np.arange(600, 10_600)
    said = auto_stack(take(members, seen), labels[seen]).predict_proba(take(members, unseen))
    rivals = [member.probabilities for member in members] + [base.stacked(members).mean(axis=0)]
    ours, *others = (
        f1_score(labels[unseen], each.argmax(axis=1), average="macro")
        for each in (said, *(rival[unseen] for rival in rivals))
    )
    assert ours > max(others)


@given(rows=st.integers(1, 12), members=st.integers(1, 3), seed=st.integers(0, 100))
def test_auto_stack_gives_probabilities_from_tiny_validation_sets(rows, members, seed):
    labels, *votes = np.random.default_rng(seed).integers(3, size=(1 + members, rows))
    said = [Outputs(np.eye(3, dtype=np.float32)[vote]) for vote in votes]
    assert auto_stack(said, labels).predict_proba(said).sum(axis=1) == pytest.approx(1)
