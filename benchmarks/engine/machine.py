"""The cores, memory and GPUs that this process may really use."""

import os
import platform
import shutil
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import psutil

# `Spec.seconds` is stated for two AVX2 cores, which multiply matrices at about this rate.
_REFERENCE_GFLOPS = 140


@dataclass(frozen=True)
class Machine:
    cores: int
    memory_gb: float
    gpus: tuple[str, ...]
    """Values for CUDA_VISIBLE_DEVICES, one per GPU."""
    hardware: str


@cache
def this_machine() -> Machine:
    cores = joblib.cpu_count()  # It honours affinity masks and container quotas.
    gpus = _gpus()
    count = "1 core" if cores == 1 else f"{cores} cores"
    hardware = ", ".join([_processor(), count, *sorted(set(gpus.values()))])
    return Machine(cores, memory_limit() / 1e9, tuple(gpus), hardware)


def memory_limit(
    cgroup: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")
) -> int:
    """Bytes of memory: the machine's, or the least that a container or a batch system allows."""
    lines = membership.read_text().splitlines() if membership.exists() else []
    own = [
        Path(path.lstrip("/"))
        for _, controllers, path in (line.split(":", 2) for line in lines)
        if controllers in ("", "memory")
    ]
    files = [
        file
        for path in (Path(), *own)
        for group in (path, *path.parents)
        for file in (
            cgroup / group / "memory.max",
            cgroup / f"memory/{group}/memory.limit_in_bytes",
        )
    ]
    limits = [file.read_text().strip() for file in files if file.is_file()]
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdigit, limits))])


def oom_kills(statistics: Path = Path("/proc/vmstat")) -> int:
    """How many processes the kernel has killed for want of memory. 0 where it doesn't say."""
    lines = statistics.read_text().splitlines() if statistics.exists() else []
    return sum(int(line.split()[1]) for line in lines if line.startswith("oom_kill "))


@cache
def slowness() -> float:
    """How long arithmetic on all cores takes here, relative to the reference machine."""
    matrix = np.ones((768, 768), np.float32)
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        matrix @ matrix
        seconds.append(time.perf_counter() - start)
    gflops = 2 * len(matrix) ** 3 / min(seconds) / 1e9
    return float(np.clip(_REFERENCE_GFLOPS / gflops, 0.2, 3))


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {name.strip(): value.strip() for name, _, value in (x.partition(":") for x in lines)}
    # Virtual machines give several generations one name, so the vector unit is named too.
    flags = fields.get("flags", "").split()
    unit = next(
        (flag for flag in ("amx_bf16", "avx512_bf16", "avx512f", "avx2") if flag in flags), ""
    )
    name = fields.get("model name") or f"{platform.system()} {platform.machine()}"
    return f"{name} ({unit})" if unit else name


def _gpus() -> dict[str, str]:
    if not shutil.which("nvidia-smi"):
        return {}
    query = ["nvidia-smi", "--query-gpu=index,name", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, timeout=60)
    if answer.returncode or not answer.stdout.strip():
        return {}
    names = dict(line.split(", ", 1) for line in answer.stdout.strip().splitlines())
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(names)).split(",")
    first = next(iter(names.values()))
    return {gpu: names.get(gpu, first) for gpu in visible if gpu not in ("", "-1")}
