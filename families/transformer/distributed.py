"""One fit on several GPUs: a process for each, joined by Accelerate, running the usual loop."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.api import Context, Examples, Model

MARK = "bullybench-event "


def fit(model: Model, train: Examples, validation: Examples, processes: int) -> None:
    """Fit in `processes` new processes, then load their result into `model`."""
    context = model.context
    job = {
        "params": dict(model.params),
        "context": {
            "classes": context.classes,
            "language": context.language,
            "seed": context.seed,
            "device": model.device,
            "threads": max(1, context.threads // processes),
            "balance": context.balance,
        },
        "checkpoint": context.checkpoint and str(context.checkpoint),
        "examples": [(part.texts, part.labels.tolist()) for part in (train, validation)],
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        _launch(folder, processes, context)
        model.load(folder / "model")
    context.note(f"trained in {processes} processes")


def _launch(folder: Path, processes: int, context: Context) -> None:
    launcher = [sys.executable, "-P", "-m", "torch.distributed.run", "--standalone"]
    options = ["--local-addr=127.0.0.1", f"--nproc-per-node={processes}", "--no-python"]
    member = [sys.executable, "-P", "-m", __name__, str(folder)]
    with subprocess.Popen(launcher + options + member, stdout=subprocess.PIPE, text=True) as team:
        try:
            for line in team.stdout or ():
                if line.startswith(MARK):
                    method, *values = json.loads(line.removeprefix(MARK))
                    getattr(context, method)(*values)
        except BaseException:
            team.terminate()
            raise
    if team.returncode:
        raise RuntimeError(f"A fit in {processes} processes failed. The log has the cause.")


class Relay(Context):
    """Reports to the parent. If that has died, the broken pipe ends the whole team."""

    def note(self, text: str) -> None:
        _send("note", text)

    def progress(self, fraction: float) -> None:
        _send("progress", fraction)

    def epoch(self, loss: float, validation_f1_macro: float) -> None:
        _send("epoch", loss, validation_f1_macro)


def _send(*event: Any) -> None:
    print(MARK + json.dumps(event), flush=True)


def _member(folder: Path) -> None:
    from accelerate import Accelerator

    from families.transformer.model import FineTuned

    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    team = Accelerator(cpu=job["context"]["device"] == "cpu")
    kind = Relay if team.is_main_process else Context
    context = kind(**job["context"], checkpoint=job["checkpoint"] and Path(job["checkpoint"]))
    train, validation = (Examples(texts, np.array(labels)) for texts, labels in job["examples"])
    model = FineTuned(job["params"], context)
    model.fit_here(train, validation, team)
    if team.is_main_process:
        model.save(folder / "model")
    team.end_training()


if __name__ == "__main__":
    _member(Path(sys.argv[1]))
