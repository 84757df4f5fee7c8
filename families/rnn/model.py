"""The model that the harness drives: raw texts in, logits out."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import log_softmax
from sklearn.metrics import f1_score

from benchmarks.api import Array, Context, Examples, InputError, LogitModel, Params
from families.rnn import shortcut
from families.rnn.backend import PLACES, choose_device, keras, tf
from families.rnn.batches import Encoded, prediction_batches
from families.rnn.network import Network, integers, trace
from families.rnn.settings import check
from families.rnn.training import train as train_network
from families.rnn.vocabulary import Vocabulary, common_pieces
from families.word2vec import cbow

FORMAT = 1
# The texts that share one set of word vectors, which bounds the memory for them.
TEXTS_AT_ONCE = 8192


class CbowNetwork(LogitModel):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        check(params)
        self.device = choose_device(context.device)

    def fit(self, train: Examples, validation: Examples) -> None:
        params, context = self.params, self.context
        texts = Encoded(train.texts, params["max_tokens"])
        pieces = common_pieces(texts.words, texts.ids, params["ngrams"], params["min_count"])
        self.vocabulary = Vocabulary(pieces, params["ngrams"])
        words, vectors = context.shared(
            cbow, train.texts, params["embedding_size"], context.seed, libraries=("gensim",)
        )
        self._build(self.vocabulary.starting_table(words, vectors, context.seed))
        spelling = self.vocabulary.spell(texts.words)
        validate = partial(self._validate, validation)
        with tf.device(PLACES[self.device]):
            train_network(self.network, texts, spelling, train.labels, validate, params, context)

    def predict_logits(self, texts: Sequence[str]) -> Array:
        logits = np.empty((len(texts), len(self.context.classes)), np.float32)
        with tf.device(PLACES[self.device]):
            for start in range(0, len(texts), TEXTS_AT_ONCE):
                part = slice(start, start + TEXTS_AT_ONCE)
                logits[part] = self._logits(Encoded(texts[part], self.params["max_tokens"]))
        return logits

    def save(self, folder: Path) -> None:
        about = {"format": FORMAT, "words": list(self.vocabulary.rows)}
        (folder / "network.json").write_text(json.dumps(about, ensure_ascii=False), "utf-8")
        weights = {str(i): array for i, array in enumerate(self.network.get_weights())}
        save_file(weights, folder / "weights.safetensors")

    def load(self, folder: Path) -> None:
        about = json.loads((folder / "network.json").read_text("utf-8"))
        if about.get("format") != FORMAT:
            raise InputError(f"{folder} is not in network format {FORMAT}. Fit it again.")
        self.vocabulary = Vocabulary(about["words"], self.params["ngrams"])
        self._build(np.zeros((len(about["words"]), self.params["embedding_size"]), np.float32))
        weights = load_file(folder / "weights.safetensors")
        self.network.set_weights([weights[str(i)] for i in range(len(weights))])

    def _build(self, table: Array) -> None:
        keras.utils.set_random_seed(self.context.seed)
        with tf.device(PLACES[self.device]):
            self.network = network = Network(self.params, table, len(self.context.classes))
            self.compose = trace(lambda *spelt: network.compose(*spelt)[0], *[integers(1)] * 2)
            self.forward = trace(
                lambda vectors, ids, lengths: network(tf.gather(vectors, ids), lengths),
                tf.TensorSpec([None, table.shape[1]]),
                integers(2),
                integers(1),
            )
            # Set where the shortcut takes the place of `forward`, and leaves only the head to run.
            self.decide = None
            if self.device == "cpu" and shortcut.applies(network):
                self.decide = trace(
                    network.decide, tf.TensorSpec([None, network.body[0].conv.filters])
                )

    def _logits(self, texts: Encoded) -> Array:
        spelt = self.vocabulary.spell(texts.words)
        vectors = self.compose(tf.constant(spelt.indices), tf.constant(spelt.indptr))
        if self.decide:
            features = shortcut.features(self.network.body[0], vectors.numpy(), texts)
            return np.asarray(self.decide(tf.constant(features)))
        logits = np.empty((len(texts.lengths), len(self.context.classes)), np.float32)
        for rows in prediction_batches(texts.lengths):
            logits[rows] = self.forward(vectors, *map(tf.constant, texts.batch(rows))).numpy()
        return logits

    def _validate(self, rows: Examples) -> tuple[float, float]:
        logs = log_softmax(self.predict_logits(rows.texts), axis=1)
        f1 = f1_score(rows.labels, logs.argmax(axis=1), average="macro")
        return float(f1), -float(logs[np.arange(len(logs)), rows.labels].mean())
