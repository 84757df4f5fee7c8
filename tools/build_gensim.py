"""Build and install gensim. Its wheel stays in `build/wheels`, where tox finds it too.

gensim 4.4.0 has no wheel for Python 3.14, and the C files in its source archive are too old to
compile there (gensim issues 3634 and 3640). This has them generated afresh. The archive lacks the
source of one, `fastss`, so `LevenshteinSimilarityIndex` is left out. Nothing here uses it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"
WHEELS = Path(__file__).resolve().parents[1] / "build" / "wheels"


def pip(*arguments: str | Path) -> None:
    if subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments]).returncode:
        sys.exit("gensim was not built. That needs a package index, and a C and C++ compiler.")


def drop_lines(file: Path, naming: str) -> None:
    lines = file.read_text("utf-8").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if naming not in line), "utf-8")


def build(folder: Path) -> None:
    pip("download", "--no-deps", "--no-binary=gensim", "--dest", folder, f"gensim=={VERSION}")
    shutil.unpack_archive(folder / f"gensim-{VERSION}.tar.gz", folder)
    source = folder / f"gensim-{VERSION}"
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    drop_lines(source / "setup.py", "fastss")
    drop_lines(source / "gensim/similarities/__init__.py", "LevenshteinSimilarityIndex")
    with (source / "setup.cfg").open("a", encoding="utf-8") as settings:
        settings.write(f"\n[build_ext]\nparallel = {os.process_cpu_count()}\n")
    pip("wheel", "--no-deps", "--wheel-dir", WHEELS, source)


if __name__ == "__main__":
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    if not any(WHEELS.glob(f"gensim-{VERSION}-{python}-*.whl")):
        print(f"Building gensim {VERSION}. This takes about a minute, once.", flush=True)
        with TemporaryDirectory() as scratch:
            build(Path(scratch))
    pip("install", "--no-deps", "--no-index", "--find-links", WHEELS, f"gensim=={VERSION}")
