"""The language of some texts, from their script."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from stopwordsiso import stopwords

from benchmarks.text.tokenize import normalize

LANGUAGES = ("bn", "en", "ar", "mul", "und")
SAMPLE_ROWS = 5_000
MAIN_SHARE = 0.9

_WORDS = {
    "bn": r"\p{Bengali}+",
    "ar": r"\p{Arabic}[\p{Arabic}\p{M}]*",
    "und": r"[^\PL\p{Bengali}\p{Arabic}\p{Latin}\p{Common}]+",
    "en": r"\p{Latin}+",
}
_LINKS_AND_MENTIONS = r"https?\S+|www\.\S+|@\w+|&\w+;"
# Letters of other languages in the same script: Assamese; Persian and Urdu; accented Latin.
_FOREIGN = {"bn": ("[ৰৱ]", 0.01), "ar": ("[پچژگکیےٹڈڑںھہ]", 0.04), "en": (r"[À-ɏḀ-ỿ]", 0.01)}
# Few or no accents set these apart, so their commonest words do.
_PLAIN_LATIN = ("en", "de", "es", "fr", "id", "it", "ms", "nl", "pt", "so", "sw", "tl")


def detect(texts: pd.Series) -> str:
    """`bn`, `en` or `ar`; `mul` if a tenth of the texts are in a second script; else `und`."""
    sample = _sample(texts)
    shares = _scripts(sample).value_counts(normalize=True)
    if shares.empty:
        return "und"
    if shares.iloc[0] >= MAIN_SHARE:
        return _confirm(shares.index[0], sample)
    return "und" if set(per_row(sample)) == {"und"} else "mul"


def per_row(texts: pd.Series) -> pd.Series:
    scripts = _scripts(texts)
    found = {
        script: _confirm(script, _sample(texts[scripts == script]))
        for script in scripts.dropna().unique()
    }
    return scripts.map(found).fillna("und")


def _sample(texts: pd.Series) -> pd.Series:
    return texts.sample(min(len(texts), SAMPLE_ROWS), random_state=0)


def _scripts(texts: pd.Series) -> pd.Series:
    """The language that each text's script suggests. It is missing if the text has no letter."""
    bare = pc.replace_substring_regex(pa.array(texts), _LINKS_AND_MENTIONS, " ")
    words = pd.DataFrame(
        {name: pc.count_substring_regex(bare, word).to_numpy() for name, word in _WORDS.items()},
        texts.index,
    )
    # Latin words, such as names and tags, turn up in texts of every language.
    words["en"] /= 3
    return words.idxmax(axis=1).where(words.any(axis=1))


def _confirm(language: str, texts: pd.Series) -> str:
    """`language`, or `und` if the texts are in another language of its script."""
    if language == "und":
        return language
    text = normalize(regex.sub(_LINKS_AND_MENTIONS, " ", " ".join(texts.str[:300])))
    words = regex.findall(_WORDS[language], text)
    if language == "en":
        hits = {name: sum(map(stopwords(name).__contains__, words)) for name in _PLAIN_LATIN}
        commonest = max(hits, key=hits.__getitem__)
        if hits[commonest] > len(words) * (0.4 if commonest == "en" else 0.2):
            return "en" if commonest == "en" else "und"
    letters, most = _FOREIGN[language]
    return "und" if len(regex.findall(letters, text)) > most * sum(map(len, words)) else language
