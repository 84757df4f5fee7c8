"""Named values on disk without pickle: arrays as safetensors, the rest as JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from benchmarks.api import InputError

FORMAT = 1


def write(folder: Path, name: str, values: Mapping[str, Any]) -> None:
    arrays = {k: np.ascontiguousarray(v) for k, v in values.items() if isinstance(v, np.ndarray)}
    plain = {key: value for key, value in values.items() if key not in arrays}
    text = json.dumps({"format": FORMAT, "values": plain}, ensure_ascii=False)
    # Scraped text can hold half of a surrogate pair, and `json.loads` reads it back the same way.
    (folder / f"{name}.json").write_bytes(text.encode(errors="surrogatepass"))
    (folder / f"{name}.safetensors").write_bytes(save(arrays))


def read(folder: Path, name: str) -> dict[str, Any]:
    path = folder / f"{name}.json"
    stored = json.loads(path.read_bytes())
    if stored["format"] != FORMAT:
        raise InputError(f"{path} has format {stored['format']}; this version reads {FORMAT}.")
    return {**stored["values"], **load_file(folder / f"{name}.safetensors")}
