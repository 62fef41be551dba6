import sys

import pytest

from support import Repo

_MEMORY_KIB = 1 << 20
_CPU_SECONDS = 60


class Capped(Repo):
    """Each gitkb process, and each that it starts, is ended if it takes far more than any trial needs."""

    forking = None  # The caps would not reach a fork.

    def gitkb(self, *args, fed_by="cat", **options):
        caps = f'ulimit -d {_MEMORY_KIB} && ulimit -t {_CPU_SECONDS} && {fed_by} | "$@"'
        done = self.run("sh", "-c", caps, "sh", "gitkb", *args, **options)
        assert done.returncode < 128 and "MemoryError" not in done.output, f"{args[:2]} went over a cap"
        return done

    def write_huge(self, name, start=""):
        """A file larger than the cap on memory. It is sparse, so it takes no room."""
        with self.write(name, start).open("ab") as file:
            file.truncate(2 * _MEMORY_KIB << 10)


@pytest.fixture
def capped(plain):
    """A repository with one pending lesson, and no hooks, so that only the command on trial runs."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap on memory")
    plain.adopt("--no-hooks").learn("Retry every request with a key", files={"a.py": "a = 1\n"})
    return Capped(plain.path, plain.env)


@pytest.fixture
def wiki(capped):
    capped.gitkb("wiki", "init")
    capped.write("lease.md", "# Leases\n\nThe default lease of a worker lasts 45 seconds, and then the job returns.\n")
    capped.commit_all("Start the wiki")
    capped.gitkb("wiki", "ingest", "lease.md")
    return capped


@pytest.fixture
def exploring(capped):
    capped.git("branch", "feature")
    capped.gitkb("explore", "start", "pr", "--branch", "feature")
    return capped
