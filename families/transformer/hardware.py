"""The device and precision that suit this machine."""

import ctypes
import platform
from contextlib import AbstractContextManager
from dataclasses import dataclass

import torch

from benchmarks.api import Array, Unavailable

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str

    def autocast(self) -> AbstractContextManager[None]:
        """Mixed precision: the weights themselves stay in fp32."""
        mixed = self.precision != "fp32"
        return torch.autocast(self.device, DTYPES[self.precision] if mixed else None, mixed)

    def send(self, values: Array) -> torch.Tensor:
        return send(values, torch.device(self.device))


def send(values: Array, device: torch.device) -> torch.Tensor:
    """From pinned memory, a copy doesn't wait for the work that a GPU has queued."""
    tensor = torch.from_numpy(values)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def release_memory() -> None:
    """glibc keeps what a fit has freed, and saving the model would come on top of that."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def choose(device: str, precision: str = "auto") -> Hardware:
    if device == "cuda" and not torch.cuda.is_available():
        raise Unavailable("device=cuda was asked for, but torch finds no CUDA device.")
    if device == "auto":
        found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        device = next((name for name in found if found[name]), "cpu")
    return Hardware(device, _fastest(device) if precision == "auto" else precision)


def _fastest(device: str) -> str:
    # Emulated bf16 is slower than fp32, so only native support counts.
    if device == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device == "cpu" and torch.cpu._is_avx512_bf16_supported() else "fp32"
