"""scikit-learn's perceptron with one hidden layer, kept at its best epoch on validation."""

import numpy as np

from benchmarks.api import Array, LogitModel
from families.classical.matrix import Flat
from families.classical.tabular import Tabular

PATIENCE = 3
BATCH = 256
# Small data gets smaller batches, so that an epoch still has this many steps.
MIN_STEPS = 30
LAYERS = ("hidden", "output", "hidden_bias", "output_bias")


def forward(x: Flat, hidden: Array, output: Array, hidden_bias: Array, output_bias: Array) -> Array:
    logits = np.maximum(x @ hidden + hidden_bias, 0) @ output + output_bias
    return LogitModel.softmax(np.hstack([0 * logits, logits]) if logits.shape[1] == 1 else logits)


class MLP(Tabular):
    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        from sklearn.metrics import f1_score, log_loss
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            (self.params["units"],),
            alpha=self.params["alpha"],
            batch_size=min(max(len(labels) // MIN_STEPS, 1), BATCH),
            learning_rate_init=self.params["learning_rate"],
            # A bare number would give every epoch the same order.
            random_state=np.random.RandomState(self.context.seed),
        )
        classes, epochs = np.arange(len(self.context.classes)), self.params["epochs"]
        held_weights = self.context.class_weights(labels)[held_labels]
        best, best_epoch = np.inf, 0
        for epoch in range(epochs):
            network.partial_fit(x, labels, sample_weight=weights, classes=classes)
            layers = [layer.astype(float) for layer in network.coefs_ + network.intercepts_]
            held = forward(held_x, *layers)
            loss = log_loss(held_labels, held, labels=classes, sample_weight=held_weights)
            if loss < best:
                best, best_epoch = loss, epoch
                self.state |= dict(zip(LAYERS, layers, strict=True))
            score = f1_score(held_labels, held.argmax(axis=1), average="macro", zero_division=0)
            self.context.epoch(network.loss_, score)
            self.advance((epoch + 1) / epochs)
            if epoch - best_epoch >= PATIENCE:
                break

    def predict_flat(self, x: Flat) -> Array:
        return forward(x, *(self.state[name] for name in LAYERS))
