import os
from tempfile import TemporaryDirectory

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from fsaes import data
from fsaes.data.files import cache_folder

# Tests never download a corpus. They use the real ones when FSAES_DATA or the cache has them.
os.environ["FSAES_OFFLINE"] = "1"
matplotlib.use("agg")

# The same examples in every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        # Each run starts with no encodings, so that older ones cannot hide a change in an encoder.
        if not os.environ.get("FSAES_DATA") and cache_folder().is_dir():
            os.environ["FSAES_DATA"] = str(cache_folder())
        empty = TemporaryDirectory(ignore_cleanup_errors=True)
        os.environ["FSAES_CACHE"] = empty.name
        os.environ["FSAES_STATE"] = empty.name
        config.add_cleanup(empty.cleanup)
    if getattr(config.option, "numprocesses", None):
        if config.getoption("--record-lessons"):
            raise pytest.UsageError("Record in one process: add --numprocesses=0.")
        os.environ["OMP_NUM_THREADS"] = "1"  # each worker has one core


def pytest_addoption(parser):
    parser.addoption(
        "--record-lessons",
        action="store_true",
        help="store the lessons' results as the expected ones, instead of comparing them",
    )


@pytest.fixture(scope="session")
def real():
    """Load a real corpus, or skip the test."""

    def load(name, **options):
        try:
            return data.load(name, **options)
        except data.CorpusUnavailable:
            pytest.skip(f"{name} is not at hand: set FSAES_DATA")

    return load


@pytest.fixture
def essays():
    return data.load("practice", prompt="phones")


@pytest.fixture
def answers():
    return data.load("practice", prompt="cold-glass")
