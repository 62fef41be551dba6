import ssl
from functools import cache
from unittest.mock import patch

import pytest
from wiki.story import Wiki
from wiki.website import Website


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)


@pytest.fixture(autouse=True, scope="session")
def _certificates_read_once():
    """Each fetcher would read them again, which is a third of an ingest."""
    with patch("ssl.create_default_context", cache(ssl.create_default_context)):
        yield


@pytest.fixture
def site():
    with Website() as website:
        yield website


@pytest.fixture
def other_site():
    with Website() as website:
        yield website


@pytest.fixture(scope="session")
def _bare_template(plain_template, tmp_path_factory):
    repo = plain_template.copy(tmp_path_factory.mktemp("bare") / "repo")
    Wiki(repo, site=None, capsys=None).configure()
    return repo


@pytest.fixture(scope="session")
def _vault_template(_bare_template, tmp_path_factory):
    repo = _bare_template.copy(tmp_path_factory.mktemp("vault") / "repo")
    repo.gitkb("wiki", "init")
    repo.commit_all("Start the wiki")
    return repo


@pytest.fixture
def enter_copy(site, tmp_path, capsys, monkeypatch):
    def enter(template):
        repo = template.copy(tmp_path / "repo")
        monkeypatch.chdir(repo.path)
        return Wiki(repo, site, capsys)

    return enter


@pytest.fixture
def bare(enter_copy, _bare_template):
    """A repository that has no wiki yet."""
    return enter_copy(_bare_template)


@pytest.fixture
def wiki(enter_copy, _vault_template):
    """A vault inside the repository."""
    return enter_copy(_vault_template)


@pytest.fixture
def separate(bare, tmp_path):
    """A vault that is a repository of its own."""
    bare.run("init", "--vault", tmp_path / "vault")
    return bare
