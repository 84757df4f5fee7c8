"""Bengali steps, after Hoque et al. 2025. The word lists are model-written."""

from functools import cache

import regex

from benchmarks.text import neutral
from benchmarks.text.tokenize import normalize

MASKED = "অনুচ্চারিত"

_SENTIMENTS = {
    "খুশি": "🙂😀😃😄😁😊☺😇🤗😺😸😌🤩",
    "হাসি": "😂🤣😆😅😹🤭",
    "ভালোবাসা": "❤♥❣💕💖💗💓💞💘💝💟💙💚💛💜🧡🖤🤍🤎😍🥰😻🫶💑",
    "চুমু": "😘😗😙😚💋😽💏👄",
    "দুষ্টুমি": "😉😛😜😝🤪😋🙃",
    "বিদ্রূপ": "😏🤡🙄😼🤥",
    "দুঃখ": "🙁☹😞😔😟😣😖😩😫🥺💔🥀😓",
    "কান্না": "😢😭😥😿🥲😪",
    "রাগ": "😠😡🤬😤😾💢🗯",
    "শয়তান": "😈👿👹👺",
    "ঘৃণা": "🤮🤢💩👎😷🤧",
    "অপমান": "🖕",
    "জুতা": "👞👟👠👡👢🥿🥾🩴",
    "বিরক্তি": "😒😑😐🤦😬🥱",
    "অবাক": "😮😯😲😳🤯🙀😦😧‼⁉",
    "ভয়": "😱😨😰👻",
    "দ্বিধা": "🤔😕🤨🧐🤷😵🥴❓",
    "চুপ": "🤐🤫😶🙊",
    "লজ্জা": "🙈🫣",
    "ঘুম": "😴💤",
    "গর্ব": "😎💪👑🏆",
    "প্রশংসা": "👍👌👏🙌💯✌🤘🤟✅✔⭐🌟✨",
    "উৎসব": "🎉🎊🥳🎂🎁🎈",
    "প্রার্থনা": "🙏🤲🛐📿",
    "ধর্ম": "🕋🕌☪🕉🛕✝⛪☝",
    "আঘাত": "👊🤛🤜✊🥊💥🦵",
    "অস্ত্র": "🔪🗡⚔🔫💣🪓🔨🏹🧨",
    "মৃত্যু": "💀☠⚰🩸🪦",
    "আগুন": "🔥",
    "কামনা": "🍆🍑💦👅🤤👙🍌🥵🔞",
    "পশু": "🐕🐶🐖🐷🐽🐗🐐🐄🐮🐂🐒🐵🦍🐍🐸🐀🦊",
    "ফুল": "🌹🌷🌸🌺🌻🌼💐",
    "নিষেধ": "❌🚫⛔✋🙅",
    "বন্ধুত্ব": "🤝👋🫂",
}
EMOJI_WORDS = {symbol: word for word, symbols in _SENTIMENTS.items() for symbol in symbols}

# Endings stack in this order from the outside in: emphasis, then case or tense, then number.
_ENDINGS = (
    "ই ও",
    """েরা দেরকে দের য়ের ের কে তে য়ে য় রা র ে
    েছিলাম েছিলেন েছিলে েছিলি েছিল ছিলাম ছিলেন ছিলে ছিলি ছিল চ্ছিলাম চ্ছিলেন চ্ছিল
    চ্ছেন চ্ছিস চ্ছে চ্ছি চ্ছ েছেন েছিস েছে েছি েছো েছ ছেন ছিস ছে ছি ছো
    লাম লেন তাম তেন বেন বে বি বো লো েন িস""",
    "গুলো গুলা গুলি গুল খানা খানি সমূহ টুকু টা টি",
)
_LAYERS = [sorted(normalize(layer).split(), key=len, reverse=True) for layer in _ENDINGS]
# These are endings only after a vowel: the last letter of শহর or সময় belongs to the stem.
_AFTER_VOWEL = frozenset(normalize("র রা য় য়ে য়ের তে").split())
_VOWELS = frozenset("ািীুূেৈোৌআইঈউঊএও")
_LETTER = regex.compile(r"\p{L}")
_BENGALI = regex.compile(r"[\p{Bengali}&&\p{L}][\p{Bengali}&&[\p{L}\p{M}]]*+", regex.V1)


def keep_bengali(text: str) -> str:
    """The normalised Bengali words alone."""
    return " ".join(_BENGALI.findall(neutral.fold(text)))


def emoji_word(symbol: str) -> str:
    return EMOJI_WORDS.get(symbol, "পতাকা" if len(symbol) == 2 else "ইমোজি")


@cache
def _stop_list() -> frozenset[str]:
    return neutral.stop_list("bn")


def drop_stopword(word: str) -> str:
    return "" if word in _stop_list() else word


def _can_cut(word: str, ending: str) -> bool:
    rest = word[: -len(ending)]
    return (
        len(_LETTER.findall(rest)) >= 2
        and not rest.endswith("্")
        and (ending not in _AFTER_VOWEL or rest[-1] in _VOWELS)
    )


def stem(word: str) -> str:
    """Cut the longest ending of each layer that leaves two letters and splits no conjunct."""
    for endings in _LAYERS:
        for ending in endings:
            if word.endswith(ending) and _can_cut(word, ending):
                word = word.removesuffix(ending)
                break
    return word
