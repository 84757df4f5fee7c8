"""The named preprocessing steps: which exist for a language, their order, and running them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from benchmarks.errors import InputError, unknown
from benchmarks.text import arabic, bengali, english, neutral
from benchmarks.text.neutral import Edit

LANGUAGES = ("bn", "en", "ar", "mul", "und")
LEARNED = ("inject", "inject-all")
"""The steps that need labels. `clean` leaves them to `benchmarks.text.inject`."""


@dataclass(frozen=True)
class Step:
    edits: Mapping[str, Edit]
    """What it does in each language that has it. `mul` has what `en` or `ar` has."""
    by_word: bool = False
    """Whether an edit takes one normalised word, and not a run of text between spaces."""
    library: str = ""


def _everywhere(edit: Edit) -> dict[str, Edit]:
    return dict.fromkeys(("bn", "en", "ar", "und"), edit)


_MASKED = {"bn": bengali.MASKED, "en": english.MASKED, "ar": arabic.MASKED}
_EMOJI_WORDS: dict[str, Edit] = {
    **_everywhere(partial(neutral.emoji_name, "en")),
    "ar": partial(neutral.emoji_name, "ar"),
    "bn": bengali.emoji_word,
}

# In running order. `basic` deletes the stars, symbols and digits that the steps above it read.
STEPS = {
    "links": Step(_everywhere(neutral.drop_links)),
    "hashtags": Step(dict.fromkeys(("bn", "en", "ar"), neutral.drop_hashtags)),
    "censored": Step(
        {code: partial(neutral.replace_masked, word) for code, word in _MASKED.items()}
    ),
    "emoji": Step(
        {code: partial(neutral.replace_emoji, words) for code, words in _EMOJI_WORDS.items()},
        library="emoji",
    ),
    "diacritics": Step({"ar": arabic.strip_diacritics}, by_word=True, library="pyarabic"),
    "elongation": Step({"ar": arabic.strip_elongation}, by_word=True),
    "letters": Step({"ar": arabic.unify_letters}, by_word=True),
    "slang": Step({"en": english.expand_slang}, by_word=True),
    "contractions": Step({"en": english.expand_contraction}, by_word=True),
    "basic": Step({**_everywhere(neutral.keep_letters), "bn": bengali.keep_bengali}),
    "lemmas": Step({"en": english.lemma}, by_word=True, library="simplemma"),
    "stopwords": Step(
        {"bn": bengali.drop_stopword, "en": english.drop_stopword, "ar": arabic.drop_stopword},
        by_word=True,
        library="stopwordsiso",
    ),
    "stem": Step(
        {"bn": bengali.stem, "en": english.stem, "ar": arabic.stem},
        by_word=True,
        library="snowballstemmer",
    ),
}


def _parts(language: str) -> tuple[str, ...]:
    if language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    return ("en", "ar") if language == "mul" else (language,)


def available(language: str) -> tuple[str, ...]:
    """The steps that exist for a language, in running order."""
    parts = _parts(language)
    return (*(name for name, step in STEPS.items() if step.edits.keys() & parts), *LEARNED)


def resolve(names: Sequence[str], language: str) -> tuple[str, ...]:
    """Check the names of steps, and put them in running order."""
    offered = available(language)
    for name in names:
        if name not in (*STEPS, *LEARNED, "none"):
            raise unknown("preprocessing step", name, (*offered, "none"))
        if name not in (*offered, "none"):
            raise InputError(
                f"The preprocessing step {name!r} does not exist for language {language!r}, "
                f"which has: {', '.join(offered)}."
            )
    if "none" in names and len(set(names)) > 1:
        raise InputError("The preprocessing step 'none' can't be combined with other steps.")
    if set(LEARNED) <= set(names):
        raise InputError("Choose one of the preprocessing steps 'inject' and 'inject-all'.")
    return tuple(name for name in offered if name in names)


def libraries(steps: Sequence[str]) -> tuple[str, ...]:
    """The importable modules whose versions decide what these steps return."""
    modules = {STEPS[name].library for name in steps if name in STEPS}
    if "stopwords" in steps:
        modules.add("pyarabic")  # Arabic stop words are matched without their diacritics.
    return tuple(sorted((modules | {"regex"}) - {""})) if steps else ()


def _edits(steps: tuple[str, ...], language: str, main: str) -> tuple[Edit, ...]:
    """The edits for a text in `main`. In a mixture, each word also gets its own script's."""
    edits: list[Edit] = []
    for name, step in STEPS.items():
        # `basic` includes `links`, so that no later step reads a link's stars or colons.
        if name not in steps and not (name == "links" and "basic" in steps):
            continue
        if step.by_word:
            found = (step.edits[part] for part in _parts(language) if part in step.edits)
            # The libraries are slow enough to be worth a memo, which ends with this call.
            edits.extend(
                partial(neutral.each_word, cache(edit) if step.library else edit) for edit in found
            )
        else:
            edits.append(step.edits[main])
    return tuple(edits)


class _Pieces(dict[str, str]):
    """Runs of text between spaces, each cleaned when it is first asked for."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.edits = edits

    def __missing__(self, piece: str) -> str:
        text = piece
        for edit in self.edits:
            text = edit(text)
        self[piece] = text = " ".join(text.split())
        return text


def clean(texts: list[str], steps: tuple[str, ...], language: str) -> list[str]:
    """Each text after the steps that need no labels. A text may come back empty."""
    steps = tuple(name for name in resolve(steps, language) if name not in LEARNED)
    if not steps:
        return list(texts)
    pieces = {part: _Pieces(_edits(steps, language, part)) for part in _parts(language)}
    cleaned = []
    for text in texts:
        if "basic" in steps:
            text = neutral.drop_markup(text)
        main = language if language != "mul" else "ar" if arabic.has_arabic(text) else "en"
        cleaned.append(" ".join(filter(None, map(pieces[main].__getitem__, text.split()))))
    return cleaned
