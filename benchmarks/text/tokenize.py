"""The one tokeniser. It keeps vowel signs inside words and knows every script's punctuation."""

import unicodedata

import regex

# Joiners, direction marks and variation selectors change how a word is drawn, not which word it is.
# A zero-width space stays, because it separates words.
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}]--\u200b]+", regex.V1)
# Han is written without spaces, so each of its characters stands alone, as each emoji does.
_TOKEN = regex.compile(
    r"[[\p{L}\p{M}\p{N}]--\p{Han}]+(?:'\p{L}+)*|[\p{Han}\p{Extended_Pictographic}]", regex.V1
)


def normalize(text: str) -> str:
    """One spelling for texts that differ only in Unicode form, case or invisible marks."""
    if text.isascii():
        return text.lower()
    visible = _INVISIBLE.sub("", text).replace("\u2019", "'")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())


def tokenize(text: str) -> list[str]:
    """The normalised words and emoji of a text.

    No token spans white space, so the pieces of `text.split()` can be tokenised one by one.
    """
    return _TOKEN.findall(normalize(text))
