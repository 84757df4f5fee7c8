"""Histogram gradient boosting, stopped early on validation loss."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.api import Array
from families.classical.matrix import Flat, both
from families.classical.tabular import Tabular

BINS = 63
PATIENCE = 10
# Fewer validation rows than this would stop the fit by chance.
MIN_ROWS_TO_STOP = 30
# On fewer rows, deeper trees learn the word vectors by heart before they find the rare words.
ROWS_FOR_DEPTH = 10_000


def _plain(x: Flat) -> Flat:
    """Both boosters want SciPy's older sparse type."""
    return sparse.csr_matrix(x) if sparse.issparse(x) else x


class LightGBM(Tabular):
    """Trees limited by `leaves`, or by `depth` as in classic gradient boosting."""

    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        import lightgbm

        classes, rounds = len(self.context.classes), self.params["rounds"]
        depth = self.params.get("depth", -1) or (2 if len(labels) < ROWS_FOR_DEPTH else 4)
        # Trees of a split or two need next to no other restraint.
        fewest, penalty = (2, 0.1) if 0 < depth <= 2 else (5, 1)
        settings = {
            "objective": "multiclass" if classes > 2 else "binary",
            "num_class": classes if classes > 2 else 1,
            "learning_rate": self.params["learning_rate"],
            "max_depth": depth,
            "num_leaves": self.params.get("leaves") or 2 ** min(depth, 12),
            "feature_fraction": self.params["column_share"],
            "min_data_in_leaf": min(max(len(labels) // 200, 1), fewest),
            "min_data_in_bin": 1,
            "lambda_l2": penalty,
            "max_bin": BINS,
            "seed": self.context.seed,
            "num_threads": self.context.threads,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        train = lightgbm.Dataset(_plain(x), labels, weight=weights)
        held = []
        callbacks: list[Any] = [lambda step: self.advance(step.iteration / rounds)]
        if len(held_labels) >= MIN_ROWS_TO_STOP:
            held_weights = self.context.class_weights(labels)[held_labels]
            held = [train.create_valid(_plain(held_x), held_labels, weight=held_weights)]
            callbacks.append(lightgbm.early_stopping(PATIENCE, verbose=False))
        self.booster = lightgbm.train(settings, train, rounds, held, callbacks=callbacks)
        self.state["booster"] = self.booster.model_to_string()

    def predict_flat(self, x: Flat) -> Array:
        return both(self.booster.predict(_plain(x), num_threads=self.context.threads))

    def load(self, folder: Path) -> None:
        import lightgbm

        super().load(folder)
        self.booster = lightgbm.Booster(model_str=self.state["booster"])


class XGBoost(Tabular):
    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        import xgboost

        classes, rounds, advance = len(self.context.classes), self.params["rounds"], self.advance

        class Progress(xgboost.callback.TrainingCallback):
            def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
                advance(epoch / rounds)
                return False

        settings = {
            "objective": "multi:softprob" if classes > 2 else "binary:logistic",
            "num_class": classes if classes > 2 else 1,
            "learning_rate": self.params["learning_rate"],
            "max_depth": self.params["depth"],
            "colsample_bytree": self.params["column_share"],
            "min_child_weight": min(len(labels) / 1000, 1),
            "max_bin": BINS,
            "seed": self.context.seed,
            "nthread": self.context.threads,
        }
        held = []
        callbacks: list[Any] = [Progress()]
        if len(held_labels) >= MIN_ROWS_TO_STOP:
            held_weights = self.context.class_weights(labels)[held_labels]
            held = [(xgboost.DMatrix(held_x, held_labels, weight=held_weights), "validation")]
            callbacks.append(xgboost.callback.EarlyStopping(rounds=PATIENCE, save_best=True))
        train = xgboost.DMatrix(x, labels, weight=weights)
        self.booster = xgboost.train(
            settings, train, rounds, evals=held, callbacks=callbacks, verbose_eval=False
        )
        self.state["booster"] = np.frombuffer(self.booster.save_raw("ubj"), np.uint8)

    def predict_flat(self, x: Flat) -> Array:
        return both(self.booster.inplace_predict(_plain(x)))

    def load(self, folder: Path) -> None:
        import xgboost

        super().load(folder)
        settings = {"nthread": self.context.threads}
        self.booster = xgboost.Booster(settings, model_file=bytearray(self.state["booster"]))
