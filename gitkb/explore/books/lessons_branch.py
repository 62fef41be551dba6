"""`gitkb/lessons`, a local orphan branch of empty commits. Lessons go there, and never onto somebody's PR."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gitkb.explore.workspace import clock
from gitkb.git.history import read_commits
from gitkb.git.repository import Repository
from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.message import parse_message
from gitkb.lessons.syntax.tags import trailer_line

BRANCH = "gitkb/lessons"
_REF = f"refs/heads/{BRANCH}"
_FACT = r"(?m)^Explore-(\w+): (.*)$"
_LOCK_SECONDS = 600


class Entry(NamedTuple):
    commit: str
    lesson: Mention
    facts: Mapping[str, str]  # Its `Explore-*` trailers.


def read_entries(repo: Repository) -> list[Entry]:
    """Lists the branch's lessons, oldest first."""
    tip = repo.resolve(_REF)
    commits = read_commits(repo, [tip], options=["--topo-order", "--reverse"]) if tip else ()
    return [
        Entry(commit.hash, lesson, dict(re.findall(_FACT, commit.message)))
        for commit in commits
        for lesson in parse_message(commit.message, author=commit.author).mentions
    ]


@contextmanager
def writing_lessons(repo: Repository) -> Iterator[None]:
    """Admits one writer at a time, across explorations and work trees."""
    from filelock import FileLock

    (repo.common_dir / "gitkb").mkdir(exist_ok=True)
    with FileLock(repo.common_dir / "gitkb" / "lessons-branch.lock", timeout=_LOCK_SECONDS):
        yield


def commit_lesson(
    repo: Repository,
    subject: str,
    lesson: Mention,
    facts: Mapping[str, object],
    body: str = "",
    details: Sequence[str] = (),
) -> str:
    """Touches no work tree and no index. Call it inside `writing_lessons`."""
    git, tip = repo.git, repo.resolve(_REF)
    trailers = [
        trailer_line(lesson),
        *details,
        *(f"Explore-{key}: {value}" for key, value in facts.items() if value != ""),
    ]
    message = "\n\n".join(filter(None, [subject, body, "\n".join(trailers)])) + "\n"
    # Occurrences are told apart by author and date, so two in one second would count as one.
    previous = next(read_commits(repo, [tip], options=["--max-count=1"])).time if tip else 0
    date = f"{max(int(clock.now().timestamp()), previous + 1)} {clock.now().astimezone():%z}"
    place = [f"{tip}^{{tree}}", "-p", tip] if tip else [git.text("mktree")]
    signs = git.attempt("config", "--type=bool", "commit.gpgSign").stdout.strip() == b"true"
    arguments = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *(["-S"] if signs else []), *place)
    commit = git.text(*arguments, stdin=message.encode(), env={"GIT_AUTHOR_DATE": date})
    git.run("update-ref", "-m", subject, _REF, commit, tip or "")
    return commit
