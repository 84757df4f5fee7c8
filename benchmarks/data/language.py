"""The language of some texts, from their script."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex

LANGUAGES = ("bn", "en", "ar", "mul", "und")
SAMPLE_ROWS = 5_000
MAIN_SHARE = 0.9

_WORDS = {
    "bn": r"\p{Bengali}+",
    "ar": r"\p{Arabic}[\p{Arabic}\pM]*",
    "und": r"[^\PL\p{Bengali}\p{Arabic}\p{Latin}\p{Common}]+",
    "en": r"\p{Latin}+",
}
_LINKS_AND_MENTIONS = r"https?\S+|www\.\S+|@\w+|&\w+;"
# Letters of other languages in the same script: Assamese; Persian and Urdu; accented Latin.
_FOREIGN = {"bn": ("[ৰৱ]", 0.01), "ar": ("[پچژگکیےٹڈڑںھہ]", 0.04), "en": (r"[À-ɏḀ-ỿ]", 0.01)}
# Languages that few or no accents set apart from English.
_PLAIN_LATIN = ("de", "es", "fr", "id", "it", "ms", "nl", "pt", "so", "sw", "tl")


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
    text = regex.sub(_LINKS_AND_MENTIONS, " ", " ".join(texts.str[:300])).lower()
    words = regex.findall(_WORDS[language].replace(r"\pM", r"\p{M}"), text)
    letters, most = _FOREIGN[language]
    if len(regex.findall(letters, text)) > most * sum(map(len, words)):
        return "und"
    if language == "en":
        from stopwordsiso import stopwords

        hits = {
            name: sum(map(stopwords(name).__contains__, words)) for name in ("en", *_PLAIN_LATIN)
        }
        if max(hits.values()) > max(hits["en"], len(words) / 5):
            return "und"
    return language
