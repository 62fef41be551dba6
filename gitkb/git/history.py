"""Reads commit messages with plumbing that a user's log and colour settings cannot alter."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitkb.git.command import line_joined
from gitkb.git.repository import Repository

MAX_MESSAGE_BYTES = 1 << 20
_FORMAT = "--format=%x00%m%H%n%at%n%aI%n%an%n%B"
_HEADER_ROOM = 4096
# A walk reads each commit once, yet git would keep all of them mapped in memory.
_LITTLE_MEMORY = ("-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=8m")


class Commit(NamedTuple):
    hash: str
    time: int
    date: str
    author: str
    message: str
    oversized: bool
    left: bool  # In a range `a...b`: reachable from a.


def read_commits(
    repo: Repository, revisions: Iterable[str], *, mentioning: Sequence[str] = (), options: Sequence[str] = ()
) -> Iterator[Commit]:
    """Yields the commits in `revisions`; with `mentioning`, those whose message holds one such word."""
    arguments = [*_LITTLE_MEMORY, "rev-list", "--no-commit-header", "--encoding=UTF-8", "--left-right", _FORMAT]
    arguments += ["-F", "-i", *(f"--grep={word}" for word in mentioning), *options, "--stdin", "--"]
    limit = MAX_MESSAGE_BYTES + _HEADER_ROOM
    # In the C locale git matches bytes, so a message that is not valid UTF-8 is searched too.
    stdin = line_joined(revisions)
    records = repo.git.stream(*arguments, separator=b"\0", limit=limit, stdin=stdin, env={"LC_ALL": "C"})
    for record in filter(None, records):
        marked_hash, time, date, author, message = (*record.split(b"\n", 4), b"")[:5]
        oversized = len(message) > MAX_MESSAGE_BYTES + 1 or len(record) == limit
        yield Commit(
            hash=marked_hash[1:].decode(),
            time=int(time or 0),
            # Newer gits write UTC as Z. Pages hold this date, and their bytes must not depend on the version.
            date=date.decode().replace("Z", "+00:00") if time else "",
            author=author.decode(errors="replace"),
            message="" if oversized else message.decode(errors="replace"),
            oversized=oversized,
            left=marked_hash.startswith(b"<"),
        )
