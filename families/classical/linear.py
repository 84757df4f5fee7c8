"""Learners whose scores are linear in the features. Predicting needs only NumPy and SciPy."""

from abc import abstractmethod

import numpy as np

from benchmarks.api import Array
from families.classical.grams import Grams
from families.classical.lexicon import Batch
from families.classical.matrix import Block, flatten, one_hot, split, times, transposed_times
from families.classical.newton import Loss, cross_entropy, minimise, squared_hinge
from families.classical.pipeline import Pipeline, Rows
from families.classical.terms import Terms


def opposed(weights: Array) -> Array:
    """Two classes' columns from the one column that favours the second."""
    return np.hstack([-weights, weights]) if weights.shape[1] == 1 else weights


class Linear(Pipeline):
    centres = True
    """Whether to centre dense blocks, which leaves the model the same and speeds its solver."""
    scales: Array | None = None
    """Multiplies each feature, by class."""

    @abstractmethod
    def solve(self, train: Rows, costs: Array) -> Array:
        """A column per class: the weights, then the intercept."""

    def learn(self, train: Rows, validation: Rows) -> None:
        widths = [block.width for block in train.blocks]
        blocks, means = list(train.blocks), np.zeros(sum(widths), np.float32)
        for at, mean in enumerate(split(means, widths)):
            if self.centres and blocks[at].dense:
                mean[:] = blocks[at].values.mean(axis=0)
                blocks[at] = Block(blocks[at].values - mean)
        solution = self.solve(*self.balanced(Rows(blocks, train.labels)))
        weights = np.ascontiguousarray(solution[:-1], np.float32)
        self.state["intercept"] = solution[-1] - means.astype(float) @ weights
        shares = split(weights, widths)
        for (name, part), share in zip(self.features.parts.items(), shares, strict=True):
            self.state[name] = share
            if isinstance(part, Grams) and part.grams:
                self.state["table"] = part.table(self.features.lexicon.words, share)
        scores = times(validation.blocks, weights) + self.state["intercept"]
        self.calibrate(scores, validation.labels)

    def predict(self, batch: Batch) -> Array:
        scores = self.state["intercept"]
        for name, part in self.features.parts.items():
            if isinstance(part, Grams) and part.grams:
                scores = scores + part.scores(batch, self.state[name], self.state["table"])
            elif isinstance(part, Terms):
                scores = scores + part.scores(batch, self.state[name])
            else:
                # A float32 BLAS product would round differently for each size of batch.
                scores = scores + part.block(batch).times(self.state[name].astype(float))
        return scores

    def minimise(
        self, loss: Loss, train: Rows, targets: Array, costs: Array, intercepts: Array
    ) -> Array:
        tolerance = self.params["tolerance"]
        weights, converged = minimise(
            loss, train.blocks, targets, costs, intercepts, tolerance, self.advance, self.scales
        )
        if not converged:
            self.context.note("The solver stopped before it converged; a smaller C would help.")
        return weights


class LogisticRegression(Linear):
    def solve(self, train: Rows, costs: Array) -> Array:
        classes = len(self.context.classes)
        targets = one_hot(train.labels, classes)
        # Two opposed columns pay half the penalty of scikit-learn's single one.
        costs = costs * self.params["C"] / (2 if classes == 2 else 1)
        intercepts = np.log(np.average(targets, axis=0, weights=costs))
        return self.minimise(cross_entropy, train, targets, costs, intercepts)


class LinearSVC(Linear):
    def solve(self, train: Rows, costs: Array) -> Array:
        targets = one_hot(train.labels, len(self.context.classes))
        targets = targets[:, 1:] if targets.shape[1] == 2 else targets
        costs = costs * self.params["C"]
        intercepts = 2 * np.average(targets, axis=0, weights=costs) - 1
        return opposed(self.minimise(squared_hinge, train, targets, costs, intercepts))


def count_ratios(block: Block, members: Array, alpha: float) -> Array:
    """How far each column's share of a class lies from its share of the rest, in logarithms."""
    inside = block.presence().transposed_times(members)
    outside = inside.sum(axis=1, keepdims=True) - inside
    shares = [(counts + alpha) / (counts + alpha).sum(axis=0) for counts in (inside, outside)]
    return np.abs(np.log(shares[0] / shares[1]))


class NBSVM(LinearSVC):
    """Sparse features scaled by naive Bayes, so that weights on telling ones cost less."""

    def learn(self, train: Rows, validation: Rows) -> None:
        classes = len(self.context.classes)
        members = one_hot(train.labels, classes)
        scales = [
            np.ones((block.width, classes), np.float32)
            if block.dense
            else count_ratios(block, members, self.params["alpha"])
            for block in train.blocks
        ]
        self.scales = np.vstack(scales)[:, 1:] if classes == 2 else np.vstack(scales)
        super().learn(train, validation)


class SGD(Linear):
    def solve(self, train: Rows, costs: Array) -> Array:
        from sklearn.linear_model import SGDClassifier

        model = SGDClassifier(
            alpha=1 / (self.params["C"] * len(costs)),
            max_iter=self.params["epochs"],
            tol=None,
            random_state=self.context.seed,
        ).fit(flatten(train.blocks), train.labels, sample_weight=costs)
        return opposed(np.vstack([model.coef_.T, model.intercept_]))


class NaiveBayes(Linear):
    """Multinomial; on vectors alone, Gaussian with variances that the classes share."""

    centres = False

    def solve(self, train: Rows, costs: Array) -> Array:
        members = one_hot(train.labels, len(self.context.classes)) * costs[:, None]
        sizes = members.sum(axis=0, dtype=float)
        sums = transposed_times(train.blocks, members).astype(float)
        prior = np.log(sizes / sizes.sum())
        if all(block.dense for block in train.blocks):
            means = sums / sizes
            errors = flatten(train.blocks) - means.T.astype(np.float32)[train.labels]
            variances = (costs @ errors**2 + self.params["alpha"]) / sizes.sum()
            centre = means.mean(axis=1, keepdims=True)
            weights = (means - centre) / variances[:, None]
            return np.vstack([weights, prior - (weights * (means + centre)).sum(axis=0) / 2])
        sums += self.params["alpha"]
        logs = np.log(sums / sums.sum(axis=0))
        # What all classes share decides nothing, and would cost float32 its precision.
        return np.vstack([logs - logs.mean(axis=1, keepdims=True), prior])
