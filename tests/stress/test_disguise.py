import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.api import normalize
from benchmarks.stress.disguise import DISGUISES, disguise
from benchmarks.stress.material import material

TEXTS = ["such a hopeless clown", "তুমি একটা অপদার্থ বোকা", "أَنْتَ شخص غبي وفاشل"]


@pytest.mark.parametrize("name", DISGUISES)
@pytest.mark.parametrize("text", TEXTS)
def test_each_script_is_disguised_alike_every_time_and_no_mark_is_orphaned(text, name):
    changed = disguise(text, name)
    assert normalize(changed) != normalize(text)
    assert changed == disguise(text, name)
    assert not regex.search(r"(?:^|[\s*])\p{M}", changed)


@pytest.mark.parametrize("name", DISGUISES)
def test_links_mentions_and_short_words_are_left(name):
    text = "@someone is at https://example.com/page 123 🙂"
    assert disguise(text, name) == text


@given(st.text() | st.sampled_from(TEXTS))
def test_spacing_and_stretching_only_add(text):
    assert disguise(text, "spacing").replace(" ", "") == text.replace(" ", "")
    assert set(disguise(text, "stretched letters")) == set(text)
    assert len(disguise(text, "look-alike letters")) == len(text)
    assert set(disguise(text, "masking")) <= {*text, "*"}


def test_normalising_undoes_no_look_alike():
    for letter, other in " ".join(material()["look_alikes"].values()).split():
        assert normalize(letter) != normalize(other)
