"""The one tokeniser. It keeps vowel signs inside words and knows every script's punctuation."""

import unicodedata

import regex

# Joiners, direction marks and variation selectors change how a word is drawn, not which word it is.
# A zero-width space stays, because it separates words.
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}]--\u200b]+", regex.V1)
# Han is written without spaces, so each of its characters stands alone, as each emoji does.
_TOKEN = regex.compile(
    r"""[[\p{L}\p{N}]--\p{Han}] [[\p{L}\p{M}\p{N}]--\p{Han}]*
        (?:' [\p{L}--\p{Han}] [[\p{L}\p{M}]--\p{Han}]*)*
      | [\p{Han}\p{Extended_Pictographic}] | \p{Regional_Indicator}{2}""",
    regex.V1 | regex.VERBOSE,
)
# Normalising takes quadratic time in a pile of marks, and no writing puts over 30 on one letter.
_PILE = regex.compile(r"\p{M}{30}\K\p{M}+")
_ROOM_FOR_A_SLOW_PILE = 1000


def normalize(text: str) -> str:
    """One spelling for texts that differ only in Unicode form, case or invisible marks."""
    if text.isascii():
        return text.lower()
    visible = _INVISIBLE.sub("", text).replace("\u2019", "'")
    if len(visible) > _ROOM_FOR_A_SLOW_PILE:
        visible = _PILE.sub("", visible)
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())


def tokenize(text: str) -> list[str]:
    """The normalised words and emoji of a text.

    No token spans white space, so the pieces of `text.split()` can be tokenised one by one.
    """
    return _TOKEN.findall(normalize(text))
