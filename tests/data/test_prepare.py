import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import InputError
from benchmarks.data import split
from benchmarks.data.dataset import Dataset, Task
from benchmarks.data.prepare import Preparer, identify
from benchmarks.data.suites import load_suite
from tests.samples import comments, noise


def task_of(frame, name="t"):
    rows = frame.reset_index(drop=True).assign(language="en", source="t.csv")
    return Task(name, lambda: Dataset(rows.assign(row=range(len(rows))), "en"))


def prepared(frame, protocol="clean", folds=1):
    return Preparer(protocol, folds)(task_of(frame))


def parts(task, column, fold=0):
    return [set(task.rows[column].iloc[rows]) for rows in vars(task.folds[fold]).values()]


def disjoint(sets):
    return sum(map(len, sets)) == len(set().union(*sets))


def ids(*texts):
    return identify(pd.DataFrame({"text": texts, "label": "a"}))[0]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3)), min_size=1, max_size=200))
def test_a_group_is_never_divided(rows):
    groups, strata = np.array(rows).T
    drawn = split.partition(groups, strata, split.CLEAN_RATIOS)
    assert pd.Series(drawn).groupby(groups).nunique().max() == 1


@given(st.lists(st.integers(3, 300), min_size=1, max_size=5))
def test_every_class_reaches_every_part_in_proportion(sizes):
    strata = np.repeat(range(len(sizes)), sizes)
    drawn = split.partition(np.arange(len(strata)), strata, split.CLEAN_RATIOS)
    counts = pd.crosstab(strata, drawn).to_numpy()
    assert counts.min() >= 1
    assert np.abs(counts - np.outer(sizes, split.CLEAN_RATIOS)).max() < 1.5


@given(st.integers(2, 6), st.integers(30, 90))
def test_folds_test_each_row_once_and_carve_their_own_validation(k, size):
    rows = np.arange(size)
    folds = split.cross_validation(rows, rows % 2, split.CLEAN_RATIOS, k)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(rows)
    for fold in folds:
        assert sorted(np.concatenate(list(vars(fold).values()))) == list(rows)
        assert len(fold.validation)


@pytest.mark.parametrize(
    "pair",
    [
        ("তোমা\u09df দেখি", "তোমা\u09af\u09bc দেখি"),
        ("You CLOWN!!", "@sam you clown https://example.com/a"),
        ("so  bad", "sobad."),
        ("غبي؟", "غبي"),
    ],
)
def test_spellings_of_one_comment_are_copies(pair):
    assert ids(*pair)["copy"].nunique() == 1


def test_emoji_and_vowel_signs_tell_texts_apart():
    assert ids("nice 😀", "nice 🤮", "কুল", "কল")["cluster"].nunique() == 4


def test_retweets_and_added_words_join_their_original():
    text = "nobody wants you on this team"
    found = ids(text, f"RT @sam: {text}", f"{text} honestly", f"just {text}", "you want a team")
    assert found["cluster"].iloc[:4].nunique() == 1
    assert found["cluster"].nunique() == 2
    assert found["copy"].nunique() == 5


def test_a_chain_of_near_copies_does_not_swallow_its_class():
    words = noise(random.Random(1), 80).split()
    chain = pd.DataFrame({"text": [" ".join(words[at : at + 12]) for at in range(60)]})
    task = prepared(pd.concat([comments(), chain.assign(label="chain")]))
    assert all("chain" in labels for labels in parts(task, "label"))
    assert any("texts resemble too much" in warning for warning in task.warnings)


def test_repeats_count_once_and_conflicts_stay_together():
    base = comments()
    task = prepared(pd.concat([base, base.iloc[:20], base.iloc[:9].assign(label="rude")]))
    assert len(task.rows) == 150 + 6
    assert task.rows["repeats"].sum() == 150 + 20 + 9
    assert disjoint(parts(task, "text"))


def test_the_order_of_the_file_decides_nothing():
    first, second = prepared(comments()), prepared(comments().sample(frac=1, random_state=1))
    assert first.fingerprint == second.fingerprint
    assert parts(first, "text") == parts(second, "text")


def test_the_fingerprint_follows_labels_but_not_the_protocol():
    edited = comments()
    edited.loc[0, "label"] = "rude"
    assert prepared(edited).fingerprint != prepared(comments()).fingerprint
    assert prepared(comments(), "paper").fingerprint == prepared(comments(), folds=3).fingerprint


def test_the_paper_protocol_lets_repeats_straddle():
    task = prepared(pd.concat([comments()] * 3), "paper")
    assert len(task.rows) == 450
    assert not disjoint(parts(task, "text"))


def test_supplied_test_rows_stay_and_their_copies_leave_train():
    base = comments()
    test = pd.concat([base.iloc[:30], base.iloc[:2]]).assign(split="test")
    task = prepared(pd.concat([base.assign(split="train"), test]))
    fold = task.folds[0]
    assert (len(fold.test), len(fold.train) + len(fold.validation)) == (32, 120)
    assert disjoint(parts(task, "text"))


def test_authors_and_their_copies_are_both_kept_apart():
    base = comments(300).assign(group=[f"author{row // 5}" for row in range(300)])
    echoes = base.iloc[:60].assign(
        text=base["text"].iloc[:60] + " too", group=base["group"].iloc[::-1].iloc[:60].to_numpy()
    )
    task = prepared(pd.concat([base, echoes]))
    assert disjoint(parts(task, "group"))
    assert disjoint(parts(task, "cluster"))


def test_time_trains_on_the_past():
    train, validation, test = parts(prepared(comments().assign(time=np.arange(150) // 4)), "time")
    assert max(train) < min(validation)
    assert max(validation) < min(test)


def test_merged_and_reduced_tasks_share_the_finest_split():
    prepare, fine = Preparer(), task_of(comments())
    merged = prepare(Task("two", fine.read, fine, merge={"rude": "bad", "threat": "bad"}))
    reduced = prepare(Task("fewer", fine.read, fine, drop=("rude",)))
    assert merged.classes == ("bad", "kind")
    assert parts(merged, "row") == parts(prepare(fine), "row")
    kept = set(reduced.rows["row"])
    assert parts(reduced, "row") == [rows & kept for rows in parts(prepare(fine), "row")]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (comments().assign(label="kind"), "single class, 'kind'"),
        (pd.concat([comments(), comments(2, seed=5).assign(label="rare")]), r"'rare' \(2\)"),
        (comments().assign(group="one author"), "too few distinct texts or groups"),
    ],
)
def test_data_that_cannot_be_split_is_refused_by_name(frame, message):
    with pytest.raises(InputError, match=message):
        prepared(frame)


def test_the_real_comments_split_without_a_shared_text(real_data):
    task = Preparer()(load_suite("bengali", real_data).tasks[0])
    assert disjoint(parts(task, "cluster"))
    assert len(task.folds[0].test) / len(task.rows) == pytest.approx(0.15, abs=0.002)
