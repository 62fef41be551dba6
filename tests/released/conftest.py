import json
import shlex
import sys
from pathlib import Path

import pytest

from support import Repo

RELEASES = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder that one release wrote."""
    return request.param


@pytest.fixture
def answers(release):
    """What the release printed as JSON, by command line."""
    return json.loads((release / "answers.json").read_bytes())


@pytest.fixture
def upgraded(release, tmp_path):
    """The repository as the release left it, with the gitkb under test installed in that release's place."""
    repo = Repo.create(tmp_path / "meters")
    repo.git("fast-import", "--quiet", stdin=(release / "history.fast-import").read_bytes())
    repo.git("reset", "-q", "--hard")
    restore(release / "untracked", repo, ".")
    restore(release / "git-dir", repo, ".git")
    for hook in repo.path.glob(".git/hooks*/*"):
        hook.chmod(0o755)
    return repo


def restore(folder, repo, destination):
    for path in folder.rglob("*"):
        if path.is_file():
            text = path.read_bytes().decode()
            text = text.replace("@PYTHON@", shlex.quote(sys.executable)).replace("@ROOT@", str(repo.path))
            repo.write(Path(destination, path.relative_to(folder)), text)
