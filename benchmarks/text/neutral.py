"""Cleaning that no language owns: markup, links, masked words, emoji, and the walk over words."""

import html
from collections.abc import Callable

import regex

from benchmarks.text.tokenize import normalize

type Edit = Callable[[str], str]

# Possessive repeats, and look-behinds that start a match only where a run starts, keep these
# patterns linear on any input.
_TAG = regex.compile(r"</?[A-Za-z][A-Za-z0-9]*+(?:\s++[\w-]++=[^<>]*+|\s*+/?)>")
_ENTITY = regex.compile(r"&#?[A-Za-z0-9]{1,10};")
# A link ends with its ASCII, because many scripts put no space before the next word.
_LINK = regex.compile(
    r"""(?i:https?://)[!-~]*+
    | (?<![A-Za-z0-9]) (?i:www\.|pic\.twitter\.com/|t\.co/|bit\.ly/|youtu\.be/) [A-Za-z0-9][!-~]*+
    | (?<![A-Za-z0-9_.+-]) [A-Za-z0-9_.+-]++ @ [A-Za-z0-9-]++ (?:\.[A-Za-z0-9-]++)++
    | (?<![\p{Latin}0-9@]) (?:@[\p{Latin}0-9_]++)++""",
    regex.VERBOSE,
)
_HASHTAG = regex.compile(r"(?<![&#\p{Latin}])(?:#++\w++)++")
_STARRED = regex.compile(r"[\p{L}\p{M}\u200c\u200d*]++")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*+(?:['’]\p{Latin}++)*+")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:'\p{L}[\p{L}\p{M}]*+)*+")

# Model-written. An emoticon is read as the emoji that it draws.
_FACES = {
    "🙂": ":) :-) =) :] :-] :o) :^) =] ^_^ ^^ ^.^ ^-^ :3 :-3",
    "😃": ":D :-D =D 8-D",
    "😆": "xD XD xd x-D X-D",
    "😂": ":') :'-) :'D",
    "😉": ";) ;-) ;] ;D ;-D",
    "😛": ":P :-P :p :-p =P =p ;P ;p ;-P ;-p :v :V",
    "😘": ":* :-* ;* ;-*",
    "😎": "B-) 8-)",
    "😇": "O:) O:-) 0:-)",
    "😈": ">:) >:-) 3:) 3:-) }:)",
    "🙁": ":( :-( =( :[ :-[ :c :-c",
    "😢": ":'( :'-( T_T T.T ;_; ;( ;-(",
    "😠": ">:( >:-( >:[ :@ :-@ >_< >.<",
    "😮": ":O :-O :o :-o =O o_O O_o o.O O.o O_O o_o",
    "😕": r":/ :-/ :\ :-\ =/ =\ :S :-S :s :-s",
    "😐": ":| :-| -_- -__- -.- ._.",
    "😳": ":$ :-$",
    "🤐": ":X :-X :x :-x :-#",
    "😍": "*_* *.*",
    "❤": "<3 <33 <333",
    "💔": r"</3 <\3",
    "👍": "(y) (Y)",
}
EMOTICONS = {face: symbol for symbol, faces in _FACES.items() for face in faces.split()}
# The look-arounds spare times, ratios, links and words such as "note:Do" and "Oxd".
_EMOTICON = regex.compile(
    r"(?<![0-9])(?:(?<![A-Za-z])|(?![A-Za-z0-9]))\L<faces>(?![A-Za-z0-9/\\])", faces=list(EMOTICONS)
)
# Skin tones and joiners go with their emoji, so a joined emoji is read part by part.
_EMOJI = regex.compile(
    r"(\p{Regional_Indicator}{2}|\p{Extended_Pictographic})"
    r"[\p{Emoji_Modifier}\ufe0e\ufe0f\u200d\U000e0020-\U000e007f]*+"
)
_NAME_PART = regex.compile(r"[\p{L}\p{M}\p{N}]+")

LONGEST_WORD = 60
"""Stemmers and lemmatisers skip anything longer, on which their time is not linear."""


def fold(text: str) -> str:
    """`normalize`, in slices: Unicode's reordering of a run of marks takes quadratic time."""
    if len(text) <= 500:
        return normalize(text)
    return "".join(normalize(text[start : start + 500]) for start in range(0, len(text), 500))


def drop_markup(text: str) -> str:
    """Remove HTML tags and decode entities."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def drop_links(text: str) -> str:
    """Remove links, e-mail addresses and mentions."""
    return _LINK.sub(" ", text) if "/" in text or "@" in text or "." in text else text


def drop_hashtags(text: str) -> str:
    return _HASHTAG.sub(" ", text) if "#" in text else text


def keep_letters(text: str) -> str:
    """The normalised words of any script, without digits, punctuation or symbols."""
    return " ".join(_LETTERS.findall(fold(text)))


def _is_masked(run: str) -> bool:
    letters = run.strip("*")
    if not letters:
        return len(run) >= 3
    if "*" in letters:
        return True
    if run.startswith("*") == run.endswith("*"):
        return False
    # One star beside an English word is a correction, or one end of *an aside*.
    return not letters.isascii() or len(run) - len(letters) >= 2


def replace_masked(word: str, text: str) -> str:
    """Put `word` in the place of each word that is masked with stars."""
    if "*" not in text:
        return text
    return _STARRED.sub(lambda run: f" {word} " if _is_masked(run[0]) else run[0], text)


def replace_emoji(describe: Edit, text: str) -> str:
    """Put the words that `describe` gives in the place of each emoji and emoticon."""
    text = _EMOTICON.sub(lambda face: EMOTICONS[face[0]], text)
    return text if text.isascii() else _EMOJI.sub(lambda found: f" {describe(found[1])} ", text)


def emoji_name(language: str, symbol: str) -> str:
    """An emoji's Unicode name as plain words, or the symbol itself if it has none."""
    import emoji

    return " ".join(_NAME_PART.findall(emoji.demojize(symbol, language=language))) or symbol


def each_word(edit: Edit, text: str) -> str:
    """Apply `edit` to each normalised word. A word that it leaves alone stays as it was typed."""

    def replace(typed: str) -> str:
        word = fold(typed)
        edited = edit(word)
        return typed if edited == word else edited

    return replace(text) if text.isalpha() else _WORD.sub(lambda found: replace(found[0]), text)


def stop_list(language: str) -> frozenset[str]:
    """The normalised Stopwords ISO list."""
    import stopwordsiso

    return frozenset(map(normalize, stopwordsiso.stopwords(language)))


def snowball(algorithm: str, word: str) -> str:
    import snowballstemmer

    if len(word) > LONGEST_WORD:
        return word
    # A stemmer holds the word that it is working on, so threads can't share one.
    return str(snowballstemmer.stemmer(algorithm).stemWord(word)) or word
