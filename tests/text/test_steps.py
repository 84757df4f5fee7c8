import subprocess
import sys
from importlib.util import find_spec

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.errors import InputError
from benchmarks.text import bengali, neutral
from benchmarks.text.steps import LANGUAGES, STEPS, available, clean, libraries, resolve
from benchmarks.text.tokenize import normalize
from tests.text.strategies import texts


def run(text, steps, language):
    return clean([text], resolve(steps.split(","), language), language)[0]


def stateless(language):
    return tuple(name for name in available(language) if name in STEPS)


recipes = st.sampled_from(LANGUAGES).flatmap(
    lambda language: st.tuples(
        st.lists(st.sampled_from(stateless(language)), min_size=1).map(tuple), st.just(language)
    )
)

# The texts are model-written.
CASES = [
    ("bn", "basic", "<b>তুমি</b> খুব,বো\u200cকা।ok ১২ 12 http://a.b/c", "তুমি খুব বোকা"),
    ("bn", "censored", "তুমি বো*া, খা* ***", "তুমি অনুচ্চারিত , অনুচ্চারিত অনুচ্চারিত"),
    ("bn", "emoji", "বাহ😂 :-( ❤\ufe0f 👍🏽 🛸 🇧🇩", "বাহ হাসি দুঃখ ভালোবাসা প্রশংসা ইমোজি পতাকা"),
    ("bn", "basic,censored,emoji", "তুমি,বো*া!:D http://a.b/c*d:)", "তুমি অনুচ্চারিত খুশি"),
    ("bn", "stopwords", "তুমি খুব বোকা ন\u09df ন\u09af\u09bc", "বোকা"),
    ("bn", "stem", "ছেলেগুলোকে বইটি মানুষের করেছিলাম", "ছেলে বই মানুষ কর"),
    ("bn", "stem", "শহর মা বই ঘণ্টা", "শহর মা বই ঘণ্টা"),
    ("en", "links", "@Bob_1: see WWW.a.org/x, https://t.co/x or a.b@c.org", ": see or"),
    ("en", "links", "awww.so cute, f@ke", "awww.so cute, f@ke"),
    ("en", "hashtags", "so #Bad#sad in C# &#39;", "so in C# &#39;"),
    ("en", "basic", "RT @a: Don’t <a href='x y'>GO</a> &amp; 4 #Fun!", "rt don't go fun"),
    ("en", "basic", "<you are a fool> a < b", "you are a fool a b"),
    ("en", "censored", "f**k s*** ****", "censored censored censored"),
    ("en", "censored", "*sigh* *rolls eyes* 2*3 **bold**", "*sigh* *rolls eyes* 2*3 **bold**"),
    ("en", "emoji", "ok😂 👍🏽 xD", "ok face with tears of joy thumbs up grinning squinting face"),
    ("en", "emoji", "10:30 1:3 http://a note:Do Oxd", "10:30 1:3 http://a note:Do Oxd"),
    ("en", "basic,emoji", "&lt;3", "red heart"),
    ("en", "slang,basic", "U r gr8, Bob", "you are great bob"),
    ("en", "contractions", "I’m sure he won't, dont", "i am sure he will not, do not"),
    ("en", "contractions", "it's Bob's; shouldn't've", "it is Bob's; should not have"),
    ("en", "lemmas", "Bullies were harassing, don't", "bully be harass, don't"),
    ("en", "stopwords", "the fool is not never no don't dont", "fool not never no don't dont"),
    ("en", "stopwords", "You're an old man, isn't it", "old man, isn't"),
    ("en", "stem", "bullying losers", "bulli loser"),
    ("ar", "diacritics", "أَنْتَ غَبِيٌّ", "أنت غبي"),
    ("ar", "diacritics", "ا\u0654نت", "ا\u0654نت"),
    ("ar", "elongation", "غبـــي حماااار ممل هههههه cooool 1000", "غبي حمار ممل ههه cooool 1000"),
    ("ar", "letters", "أنا إلى آخر مدرسة", "انا الي اخر مدرسه"),
    ("ar", "stopwords", "ذهبنا إِلَى المدرسة", "ذهبنا المدرسة"),
    ("ar", "letters,stopwords", "ذهبنا إلى المدرسة", "ذهبنا المدرسه"),
    ("ar", "basic,censored,emoji", "يا ك*ب؟ 😂 ١٢", "يا محجوب وجه بدموع فرح"),
    ("ar", "stem", "المدرسة losers", "مدرس losers"),
    ("mul", "stopwords,stem", "the losers في المدرسة", "loser مدرس"),
    ("mul", "censored", "f**k", "censored"),
    ("mul", "censored", "يا ك*ب", "يا محجوب"),
    ("und", "basic", "Привет, мир! तुम 12", "привет мир तुम"),
    ("und", "links", "看http://a.b/c你好 @bob你好", "看 你好 你好"),
]


@pytest.mark.parametrize(("language", "steps", "text", "expected"), CASES)
def test_steps(language, steps, text, expected):
    assert run(text, steps, language) == expected


def test_order_is_the_running_order_whatever_was_typed():
    typed = ["inject", "stem", "basic", "emoji", "basic", "stopwords", "censored"]
    assert resolve(typed, "bn") == ("censored", "emoji", "basic", "stopwords", "stem", "inject")


@pytest.mark.parametrize("language", ["bn", "en", "ar", "mul"])
def test_hoques_steps_exist_in_each_known_language(language):
    assert {"basic", "censored", "emoji", "stopwords", "stem", "inject"} <= {*available(language)}


@pytest.mark.parametrize(
    ("names", "language", "message"),
    [
        (["stopword"], "en", "Did you mean 'stopwords'"),
        (["lemmas"], "bn", "'lemmas' does not exist for language 'bn', which has: links, "),
        (["stem"], "und", "which has: links, emoji, basic, inject, inject-all"),
        (["none", "basic"], "en", "can't be combined"),
        (["inject", "inject-all"], "bn", "Choose one"),
        ([], "fr", "Unknown language 'fr'"),
    ],
)
def test_bad_requests_name_their_cause(names, language, message):
    with pytest.raises(InputError, match=message):
        resolve(names, language)


def test_no_stateless_step_leaves_texts_as_they_are():
    assert resolve(["none"], "bn") == resolve([], "bn") == ()
    assert clean([" A\n!"], (), "en") == clean([" A\n!"], ("inject",), "en") == [" A\n!"]


def test_a_text_that_is_cleaned_away_keeps_its_place():
    assert clean(["!!!", "", "a"], ("basic",), "en") == ["", "", "a"]


def test_libraries_are_importable_and_follow_the_steps():
    assert libraries(()) == ()
    assert libraries(("lemmas", "inject")) == ("regex", "simplemma")
    assert all(map(find_spec, libraries(available("mul"))))


def test_importing_loads_no_library_of_a_step():
    code = "import sys, benchmarks.text.steps, benchmarks.text.inject; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", *libraries(available("mul"))} & set(loaded) == {"regex"}


def test_each_emoticon_has_a_bengali_word_that_basic_keeps():
    for face, symbol in neutral.EMOTICONS.items():
        assert run(face, "basic,emoji", "bn") == normalize(bengali.EMOJI_WORDS[symbol]), face


@given(st.lists(texts, max_size=4), recipes)
def test_a_batch_is_cleaned_as_its_texts_are_one_by_one(batch, recipe):
    assert clean(batch + batch, *recipe) == [clean([text], *recipe)[0] for text in batch] * 2


@given(st.text(st.characters(categories=["L", "M", "Zs"])))
def test_neutral_steps_delete_no_letter(text):
    letters = regex.compile(r"\p{L}")
    assert letters.findall(run(text, "links,basic", "und")) == letters.findall(normalize(text))


@given(st.text(st.characters(categories=["L"]), min_size=1))
def test_the_shortcut_for_plain_words_equals_the_walk(word):
    assert neutral.each_word(str.upper, word) + "!" == neutral.each_word(str.upper, word + "!")


@pytest.mark.parametrize(
    "unit",
    ["a", "a.", "*", "<a b=", "&#1", "@a", "'d", "ا", "া", "a\u0301", "\u0316\u0301", "😂\u200d"],
)
def test_long_runs_are_cleaned_and_spare_their_neighbours(unit):
    for language, word in [("bn", "কলম"), ("mul", "fool")]:
        [cleaned] = clean([f"{word} {unit * 2000} {word}"], stateless(language), language)
        assert cleaned.startswith(word)
        assert cleaned.endswith(word)
