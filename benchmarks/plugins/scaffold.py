"""A new family's package, from the files in `template/`."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from benchmarks.errors import InputError
from benchmarks.options import Options, UserPath
from benchmarks.registry import Registry

LONGEST_NAME = 40
FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "family.py": "src/$package/__init__.py",
    "model.py": "src/$package/model.py",
    "test_family.py": "tests/test_family.py",
}


class NewOptions(Options):
    family: str
    to: UserPath | None = None


def model_name(family: str) -> str:
    return f"{family}-bayes"


def write_package(options: NewOptions) -> Path:
    """The folder that was made. Nothing that exists is touched."""
    name = options.family
    _check_name(name)
    folder = options.to or Path(name)
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        raise InputError(f"{folder} already exists. Choose another folder with to=.") from None
    words = {"family": name, "model": model_name(name), "package": _package(name)}
    for source, target in FILES.items():
        template = (files("benchmarks.plugins") / "template" / f"{source}.in").read_text("utf-8")
        file = folder / Template(target).substitute(words)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(Template(template).substitute(words), "utf-8")
    return folder


def _package(family: str) -> str:
    """The prefix keeps a family called `json` or `torch` from hiding that module."""
    return f"bullybench_{family.replace('-', '_')}"


def _check_name(name: str) -> None:
    if len(name) > LONGEST_NAME or not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"family={name!r} should start with a letter, and have up to {LONGEST_NAME} lower-case "
            "letters and digits, with single hyphens or underscores between them."
        )
    registry = Registry.installed()
    taken = {_package(family.name) for family, _ in registry.families}
    if _package(name) in taken or model_name(name) in registry.models:
        raise InputError(f"An installed family already uses the name {name!r}. Choose another.")
