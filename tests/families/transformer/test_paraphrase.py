from itertools import count

import numpy as np
import pytest
from transformers import AutoModelForSeq2SeqLM

from benchmarks.api import Context, Examples
from families.transformer import family
from families.transformer.paraphrase import Paraphraser, faithful
from tests.families.transformer import tiny

TEXTS = [
    "what a nice day",
    "thanks for the help",
    "see you at noon",
    "you are a fool",
    "أنت غبي جدا",
]
TRAIN = Examples(TEXTS, np.array([0, 0, 0, 1, 1]))
LANGUAGES = ["en", "en", "en", "en", "ar"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(tiny.build("mt5", tmp_path_factory.mktemp("writer"), AutoModelForSeq2SeqLM))


@pytest.fixture
def paraphraser(folder):
    params = {
        **family.augmenters[0].params,
        "checkpoint": folder,
        "max_tokens": 8,
        "temperature": 99.0,
    }
    return Paraphraser(params, Context(("kind", "rude"), device="cpu"))


def source(prompt):
    return prompt.split(": ", 1)[1]


def test_each_smaller_group_is_filled_from_its_own_rows(paraphraser):
    numbers = count()
    paraphraser.write = lambda prompts: [
        [text, f"{text.upper()}, {next(numbers)}!"] for text in map(source, prompts)
    ]
    new = paraphraser.augment(TRAIN, LANGUAGES)
    assert new.texts == ["أنت غبي جدا 0", "أنت غبي جدا 1", "you are a fool 2", "you are a fool 3"]
    assert new.labels.tolist() == [1, 1, 1, 1]


def test_copies_are_dropped_and_the_shortfall_is_noted(paraphraser):
    paraphraser.write = lambda prompts: [[f"{source(prompt)}!"] for prompt in prompts]
    assert paraphraser.augment(TRAIN, LANGUAGES).texts == []
    assert paraphraser.context.notes == ["0 of 4 wanted paraphrases passed the filters"]


def test_generation_follows_the_seed(paraphraser, monkeypatch):
    monkeypatch.setattr("families.transformer.paraphrase.faithful", lambda *_: True)
    first, second = (paraphraser.augment(TRAIN, LANGUAGES).texts for _ in range(2))
    assert first
    assert first == second
    paraphraser.context.seed = 1
    assert paraphraser.augment(TRAIN, LANGUAGES).texts != first


@pytest.mark.parametrize(
    ("paraphrase", "kept"),
    [
        ("you really are a silly person", True),
        ("", False),
        ("fool", False),
        ("you are a fool " * 3, False),
        ("the weather is fine", False),
        ("you a غبي وأحمق جدا", False),
        ("paraphrase you are a fool", False),
    ],
)
def test_filters(paraphrase, kept):
    assert faithful("You are a fool.", paraphrase) == kept
