"""scikit-learn's decision trees, and its ensembles of them."""

from abc import abstractmethod
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
from joblib import parallel_config
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from benchmarks.api import Array, InputError
from families.classical.matrix import Flat
from families.classical.tabular import Tabular

FILE = "trees.skops"
# Beyond what skops trusts by default. A file that holds any other type is refused.
TRUSTED = ["sklearn.tree._tree.Tree"]


class Trees(Tabular):
    @abstractmethod
    def build(self) -> Any: ...

    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        self.estimator = self.build().set_params(random_state=self.context.seed)
        # Set here and not on the estimator, which would start a pool for every prediction.
        with parallel_config("threading", n_jobs=self.context.threads):
            self.estimator.fit(x, labels, sample_weight=weights)

    def predict_flat(self, x: Flat) -> Array:
        return self.estimator.predict_proba(x)

    def save(self, folder: Path) -> None:
        from skops.io import dump

        super().save(folder)
        dump(self.estimator, folder / FILE, compression=ZIP_DEFLATED, compresslevel=1)

    def load(self, folder: Path) -> None:
        from skops.io import load
        from skops.io.exceptions import UntrustedTypesFoundException

        super().load(folder)
        try:
            self.estimator = load(folder / FILE, trusted=TRUSTED)
        except UntrustedTypesFoundException as error:
            raise InputError(f"{folder / FILE} holds more than decision trees.") from error


class DecisionTree(Trees):
    def build(self) -> Any:
        return DecisionTreeClassifier(
            max_leaf_nodes=self.params["leaves"], min_samples_leaf=self.params["leaf_rows"]
        )


class RandomForest(Trees):
    kind = ensemble.RandomForestClassifier

    def build(self) -> Any:
        return self.kind(self.params["trees"], min_samples_split=self.params["split_rows"])


class ExtraTrees(RandomForest):
    kind = ensemble.ExtraTreesClassifier


class Bagging(Trees):
    def build(self) -> Any:
        tree = DecisionTreeClassifier(
            max_features=self.params["column_share"], min_samples_split=self.params["split_rows"]
        )
        return ensemble.BaggingClassifier(tree, self.params["trees"])


class AdaBoost(Trees):
    def build(self) -> Any:
        tree = DecisionTreeClassifier(
            max_features=self.params["column_share"], max_leaf_nodes=self.params["leaves"]
        )
        return ensemble.AdaBoostClassifier(
            tree, n_estimators=self.params["trees"], learning_rate=self.params["learning_rate"]
        )

    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        try:
            super().learn_flat(x, labels, weights, held_x, held_labels)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
            self.context.note("No tree beat chance, so a single one stands in for the ensemble.")
            self.estimator = self.estimator.estimator.set_params(random_state=self.context.seed)
            self.estimator.fit(x, labels, sample_weight=weights)
        # Its own probabilities are all close to uniform.
        self.calibrate(self.predict_flat(held_x), held_labels)

    def predict_flat(self, x: Flat) -> Array:
        return np.log(super().predict_flat(x) + 1e-9) * len(self.context.classes)
