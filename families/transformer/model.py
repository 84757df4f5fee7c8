"""The model behind every name of the family: one or more encoders, fine-tuned."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from benchmarks.api import Array, Context, Examples, InputError, LogitModel, Params
from families.transformer import distributed, hardware, parameters
from families.transformer.encoder import Encoder
from families.transformer.loop import fine_tune
from families.transformer.network import Network

FORMAT = 1


class FineTuned(LogitModel):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        parameters.check(params)
        torch.set_num_threads(context.threads)
        self.hardware = hardware.choose(context.device, params["precision"])
        self.device = self.hardware.device

    def fit(self, train: Examples, validation: Examples) -> None:
        gpus = torch.cuda.device_count() if self.device == "cuda" else 0
        if gpus > 1:
            distributed.fit(self, train, validation, gpus)
        else:
            self.fit_here(train, validation)

    def fit_here(self, train: Examples, validation: Examples, team: Any = None) -> None:
        torch.manual_seed(self.context.seed)
        self._build(parameters.checkpoints(self.params), self.params)
        if team:  # The same first weights in each process, but not the same dropout.
            torch.manual_seed(self.context.seed + team.process_index)
        fine_tune(self.network, train, validation, self.params, self.context, self.hardware, team)

    def predict_logits(self, texts: Sequence[str]) -> Array:
        return self.network.logits(self.network.tokenize(texts), self.hardware)

    def save(self, folder: Path) -> None:
        for number, encoder in enumerate(self.network.encoders):
            encoder.save(folder / f"encoder-{number}")
        save_file(self.network.head.state_dict(), folder / "head.safetensors")
        shape = {name: self.params[name] for name in parameters.SHAPE if name in self.params}
        about = {"format": FORMAT, "encoders": len(self.network.encoders), **shape}
        (folder / "network.json").write_text(json.dumps(about, indent=2), encoding="utf-8")

    def load(self, folder: Path) -> None:
        about = json.loads((folder / "network.json").read_text(encoding="utf-8"))
        if about["format"] != FORMAT:
            raise InputError(f"{folder} has format {about['format']}; this version reads {FORMAT}.")
        folders = [folder.resolve() / f"encoder-{number}" for number in range(about["encoders"])]
        self._build([str(each) for each in folders], about)
        self.network.head.load_state_dict(load_file(folder / "head.safetensors"))

    def _build(self, checkpoints: Sequence[str], shape: Params) -> None:
        encoders = [
            Encoder(checkpoint, shape["max_tokens"], shape["pooling"], shape["layers"])
            for checkpoint in checkpoints
        ]
        self.network = Network(encoders, len(self.context.classes), shape).to(self.device)
