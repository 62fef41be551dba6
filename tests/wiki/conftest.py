import os

import pytest
from wiki.website import Website


@pytest.fixture(autouse=True)
def no_proxy_or_token(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("GH_TOKEN", "GITHUB_TOKEN"):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Website() as website:
        yield website


@pytest.fixture
def other_site():
    with Website() as website:
        yield website
