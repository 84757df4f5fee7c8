"""Spellings that a reader sees through and a filter may not."""

from collections.abc import Callable
from functools import cache
from random import Random

import regex

from benchmarks.stress.material import material

# Links and mentions are matched only to be passed over.
_WORD = regex.compile(r"(?:https?://|\bwww\.|@)\S+(*SKIP)(*FAIL)|\p{L}[\p{L}\p{M}\u200c\u200d]{2,}")
# A letter with its vowel signs, or a whole conjunct: cutting inside one would break the script.
_LETTER = regex.compile(r"\X")


def _mask(word: str, random: Random) -> str:
    letters = _LETTER.findall(word)
    inner = range(1, len(letters) - 1) or [len(letters) - 1]
    letters[random.choice(inner)] = "*"
    return "".join(letters)


def _space(word: str, random: Random) -> str:
    return " ".join(_LETTER.findall(word))


@cache
def _look_alikes() -> dict[str, str]:
    return {pair[0]: pair[1] for pair in " ".join(material()["look_alikes"].values()).split()}


def _swap(word: str, random: Random) -> str:
    table = _look_alikes()
    places = [at for at, letter in enumerate(word) if letter in table]
    chosen = random.sample(places, (len(places) + 1) // 2)
    return "".join(table[letter] if at in chosen else letter for at, letter in enumerate(word))


def _stretch(word: str, random: Random) -> str:
    vowels = "".join(material()["vowels"].values())
    places = [at for at, letter in enumerate(word) if letter in vowels]
    at = random.choice(places or [at for at, letter in enumerate(word) if letter.isalpha()])
    return word[:at] + word[at] * random.randint(2, 4) + word[at:]


DISGUISES: dict[str, Callable[[str, Random], str]] = {
    "masking": _mask,
    "spacing": _space,
    "look-alike letters": _swap,
    "stretched letters": _stretch,
}


def disguise(text: str, name: str) -> str:
    """Half of the text's words, disguised. The text is the seed, so every model reads the same."""
    random = Random(text.encode(errors="replace"))
    starts = [word.start() for word in _WORD.finditer(text)]
    chosen = set(random.sample(starts, (len(starts) + 1) // 2))
    return _WORD.sub(
        lambda word: DISGUISES[name](word[0], random) if word.start() in chosen else word[0], text
    )
