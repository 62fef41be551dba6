import json
import os
import shutil
from datetime import timedelta

import pytest
from explore.github_stand_in import StandIn
from explore.pushes import LINES

from gitkb.cli.main import main
from gitkb.explore.workspace import clock


class Reviewer:
    """Gives `gitkb explore` commands in the test's own process, which is far quicker than starting one for each."""

    def __init__(self, repo, capsys, monkeypatch):
        self.repo, self._capsys, self._monkeypatch = repo, capsys, monkeypatch
        self.folder = repo.path / ".local/pr-7"
        self.said = ""

    def text(self, *words, status=0, cwd=""):
        """Gives stdout, and keeps stderr in `said`."""
        self._monkeypatch.chdir(self.repo.path / cwd)
        try:
            ended = main(["explore", *map(str, words)])
        except SystemExit as usage:
            ended = usage.code
        shown, self.said = self._capsys.readouterr()
        assert ended == status and "this is a bug" not in self.said, shown + self.said
        return shown

    def __call__(self, *words, **options):
        split = words.index("--") if "--" in words else len(words)
        return json.loads(self.text(*words[:split], "--json", *words[split:], **options))

    def refused(self, *words, **options):
        self.text(*words, status=1, **options)
        return self.said

    def file(self, title, severity="P2", *flags, cat=1):
        return self("ticket", "new", title, "--severity", severity, "--cat", cat, *flags)["number"]

    def apply(self, script, cat=1):
        self("run", "--cat", cat, "--", "sh", "-c", script)

    def prove(self, number):
        self.apply("echo mended >> a.py")
        return self("poc", number, "--", "grep", "-q", "mended", "a.py")

    def tickets(self):
        return {ticket["number"]: ticket for ticket in self("ticket", "list")["tickets"]}

    def ticket_text(self, number):
        return self.repo.read(self.tickets()[number]["path"])

    def write_ticket(self, name, contents):
        return self.repo.write(f".local/pr-7/problems/{name}", contents)

    def configure(self, settings):
        self.repo.configure(f"[explore]\n{settings}")

    @property
    def summary(self):
        return self.repo.read(".local/pr-7/FINAL-SUMMARY.md")


@pytest.fixture(scope="session")
def _author_template(plain_template, tmp_path_factory):
    repo = plain_template.copy(tmp_path_factory.mktemp("author") / "repo")
    repo.git("switch", "-qc", "feature")
    repo.commit("feat: first", files={"a.py": "a = 1\n"})
    repo.commit("feat: second", files={"b.py": "b = 2\n"})
    return repo


@pytest.fixture(scope="session")
def _clone_template(_author_template):
    return _author_template.clone("reviewer").without_sample_hooks()


@pytest.fixture
def author(_author_template, tmp_path):
    """The remote, with the PR's branch checked out."""
    return _author_template.copy(tmp_path / "repo")


@pytest.fixture
def newcomer(author, _clone_template, tmp_path, capsys, monkeypatch):
    """A clone in which nothing is started."""
    clone = _clone_template.copy(tmp_path / "reviewer")
    clone.git("remote", "set-url", "origin", author.path.as_uri())
    return Reviewer(clone, capsys, monkeypatch)


@pytest.fixture
def me(newcomer):
    newcomer("start", "pr-7", "--branch", "feature", "--deadline", "8h")
    return newcomer


@pytest.fixture
def github(newcomer, monkeypatch):
    if not shutil.which("gh"):
        pytest.skip("the gh CLI is not on PATH")
    with StandIn() as stand_in:
        for key, value in stand_in.environment.items():
            monkeypatch.setitem(os.environ, key, value)
        newcomer.repo.env = newcomer.repo.env | stand_in.environment
        yield stand_in


@pytest.fixture
def on_pr(newcomer, github):
    """A reviewer in the first iteration on PR 7 of the stand-in."""
    newcomer.configure('categories = { 2 = "", 3 = "", 4 = "", 5 = "" }')
    newcomer("start", "pr-7", "--branch", "feature", "--pr", 7)
    newcomer("next")
    return newcomer


@pytest.fixture
def stopped_clock(monkeypatch):
    moment = clock.now()
    monkeypatch.setattr(clock, "now", lambda: moment)


@pytest.fixture
def pass_time(monkeypatch):
    def advance(**duration):
        earlier = clock.now
        monkeypatch.setattr(clock, "now", lambda: earlier() + timedelta(**duration))

    return advance


@pytest.fixture
def push(me, author):
    """Commits lines on the PR's branch, and gives what `sync` then says."""

    def push(lines, message="Change the units", path="units.py"):
        author.commit(message, files={path: "".join(lines)})
        return me("sync")

    push(LINES)
    return push
