"""Runs the lesson and recall commands in a Python that lacks what Windows lacks. That is not a run on Windows."""

import json
import sys

import pytest

from support import CHECKOUT

_WITHOUT_POSIX = """
import os, signal, subprocess, sys

for name in '''
    O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_CLOEXEC fork forkpty register_at_fork kill killpg setsid getpgid getuid
    geteuid fchmod fchown chown fwalk mkfifo pread uname wait sched_getaffinity
'''.split():
    vars(os).pop(name, None)
for name in "SIGALRM SIGHUP SIGKILL SIGPIPE alarm setitimer".split():
    vars(signal).pop(name, None)
for name in "fcntl grp pwd resource termios".split():
    sys.modules[name] = None


def by_path_only(call):
    def checked(path=".", *args, **options):
        assert not isinstance(path, int) and options.get("dir_fd") is None
        return call(path, *args, **options)

    return checked


os.scandir, os.listdir, os.open = map(by_path_only, (os.scandir, os.listdir, os.open))
os.supports_dir_fd = os.supports_fd = set()

from gitkb.cli.main import main

sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def gitkb(repo):
    return lambda *args, **options: repo.run(sys.executable, "-c", _WITHOUT_POSIX, *args, **options).stdout


def test_a_lesson_is_flushed_and_recalled_without_posix_calls(repo, gitkb):
    repo.configure("[agent]\nwait_seconds = 8")
    repo.commit("fix: retry\n\nKnowledge: [PATTERN] Back off with jitter", files={"retry.py": "wait = 1\n"})
    assert "jitter" in gitkb("buffer")
    assert len(json.loads(gitkb("flush", "--json"))["pages"]) == 1
    assert json.loads(gitkb("lint", "--json"))["findings"] == []

    for number in range(1000):
        repo.write(f"knowledge/reference-data-{number}.md", f"# Page {number}\n")
    assert "jitter" in gitkb("search", "jitter")
    assert "jitter" in gitkb("context", "retry.py")
    assert list(repo.path.glob(".git/gitkb/*.index"))
    event = {"hook_event_name": "PreToolUse", "tool_name": "Read", "session_id": "one", "cwd": str(repo.path)}
    event["tool_input"] = {"file_path": str(repo.path / "retry.py")}
    assert "jitter" in gitkb("agent", "hook", stdin=json.dumps(event))


def test_no_query_joins_values_with_nul():
    """SQLite 3.34, which RHEL 9 has, ends the result of `group_concat` at the first one."""
    sources = (CHECKOUT / "gitkb").rglob("*.py")
    assert [path.name for path in sources if "char(0)" in path.read_text(encoding="utf-8")] == []
