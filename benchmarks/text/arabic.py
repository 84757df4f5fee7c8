"""Arabic steps. Each takes one normalised word, and leaves words of other scripts alone."""

from functools import cache

import regex

from benchmarks.text import neutral

MASKED = "محجوب"

_LETTER = regex.compile(r"[\p{Arabic}&&\p{L}]", regex.V1)
_REPEAT = regex.compile(r"([\p{Arabic}&&\p{L}])\1{2,}+", regex.V1)
# Hamza seats, alef maqsura, ta marbuta, and what Persian keyboards type for kaf and ya.
_VARIANTS = str.maketrans("أإآٱؤئىةکی", "ااااوييهكي")


def has_arabic(text: str) -> bool:
    return not text.isascii() and _LETTER.search(text) is not None


@cache
def _diacritics() -> dict[int, None]:
    from pyarabic import araby

    return dict.fromkeys(map(ord, araby.DIACRITICS))


def strip_diacritics(word: str) -> str:
    return word.translate(_diacritics())


def strip_elongation(word: str) -> str:
    """Remove tatweel, and write once a letter that is typed three times or more."""
    word = word.replace("\N{ARABIC TATWEEL}", "")
    if not _REPEAT.search(word):
        return word
    # A word of one repeated letter is laughter, which a single letter would not show.
    return word[:3] if _REPEAT.fullmatch(word) else _REPEAT.sub(r"\1", word)


def unify_letters(word: str) -> str:
    return word.translate(_VARIANTS)


@cache
def _stop_list() -> frozenset[str]:
    # Both spellings, because `letters` may or may not have run.
    words = {strip_diacritics(word) for word in neutral.stop_list("ar")}
    return frozenset(words | set(map(unify_letters, words)))


def drop_stopword(word: str) -> str:
    return "" if strip_diacritics(word) in _stop_list() else word


def stem(word: str) -> str:
    return neutral.snowball("arabic", word) if has_arabic(word) else word
