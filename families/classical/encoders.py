"""Which frozen encoder `hybridbert` uses."""

from benchmarks.api import Params

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def choose(params: Params, language: str) -> str:
    if params["encoder"] != "auto":
        return str(params["encoder"])
    return ENGLISH if language == "en" else MULTILINGUAL
