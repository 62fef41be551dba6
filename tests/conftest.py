import os
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from support import Repo, sealed_environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

_UNSEALED = dict(os.environ)


@pytest.fixture(autouse=True, scope="session")
def _sealed_process(tmp_path_factory):
    """Code that runs in the test's own process starts git too."""
    with patch.dict(os.environ, sealed_environment(tmp_path_factory.mktemp("home")), clear=True):
        yield


@pytest.fixture
def plain(tmp_path):
    """A repository with one commit that has not met gitkb."""
    repo = Repo.create(tmp_path / "repo")
    repo.commit("Start", files={"README.md": "hello\n"})
    return repo


@pytest.fixture
def repo(plain):
    """A repository with gitkb's config committed and its hooks installed."""
    return plain.adopt()


@pytest.fixture(scope="session")
def install_environment():
    """What pip needs to reach its index: the real home folder, and any proxy."""
    return {key: value for key, value in _UNSEALED.items() if key == "HOME" or key.lower().endswith("_proxy")}
