import pytest
from wiki.story import Wiki
from wiki.website import Website


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)


@pytest.fixture
def site():
    with Website() as website:
        yield website


@pytest.fixture
def other_site():
    with Website() as website:
        yield website


@pytest.fixture
def bare(plain, site, capsys, monkeypatch):
    """A repository that has no wiki yet."""
    monkeypatch.chdir(plain.path)
    wiki = Wiki(plain, site, capsys)
    wiki.configure()
    return wiki


@pytest.fixture
def wiki(bare):
    """A vault inside the repository."""
    bare.run("init")
    bare.repo.commit_all("Start the wiki")
    return bare


@pytest.fixture
def separate(bare, tmp_path):
    """A vault that is a repository of its own."""
    bare.run("init", "--vault", tmp_path / "vault")
    return bare
