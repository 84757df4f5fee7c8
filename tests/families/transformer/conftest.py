from functools import cache

import pytest


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a tiny checkpoint, by architecture."""
    from tests.families.transformer.tiny import build

    return cache(lambda name: str(build(name, tmp_path_factory.mktemp(name))))
