"""Digests of everything that decides a result: values, source code and library versions."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

_PROJECT_ROOT = Path(__file__).parents[2]
_PROJECT_PACKAGES = ("benchmarks", "families")
# Looking a module up in every installed distribution takes a second, so the usual ones are named.
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def digest(value: Any) -> str:
    """A hash of nested plain values and arrays. The order of a mapping's keys doesn't count."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=_encode).encode()).hexdigest()


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype != object:
        content = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        return {"\0array": [str(value.dtype), value.shape, content]}
    import joblib

    return {"\0object": joblib.hash(value)}


def versions(modules: Iterable[str]) -> dict[str, str]:
    """The installed version of each module's distribution, found without importing it."""
    return {module: _version(module) for module in sorted({"numpy", *modules})}


@cache
def _version(module: str) -> str:
    try:
        return metadata.version(_DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        return ",".join(map(metadata.version, metadata.packages_distributions().get(module, ())))


def source_file(module: str) -> Path | None:
    """Where a module's source is, found without importing it."""
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Path(file)
    top = find_spec(module.partition(".")[0])
    if top is None or top.origin is None:
        return None
    return _locate(_root(Path(top.origin)), module)


def code(modules: Iterable[str], *, imports: bool = True) -> dict[str, str]:
    """A digest of each module's syntax tree, and of the first-party modules that it imports."""
    found: dict[Path, str] = {}
    waiting = [file for file in map(source_file, modules) if file and file.suffix == ".py"]
    while waiting:
        file = waiting.pop()
        if file not in found:
            found[file], imported = _read(file.read_bytes())
            if imports:
                waiting.extend(_first_party(file, imported))
    return {file.relative_to(_root(file)).as_posix(): value for file, value in found.items()}


@lru_cache(maxsize=512)
def _read(source: bytes) -> tuple[str, tuple[tuple[int, str], ...]]:
    """The digest of the code without comments and docstrings, and its imports with their levels."""
    tree = ast.parse(source)
    imported: list[tuple[int, str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            imported += [(node.level, prefix + alias.name) for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line
                for line in node.body
                if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    # The tree's source changes less between versions of Python than its dump does.
    return digest(ast.unparse(tree))[:16], tuple(imported)


def _first_party(file: Path, imported: Iterable[tuple[int, str]]) -> Iterator[Path]:
    root = _root(file)
    own_package = file.relative_to(root).parts[0]
    among_libraries = root.name in ("site-packages", "dist-packages")
    for level, name in imported:
        top = name.partition(".")[0]
        if level:
            base = file.parents[level - 1]
        elif top in _PROJECT_PACKAGES:
            base = _PROJECT_ROOT
        elif top == own_package or not among_libraries:
            base = root
        else:
            continue
        # `from a import b` names either the module a.b or something in a.
        if found := _locate(base, name) or _locate(base, name.rpartition(".")[0]):
            yield found


def _root(file: Path) -> Path:
    """The folder from which this file's top-level package is imported."""
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


def _locate(root: Path, module: str) -> Path | None:
    path = root.joinpath(*module.split("."))
    options = (path / "__init__.py", path.parent / f"{path.name}.py")
    return next((file for file in options if file.is_file()), None)
