import sys

import pytest

from forkserver import fork_server
from support import Repo

_MEMORY_KIB = 1 << 20
_CPU_SECONDS = 60


class Capped(Repo):
    """Each gitkb process, and each that it starts, is ended if it takes far more than any trial needs."""

    def gitkb(self, *args, fed_by="cat", **options):
        caps = f'ulimit -d {_MEMORY_KIB} && ulimit -t {_CPU_SECONDS} && {fed_by} | "$@"'
        done = self.run("sh", "-c", caps, "sh", "gitkb", *args, **options)
        assert done.returncode < 128 and "MemoryError" not in done.output, f"{args[:2]} went over a cap"
        return done

    def write_huge(self, name, start=""):
        """A file larger than the cap on memory. It is sparse, so it takes no room."""
        with self.write(name, start).open("ab") as file:
            file.truncate(2 * _MEMORY_KIB << 10)


@pytest.fixture(scope="session")
def _server_with_the_wiki():
    with fork_server("gitkb.wiki.modes.ingest", "gitkb.site.build", "trafilatura") as variables:
        yield variables


@pytest.fixture(autouse=True)
def _fork_with_the_wiki(_server_with_the_wiki, monkeypatch):
    """These trials run the wiki and the site as processes, which other tests seldom do."""
    monkeypatch.setattr(Capped, "forking", _server_with_the_wiki)


def capped_copy(template, path):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap on memory")
    repo = template.copy(path)
    return Capped(repo.path, repo.env)


@pytest.fixture(scope="session")
def lesson_template(plain_template, tmp_path_factory):
    repo = plain_template.copy(tmp_path_factory.mktemp("lesson") / "repo").adopt("--no-hooks")
    repo.learn("Retry every request with a key", files={"a.py": "a = 1\n"})
    return repo


@pytest.fixture(scope="session")
def wiki_template(lesson_template, tmp_path_factory):
    repo = lesson_template.copy(tmp_path_factory.mktemp("wiki") / "repo")
    repo.gitkb("wiki", "init")
    repo.write("lease.md", "# Leases\n\nThe default lease of a worker lasts 45 seconds, and then the job returns.\n")
    repo.commit_all("Start the wiki")
    repo.gitkb("wiki", "ingest", "lease.md")
    return repo


@pytest.fixture
def capped(lesson_template, tmp_path):
    """A repository with one pending lesson, and no hooks, so that only the command on trial runs."""
    return capped_copy(lesson_template, tmp_path / "repo")


@pytest.fixture
def wiki(wiki_template, tmp_path):
    """The same, with a wiki of one source."""
    return capped_copy(wiki_template, tmp_path / "repo")


@pytest.fixture
def exploring(capped):
    capped.git("branch", "feature")
    capped.gitkb("explore", "start", "pr", "--branch", "feature")
    return capped
