"""The model that the harness drives: raw texts in, logits out."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import log_softmax
from sklearn.metrics import f1_score

from benchmarks.api import Array, Context, Examples, InputError, LogitModel, Params, tokenize
from families.rnn.backend import PLACES, choose_device, keras, tf
from families.rnn.batches import Encoded, prediction_batches, vocabulary
from families.rnn.network import Network
from families.rnn.settings import check
from families.rnn.training import train as train_network
from families.word2vec import cbow

FORMAT = 1
# The spread of the starting vectors. CBOW's own depends on the size of the corpus.
SPREAD = 0.2


class CbowNetwork(LogitModel):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        check(params)
        self.device = choose_device(context.device)

    def fit(self, train: Examples, validation: Examples) -> None:
        documents = self._words(train.texts)
        words = vocabulary(documents, self.params["min_count"])
        self._build(words, self._starting_vectors(train.texts, words))
        held_out = Encoded(self._words(validation.texts), self.index)
        validate = partial(self._validate, held_out, validation.labels)
        texts = Encoded(documents, self.index)
        with tf.device(PLACES[self.device]):
            train_network(self.network, texts, train.labels, validate, self.params, self.context)

    def predict_logits(self, texts: Sequence[str]) -> Array:
        return self._logits(Encoded(self._words(texts), self.index))

    def save(self, folder: Path) -> None:
        about = {"format": FORMAT, "words": list(self.index)}
        (folder / "network.json").write_text(json.dumps(about, ensure_ascii=False), "utf-8")
        weights = {str(i): array for i, array in enumerate(self.network.get_weights())}
        save_file(weights, folder / "weights.safetensors")

    def load(self, folder: Path) -> None:
        about = json.loads((folder / "network.json").read_text("utf-8"))
        if about.get("format") != FORMAT:
            raise InputError(f"{folder} is not in network format {FORMAT}. Fit it again.")
        words, weights = about["words"], load_file(folder / "weights.safetensors")
        self._build(words, np.zeros((len(words), self.params["embedding_size"]), np.float32))
        self.network.set_weights([weights[str(i)] for i in range(len(weights))])

    def _words(self, texts: Sequence[str]) -> list[list[str]]:
        return [tokenize(text)[: self.params["max_tokens"]] for text in texts]

    def _starting_vectors(self, texts: list[str], words: list[str]) -> Array:
        size, seed = self.params["embedding_size"], self.context.seed
        known, learnt = self.context.shared(cbow, texts, size, seed, libraries=("gensim",))
        vectors = np.random.default_rng(seed).normal(scale=SPREAD / 10, size=(len(words), size))
        place = {word: i for i, word in enumerate(known)}
        rows = [i for i, word in enumerate(words) if word in place]
        if len(rows) > 1:
            # CBOW vectors share one large direction, which says nothing about any word.
            found = learnt[[place[words[i]] for i in rows]]
            found = found - found.mean(axis=0)
            vectors[rows] = found * SPREAD / found.std()
        return vectors.astype(np.float32)

    def _build(self, words: list[str], vectors: Array) -> None:
        self.index = {word: i for i, word in enumerate(words)}
        keras.utils.set_random_seed(self.context.seed)
        with tf.device(PLACES[self.device]):
            self.network = network = Network(self.params, vectors, len(self.context.classes))
            self.forward = tf.function(
                lambda ids, lengths: network(tf.gather(network.table.value, ids), lengths),
                autograph=False,
            ).get_concrete_function(
                tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)
            )

    def _logits(self, texts: Encoded) -> Array:
        logits = np.empty((len(texts.lengths), len(self.context.classes)), np.float32)
        with tf.device(PLACES[self.device]):
            for rows in prediction_batches(texts.lengths):
                logits[rows] = self.forward(*map(tf.constant, texts.batch(rows))).numpy()
        return logits

    def _validate(self, texts: Encoded, labels: Array) -> tuple[float, float]:
        logs = log_softmax(self._logits(texts), axis=1)
        f1 = f1_score(labels, logs.argmax(axis=1), average="macro")
        return float(f1), -float(logs[np.arange(len(labels)), labels].mean())
