import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["BENCHMARKS_OFFLINE"] = "1"
# Tests run side by side, and OpenMP threads that spin while they wait would starve each other.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public datasets. Tests that ask for it are skipped without one."""
    if not os.environ.get("BENCHMARKS_DATA"):
        pytest.skip("BENCHMARKS_DATA is not set")
    return Path(os.environ["BENCHMARKS_DATA"]).resolve()
