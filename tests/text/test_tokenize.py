import unicodedata

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.text.tokenize import normalize, tokenize
from tests.text.strategies import texts


@pytest.mark.parametrize("text", ["তুমি খুব বোকা", "أَنْتَ غَبِيٌّ", "तुम बहुत अच्छे हो", "don't go"])
def test_words_stay_whole_with_their_vowel_signs(text):
    assert tokenize(text) == unicodedata.normalize("NFC", text).split()


@pytest.mark.parametrize("mark", "।॥؟،؛!.…。”")
@pytest.mark.parametrize("word", ["বোকা", "غبي", "fool"])
def test_punctuation_of_any_script_is_no_part_of_a_word(word, mark):
    assert tokenize(word + mark) == [word]
    assert tokenize(word + mark + word) == [word, word]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("সম\u09df", "সম\u09af\u09bc"),
        ("ব\u09cbকা", "ব\u09c7\u09beকা"),
        ("র\u200d্যাব", "র্যাব"),
        ("\ufefb", "لا"),
        ("\u200fغبي", "غبي"),
        ("ＦＯＯＬ", "fool"),
        ("𝐅𝐎𝐎𝐋", "fool"),
        ("Don’t", "don't"),
        ("STRASSE", "straße"),
        ("❤\ufe0f", "❤"),
    ],
)
def test_spellings_of_one_word_give_one_token(one, other):
    assert normalize(one) == normalize(other)
    assert tokenize(one) == tokenize(other)
    assert len(tokenize(one)) == 1


def test_words_that_differ_in_a_vowel_sign_stay_distinct():
    assert tokenize("কুল") != tokenize("কল")


def test_emoji_and_han_stand_alone_and_a_zero_width_space_separates():
    assert tokenize("ha😂😂你好 a\u200bb") == ["ha", "😂", "😂", "你", "好", "a", "b"]


def test_a_word_with_an_apostrophe_keeps_its_vowel_signs():
    assert tokenize("দু’টি") == ["দু'টি"]


def test_spacing_accents_are_no_words():
    assert tokenize("a´b ¯") == ["a", "b"]


@given(texts)
def test_pieces_tokenise_as_the_whole_does(text):
    assert [word for piece in text.split() for word in tokenize(piece)] == tokenize(text)


@given(texts)
def test_no_letter_of_any_script_is_lost(text):
    letters = regex.compile(r"\p{L}")
    assert letters.findall("".join(tokenize(text))) == letters.findall(normalize(text))


@given(texts, st.sampled_from(["NFC", "NFD"]))
def test_unicode_form_does_not_matter(text, form):
    assert tokenize(unicodedata.normalize(form, text)) == tokenize(text)


@given(texts)
def test_tokens_survive_tokenising_again(text):
    words = tokenize(text)
    assert tokenize(" ".join(words)) == words
