"""Finding models by name, in installed families and plugin files, without importing them."""

import pkgutil
import sys
import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from benchmarks.api import Context, Family, Params, Spec
from benchmarks.errors import InputError, Unavailable, unknown

GROUP = "bullybench.families"
PUBLISHED = "published"
"""`published:MODEL` stands for stored predictions, so it belongs to no family and has no code."""


@dataclass(frozen=True)
class Registered:
    spec: Spec
    family: str
    origin: str
    """The entry point's value, or the plugin file's path: all that a worker needs to find it."""

    def check_installed(self) -> None:
        missing = [module for module in self.spec.requires if find_spec(module) is None]
        if missing:
            extra = self.spec.extra
            command = f'".[{extra}]" in the bullybench checkout' if extra else " ".join(missing)
            first = "python tools/build_gensim.py && " if extra and "gensim" in missing else ""
            raise Unavailable(f"{', '.join(missing)} not installed: {first}pip install {command}")

    def modules(self) -> list[str]:
        """The modules that hold the model's code."""
        if isinstance(self.spec.target, str):
            return [self.spec.target.partition(":")[0], *filter(None, [_file_module(self.origin)])]
        defined_in = _file_module(self.origin) or self.origin.partition(":")[0]
        return [defined_in, getattr(self.spec.target, "__module__", defined_in)]

    def factory(self) -> Callable[[Params, Context], Any]:
        """Imports the model, so it is for workers."""
        target = self.spec.target
        return pkgutil.resolve_name(target) if isinstance(target, str) else target


class Registry:
    def __init__(self, origins: Sequence[str]) -> None:
        self.models: dict[str, Registered] = {}
        self.augmenters: dict[str, Registered] = {}
        self.families: list[tuple[Family, str]] = []
        for origin in origins:
            self._add(origin)

    @classmethod
    def installed(cls, plugins: Sequence[Path] = ()) -> Registry:
        registry = cls([])
        # Built-in families come first, so that no outside package can displace their models.
        for point in sorted(entry_points(group=GROUP), key=lambda p: p.module[:9] != "families."):
            try:
                registry._add(point.value)
            except Exception as error:
                warnings.warn(f"The family {point.name!r} was left out: {error}", stacklevel=2)
        for plugin in plugins:
            if plugin.suffix != ".py" or not plugin.is_file():
                raise InputError(f"plugin={plugin} is not a Python file.")
            registry._add(str(plugin.resolve()))
        return registry

    def _add(self, origin: str) -> None:
        for family in _families(origin):
            if taken := [spec.name for spec in family.models if spec.name in self.models]:
                owner = self.models[taken[0]].family
                raise InputError(f"{origin}: the family {owner!r} already has {taken[0]!r}.")
            self.families.append((family, origin))
            for specs, table in (family.models, self.models), (family.augmenters, self.augmenters):
                table.update({spec.name: Registered(spec, family.name, origin) for spec in specs})

    def find(self, name: str) -> Registered:
        if name in self.models:
            return self.models[name]
        prefix, _, rest = name.partition(":")
        if prefix == PUBLISHED and rest:
            return Registered(Spec(name, "", cpus=1), PUBLISHED, "")
        known = list(self.models)
        for family, origin in self.families:
            for pattern, build in family.patterns.items():
                head = pattern.partition(":")[0]
                if head == prefix and rest:
                    return Registered(build(rest), family.name, origin)
                known.append(f"{head}:{rest}" if rest else pattern)
        raise unknown("model", name, known)


def _file_module(origin: str) -> str | None:
    """The name under which a plugin file is imported. None for an entry point."""
    if not (origin.endswith(".py") and Path(origin).is_absolute()):
        return None
    return f"bullybench_plugin_{zlib.crc32(origin.encode()):x}"


def _families(origin: str) -> list[Family]:
    name = _file_module(origin)
    found = vars(_run_file(name, Path(origin))).values() if name else [pkgutil.resolve_name(origin)]
    if families := [value for value in found if isinstance(value, Family)]:
        return families
    raise InputError(f"{origin} defines no benchmarks.api.Family.")


def _run_file(name: str, file: Path) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        # Compiled from the source: cached byte code misses an edit made within the same second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"plugin={file} raised {type(error).__name__}: {error}") from error
    return module
