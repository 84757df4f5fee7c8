"""English steps. Each takes one normalised word. The word lists are model-written."""

from collections.abc import Callable
from functools import cache

from benchmarks.text import neutral

MASKED = "censored"

_SLANG = {
    "you": "u yu",
    "your": "ur yer",
    "you all": "yall y'all",
    "yourself": "urself",
    "are": "r",
    "and": "nd",
    "the": "da tha teh",
    "that": "dat",
    "this": "dis",
    "them": "dem em",
    "they": "dey",
    "what": "wat wut",
    "with": "wiv",
    "about": "abt",
    "because": "bc bcz bcoz cuz coz cos",
    "before": "b4",
    "though": "tho",
    "through": "thru",
    "please": "pls plz",
    "thanks": "thx thanx thnx",
    "people": "ppl",
    "really": "rly",
    "seriously": "srsly",
    "probably": "prolly",
    "something": "smth sumthin",
    "nothing": "nothin nuthin",
    "someone": "sum1",
    "no one": "no1",
    "today": "2day",
    "tomorrow": "2moro tmrw",
    "tonight": "2nite tonite",
    "right now": "rn",
    "later": "l8r",
    "great": "gr8",
    "love": "luv",
    "hate": "h8",
    "hater": "h8r h8er",
    "haters": "h8rs h8ers",
    "mate": "m8",
    "brother": "bro bruh bruv",
    "boyfriend": "bf",
    "girlfriend": "gf",
    "girl": "gurl",
    "little": "lil",
    "going to": "gonna finna",
    "i am going to": "imma ima",
    "want to": "wanna",
    "got to": "gotta",
    "trying to": "tryna",
    "kind of": "kinda",
    "out of": "outta",
    "let me": "lemme",
    "give me": "gimme",
    "do not know": "dunno",
    "i do not know": "idk",
    "i do not care": "idc",
    "i do not give a fuck": "idgaf",
    "i know right": "ikr",
    "in my opinion": "imo imho",
    "in real life": "irl",
    "to be honest": "tbh",
    "not going to lie": "ngl",
    "by the way": "btw",
    "never mind": "nvm",
    "just kidding": "jk",
    "oh my god": "omg omfg",
    "shaking my head": "smh smfh",
    "laughing": "lol lolz lmao lmfao rofl",
    "what the fuck": "wtf",
    "what the hell": "wth",
    "as fuck": "af",
    "for fuck sake": "ffs",
    "shut the fuck up": "stfu",
    "get the fuck out": "gtfo",
    "kill yourself": "kys",
    "kill myself": "kms",
    "fuck": "fck fuk fuq fuc fk",
    "fuck you": "fu",
    "fucking": "fuckin fkn fking fcking fukin effing",
    "motherfucker": "mf mofo",
    "bitch": "biatch btch b1tch",
    "shit": "sh1t sht",
    "bullshit": "bs",
    "piece of shit": "pos",
    "stupid": "stoopid stpd",
    "loser": "l0ser luser",
    "ugly": "fugly",
    "beginner": "noob n00b newb",
    "suspicious": "sus",
    "expose": "dox doxx",
    "exposed": "doxed doxxed",
}
SLANG = {short: full for full, shorts in _SLANG.items() for short in shorts.split()}

_NEGATED = "are could did does do had has have is might must need should was were would"
_NOT = {
    **{f"{verb}n't": f"{verb} not" for verb in _NEGATED.split()},
    "ain't": "is not",
    "can't": "can not",
    "shan't": "shall not",
    "won't": "will not",
}
# 's is a possessive after any other word.
_TAKES_IS = "he she it that there here what who where when why how"
CONTRACTIONS = {
    **_NOT,
    **{short.replace("'", ""): full for short, full in _NOT.items()},
    **{f"{word}'s": f"{word} is" for word in _TAKES_IS.split()},
    "cannot": "can not",
    "let's": "let us",
    "y'all": "you all",
    "im": "i am",
    "ive": "i have",
    "youre": "you are",
    "theyre": "they are",
    "hes": "he is",
    "shes": "she is",
    "thats": "that is",
    "whats": "what is",
}
_CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}

_NEGATIVE = "no not nor neither never none nobody nothing nowhere noone without hardly"
NEGATIONS = frozenset(_NEGATIVE.split()) | {
    short for short, full in CONTRACTIONS.items() if full.endswith(" not")
}

# Function words alone, and no negation. Stopwords ISO's list also has "man", "old" and "hell".
_FUNCTION_WORDS = """
    a an the this that these those each every some any all both few more most other such own same
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how here there now then once again
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must
    about above after against at before below between by down during for from in into of off on
    onto out over through to under until up upon with
    and or but if because as while so than too very just only also
"""
STOPWORDS = frozenset(_FUNCTION_WORDS.split())


def expand_slang(word: str) -> str:
    return SLANG.get(word, word)


def expand_contraction(word: str) -> str:
    parts = word.split("'")
    tail = []
    while len(parts) > 1 and parts[-1] in _CLITICS:
        tail.append(_CLITICS[parts.pop()])
    head = "'".join(parts)
    return " ".join([CONTRACTIONS.get(head, head), *reversed(tail)])


@cache
def _lemmatizer() -> Callable[[str, str], str]:
    import simplemma

    # Its cache would remember the timed texts from one call to the next.
    return simplemma.Lemmatizer(cache_max_size=0).lemmatize


def lemma(word: str) -> str:
    # The dictionary would turn "don't" into "do".
    if word in NEGATIONS or not word.isascii() or len(word) > neutral.LONGEST_WORD:
        return word
    return _lemmatizer()(word, "en").lower() if word.isalpha() else word


def drop_stopword(word: str) -> str:
    """Drop a function word, or a contraction of nothing but function words."""
    return "" if STOPWORDS.issuperset(expand_contraction(word).split()) else word


def stem(word: str) -> str:
    return neutral.snowball("english", word) if word.isascii() and word not in NEGATIONS else word
