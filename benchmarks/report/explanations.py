"""What a model's predictions rest on. All of it quotes the data, so none is ever published.

Every method asks only for probabilities, so it suits any model of any family.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib.util import find_spec
from itertools import compress

import numpy as np

from benchmarks.api import Array, InputError, tokenize
from benchmarks.data.prepare import Prepared
from benchmarks.export.predictor import ModelFailed, Predictor
from benchmarks.options import RunOptions
from benchmarks.report.board import Record
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run

SHOWN = 15
CLOUD_WORDS = 50
CANDIDATE_TERMS = 3000
SHAP_TEXTS = 150
SHAP_WORDS = 30
"""A sampled text is cut to this many words."""
SENTENCE_WORDS = 200

Predict = Callable[[list[str]], Array]
Ranked = dict[str, list[tuple[str, float]]]
"""For each class, words with their values."""


def explain(options: RunOptions, kinds: Collection[str], sentence: str | None) -> list[Record]:
    """The sections for the report. Models are fitted first, unless the store has them."""
    if sentence is not None and not 0 < len(sentence.split()) <= SENTENCE_WORDS:
        raise InputError(f"sentence= takes from 1 to {SENTENCE_WORDS} words.")
    if (sentence or "shap" in kinds) and find_spec("shap") is None:
        raise InputError(
            'shap is not installed: pip install ".[explain]" in the bullybench checkout'
        )
    of_models = bool(sentence or set(kinds) - {"cloud"})
    if of_models and not options.models:
        raise InputError("Say which models to explain, with models=A,B.")
    if options.models and not of_models:
        raise InputError("A cloud shows the data, not a model: leave out models=.")

    terminal = Terminal(stderr=True)
    run = Run(options, terminal)
    clouded = run.tasks if "cloud" in kinds else []
    sections: list[Record] = [{"task": task.name, "cloud": cloud(task)} for task in clouded]
    if of_models:
        run.execute(weights=True)
    for row in (row for row in run.rows if row.name in (options.models or ())):
        if (line := run.lines[row.task.name, row.name])["status"] != "ok":
            raise ModelFailed(f"{row.name} on {row.task.name}: {line['status']}, {line['note']}")
        terminal.say(f"Explaining {row.name} on {row.task.name}")
        section: Record = {"task": row.task.name, "model": f"{row.name} {row.variant}".strip()}
        with Predictor.from_row(row, run.store) as model:
            predict, classes, fold = model.predict_proba, model.classes, row.task.folds[0]
            texts = row.task.rows["text"]
            if "terms" in kinds:
                section["terms"] = top_terms(predict, classes, texts.iloc[fold.train].tolist())
            if "shap" in kinds:
                held_out = texts.iloc[fold.validation]
                sample = held_out.sample(min(SHAP_TEXTS, len(held_out)), random_state=0)
                section["shap"] = importances(predict, classes, sample.tolist())
            if sentence:
                section["sentence"] = attributions(predict, classes, sentence)
        if "errors" in kinds:
            said = run.store[row.fits[0, 0].key].outputs("validation").probabilities
            section["errors"] = errors(row.task, said)
        sections.append(section)
    return sections


def top_terms(predict: Predict, classes: Sequence[str], texts: Sequence[str]) -> Ranked:
    """Among the commonest words, those that alone raise each class's log-odds the most."""
    terms = [term for term, _ in _frequencies(texts).most_common(CANDIDATE_TERMS)]
    said = np.maximum(predict(["", *terms]), 1e-12).astype(float)
    # Probabilities won't do: every telling word takes its class close to 1.
    odds = np.log(said / (said.sum(axis=1, keepdims=True) - said))
    return _highest(classes, dict(zip(terms, odds[1:] - odds[0], strict=True)))


def shap_values(predict: Predict, words: Sequence[str]) -> Array:
    """A row per word and a column per class, where a word's absence is its deletion.

    They add up to the text's probabilities less those of an empty text.
    """
    from shap import KernelExplainer

    def with_only(masks: Array) -> Array:
        return predict([" ".join(compress(words, mask)) for mask in masks]).astype(float)

    # The explainer draws its subsets from NumPy's global generator.
    np.random.seed(0)
    explainer = KernelExplainer(with_only, np.zeros((1, len(words))))
    subsets = 64 + 16 * len(words)
    return np.asarray(explainer.shap_values(np.ones(len(words)), nsamples=subsets, l1_reg=False))


def importances(predict: Predict, classes: Sequence[str], texts: Sequence[str]) -> Ranked:
    """Each word's mean absolute SHAP value over the texts."""
    means: dict[str, Array] = defaultdict(lambda: np.zeros(len(classes)))
    for words in filter(None, (text.split()[:SHAP_WORDS] for text in texts)):
        for word, values in zip(words, shap_values(predict, words), strict=True):
            means[" ".join(tokenize(word)) or word] += np.abs(values) / len(texts)
    return _highest(classes, means)


def attributions(predict: Predict, classes: Sequence[str], sentence: str) -> list[Record]:
    """For the three most probable classes: each word, its value, and that as a share of the top."""
    words = sentence.split()
    values, probabilities = shap_values(predict, words), predict([" ".join(words)])[0]
    shares = np.abs(values) / max(np.abs(values).max(), 1e-6)
    return [
        {
            "name": classes[c],
            "probability": float(probabilities[c]),
            "words": list(zip(words, values[:, c].tolist(), shares[:, c].tolist(), strict=True)),
        }
        for c in np.argsort(-probabilities, kind="stable")[:3]
    ]


def errors(task: Prepared, probabilities: Array) -> list[Record]:
    """The most confident mistakes on the first fold's validation rows. Test rows stay unread."""
    rows = task.rows.iloc[task.folds[0].validation][["text", "label"]].assign(
        guess=np.array(task.classes)[probabilities.argmax(axis=1)],
        confidence=probabilities.max(axis=1),
    )
    wrong = rows[rows["guess"] != rows["label"]]
    return list(wrong.nlargest(SHOWN, "confidence").to_dict("records"))


def cloud(task: Prepared) -> Ranked:
    """Each class's typical words, with a size from 0 to 1 for their frequency in it."""
    train = task.rows.iloc[task.folds[0].train]
    counts = {name: _frequencies(rows["text"]) for name, rows in train.groupby("label")}
    overall: Counter[str] = sum(counts.values(), Counter())
    clouds = {}
    for name, own in counts.items():
        # Words that are as common in other classes, as stop words are, score near 0.
        expected = (train["label"] == name).mean()
        typical = Counter({w: n * math.log(n / overall[w] / expected) for w, n in own.items()})
        words = sorted(word for word, _ in (+typical).most_common(CLOUD_WORDS))
        most = max((own[word] for word in words), default=1)
        clouds[name] = [(word, own[word] / most) for word in words]
    return clouds


def _frequencies(texts: Collection[str]) -> Counter[str]:
    """How many of the texts have each word."""
    return Counter(word for text in texts for word in dict.fromkeys(tokenize(text)))


def _highest(classes: Sequence[str], values: Mapping[str, Array]) -> Ranked:
    ranked = {}
    for column, name in enumerate(classes):
        own = [(term, float(row[column])) for term, row in values.items() if row[column] > 1e-6]
        ranked[name] = sorted(own, key=lambda pair: -pair[1])[:SHOWN]
    return ranked
