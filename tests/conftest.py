import os
from pathlib import Path

import numpy as np
import pytest
from helpers import copy_project
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def mirror():
    return _folder("PATCHSR_MIRROR")


@pytest.fixture(scope="session")
def formats():
    return _folder("PATCHSR_FORMATS")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(tmp_path, elsewhere):
    """A copy of the project whose files can be edited, as the working folder."""
    return copy_project(tmp_path, source=True)
