"""The model behind every name of the family: one or more encoders, fine-tuned."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from benchmarks.api import Array, Context, Examples, InputError, LogitModel, Params
from families.transformer import distributed, hardware, parameters
from families.transformer.encoder import Encoder
from families.transformer.loop import f1_macro, fine_tune
from families.transformer.network import Embed, Network

FORMAT = 1
# What int8 may cost on validation: in macro-F1, and in the mean shift of the first rows' answers.
INT8_LOSS, INT8_SHIFT, INT8_SHIFT_ROWS = 0.003, 0.02, 200


class FineTuned(LogitModel):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        parameters.check(params)
        torch.set_num_threads(context.threads)
        self.hardware = hardware.choose(context.device, params["precision"])
        self.device = self.hardware.device
        self.int8: list[Embed] = []

    def fit(self, train: Examples, validation: Examples) -> None:
        gpus = torch.cuda.device_count() if self.device == "cuda" else 0
        if gpus > 1:
            distributed.fit(self, train, validation, gpus)
        else:
            self.fit_here(train, validation)

    def fit_here(self, train: Examples, validation: Examples, team: Any = None) -> None:
        params = parameters.for_device(self.params, self.device != "cpu", len(train.texts))
        torch.manual_seed(self.context.seed)
        self._build(parameters.checkpoints(params), params)
        if team:  # The same first weights in each process, but not the same dropout.
            torch.manual_seed(self.context.seed + team.process_index)
        score = fine_tune(
            self.network, train, validation, params, self.context, self.hardware, team
        )
        if self.device == "cpu":
            cores = "1 core" if self.context.threads == 1 else f"{self.context.threads} cores"
            self.context.note(f"fitted in {self.hardware.precision} on {cores}")
        if validation.texts and not team and self._suits_int8():
            self._try_int8(validation, score)

    def predict_logits(self, texts: Sequence[str]) -> Array:
        tokens = self.network.tokenize(texts)
        if not (self.int8 and tokens):
            return self.network.logits(tokens, self.hardware)
        # torch's idle threads spin, and would hold the cores that ONNX Runtime needs.
        torch.set_num_threads(1)
        try:
            with torch.no_grad():
                return np.asarray(self.network(tokens, self.int8))
        finally:
            torch.set_num_threads(self.context.threads)

    def save(self, folder: Path) -> None:
        for number, encoder in enumerate(self.network.encoders):
            encoder.save(folder / f"encoder-{number}")
        save_file(self.network.head.state_dict(), folder / "head.safetensors")
        shape = {name: self.params[name] for name in parameters.SHAPE if name in self.params}
        about = {"format": FORMAT, "encoders": len(self.network.encoders), **shape}
        about["int8"] = bool(self.int8)
        (folder / "network.json").write_text(json.dumps(about, indent=2), encoding="utf-8")

    def load(self, folder: Path) -> None:
        about = json.loads((folder / "network.json").read_text(encoding="utf-8"))
        if about["format"] != FORMAT:
            raise InputError(f"{folder} has format {about['format']}; this version reads {FORMAT}.")
        folders = [folder.resolve() / f"encoder-{number}" for number in range(about["encoders"])]
        self._build([str(each) for each in folders], about)
        self.network.head.load_state_dict(load_file(folder / "head.safetensors"))
        self.network.eval()
        if about.get("int8") and self._suits_int8():
            self._quantize()

    def _suits_int8(self) -> bool:
        wanted = self.device == "cpu" and self.params["precision"] == "auto"
        return (
            wanted
            and all(encoder.quantizes for encoder in self.network.encoders)
            and all(map(find_spec, parameters.INT8_LIBRARIES))
        )

    def _quantize(self) -> None:
        from families.transformer.int8 import Int8

        encoders, threads = self.network.encoders, self.context.threads
        self.int8 = [Int8(each.backbone, each.pooling, threads) for each in encoders]

    def _try_int8(self, validation: Examples, score: float) -> None:
        plain = self.predict_proba(validation.texts[:INT8_SHIFT_ROWS])
        self._quantize()
        rounded = self.predict_proba(validation.texts)
        change = f1_macro(validation.labels, rounded.argmax(1)) - score
        shift = np.abs(rounded[: len(plain)] - plain).max(axis=1).mean()
        effect = f"validation macro-F1 {100 * change:+.1f}, probabilities moved by {shift:.3f}"
        if change < -INT8_LOSS or shift > INT8_SHIFT:
            self.int8 = []
        self.context.note(f"{'predicts in int8' if self.int8 else 'int8 was dropped'} ({effect})")

    def _build(self, checkpoints: Sequence[str], shape: Params) -> None:
        encoders = [
            Encoder(checkpoint, shape["max_tokens"], shape["pooling"], shape["layers"])
            for checkpoint in checkpoints
        ]
        self.int8 = []
        self.network = Network(encoders, len(self.context.classes), shape).to(self.device)
