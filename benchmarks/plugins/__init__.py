"""For the authors of model families: an adapter, a scaffold and the conformance checks."""

from benchmarks.plugins.adapter import from_sklearn

__all__ = ["from_sklearn"]
