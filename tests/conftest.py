import gc
import os
from functools import cache
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from unsynced import stop_sqlite_syncing

from forkserver import fork_server
from gitkb.agents import deadline
from gitkb.cli.parser import load_command
from support import Repo, sealed_environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

_UNSEALED = dict(os.environ)


def pytest_configure():
    stop_sqlite_syncing()
    gc.set_threshold(20_000)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would search every test and library again.


@pytest.fixture(autouse=True, scope="session")
def _sealed_process(tmp_path_factory):
    """Code that runs in the test's own process starts git too."""
    with patch.dict(os.environ, sealed_environment(tmp_path_factory.mktemp("home")), clear=True):
        yield


@pytest.fixture(autouse=True, scope="session")
def _forked_commands(_sealed_process):
    with fork_server() as variables, patch.object(Repo, "forking", variables):
        yield


@pytest.fixture(autouse=True, scope="session")
def _parsers_built_once():
    """Building the parser of `explore` or `wiki` is a fifth of a command that runs in the test's own process."""
    with patch("gitkb.cli.parser.load_command", cache(load_command)):
        yield


@pytest.fixture(autouse=True)
def _garbage_still_collected():
    """A command that runs in the test's own process may slow the collector, which closes its databases."""
    threshold = gc.get_threshold()
    yield
    gc.set_threshold(*threshold)


@pytest.fixture(autouse=True)
def _agent_hook_on_time():
    """A hook that runs late gives up for the rest of its process, which here holds other tests."""
    deadline._ran_late.clear()


@pytest.fixture
def fresh_processes(monkeypatch):
    """Starts Python anew for each command and hook, for a test of start-up or signals."""
    monkeypatch.setattr(Repo, "forking", None)


@pytest.fixture(scope="session")
def plain_template(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("plain") / "repo").without_sample_hooks()
    repo.commit("Start", files={"README.md": "hello\n"})
    return repo


@pytest.fixture(scope="session")
def _adopted_template(plain_template, tmp_path_factory):
    return plain_template.copy(tmp_path_factory.mktemp("adopted") / "repo").adopt()


@pytest.fixture
def plain(plain_template, tmp_path):
    """A repository with one commit that has not met gitkb."""
    return plain_template.copy(tmp_path / "repo")


@pytest.fixture
def repo(request, _adopted_template, tmp_path):
    """A repository with gitkb's config committed and its hooks installed. It is `plain`, if the test has that too."""
    if "plain" in request.fixturenames:
        return request.getfixturevalue("plain").adopt()
    return _adopted_template.copy(tmp_path / "repo")


@pytest.fixture(scope="session")
def install_environment():
    """What pip needs to reach its index: the real home folder, and any proxy."""
    access = {key: value for key, value in _UNSEALED.items() if key == "HOME" or key.lower().endswith("_proxy")}
    # Compiling every module of every library is much of an install, and a test imports few of them.
    return access | {"PIP_COMPILE": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "true"}
