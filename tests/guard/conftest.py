import pytest

from gitkb.guard.checking import guard


@pytest.fixture
def check(repo):
    """Stages files, where None deletes one, and gives the findings as (check, path, line)."""

    def staged(files, where=repo):
        for name, text in files.items():
            where.write(name, text) if text is not None else (where.path / name).unlink()
        where.git("add", "-A")
        return [(each.check, each.path, each.line) for each in guard(where.project())]

    return staged
