"""Tells each lesson of a squash what else the commit holds, so that it is not given another change's code.

A local squash names each lesson's files in `Lesson-Files: ID COMMIT PATH...` trailers. A forge's squash has only words.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from gitkb.lessons.model import Mention
from gitkb.lessons.syntax.tags import CONVENTIONAL_TYPES, TRAILER
from gitkb.text.keys import ID_PATTERN

_KEY = "Lesson-Files"
_FILES_TRAILER = rf"(?m)^[ \t]*{_KEY}: ({ID_PATTERN}) ([0-9a-f]+)(.*)"
_PULL_REQUEST = r"\([#!]\d+\)$|^Merged PR \d+:|\(pull request #\d+\)"
_LINE_LENGTH = 100  # What commitlint allows.
_MAX_OTHER_CHANGES = 30
_WORDS_LENGTH = 300


class Change(NamedTuple):
    """One of the commits that a squash joined."""

    subject: str
    mentions: list[Mention]


class _Origin(NamedTuple):
    """What a lesson's trailers say."""

    commits: set[str]
    paths: list[str]


def unmarked_changes(subject: str, mentions: Mapping[int, Mention], other_lines: Sequence[str]) -> list[Change]:
    """Takes lessons with prose between them for those of different commits, and so too all that a pull request lists.

    `mentions` are given by line, and `other_lines` is the message with the lessons blanked.
    """
    is_pull_request = re.search(_PULL_REQUEST, subject)
    changes: list[Change] = []
    for previous, line in pairwise([0, *mentions]):
        between = other_lines[previous:line] if previous else []
        follows_prose = any(map(_is_prose, between))
        if not changes or follows_prose or is_pull_request:
            changes.append(Change(subject, []))
        changes[-1].mentions.append(mentions[line])
    return changes


def with_squash_context(changes: Sequence[Change], message: str) -> list[Mention]:
    origins = _stated_origins(message)
    if not origins and len(changes) == 1:
        return changes[0].mentions
    if origins:
        changes = [Change(change.subject, [mention]) for change in changes for mention in change.mentions]
    mentions = []
    for change in changes:
        for mention in change.mentions:
            rivals = list(islice((other for other in changes if other is not change), _MAX_OTHER_CHANGES))
            own_files = None
            origin = origins.get(mention.id)
            if origin:
                own_files = "\n".join(origin.paths)
                rivals = [other for other in rivals if _changed_same_file(origin, origins.get(other.mentions[0].id))]
            words = "\n".join(filter(None, map(_words_of, rivals)))
            mentions.append(mention._replace(own_files=own_files, squashed_with=words))
    return mentions


def file_lines(mention: Mention, paths: Sequence[str], width: int = _LINE_LENGTH) -> Iterator[str]:
    """Yields the trailers that name a lesson's files. A path that is too long for a line keeps its end."""
    start = f"{_KEY}: {mention.id} {(mention.commit or '')[:7]}"
    room = width - len(start) - 1
    line = start
    for path in paths:
        word = re.sub(r"[\x00-\x20%]", lambda found: f"%{ord(found[0]):02X}", path)
        if len(word) > room:
            word = "*" + re.sub("^[0-9A-F]{1,2}", "", word[1 - room :])  # Not from the middle of an escape.
        if len(line) + 1 + len(word) > width:
            yield line
            line = start
        line += f" {word}"
    yield line


def _is_prose(line: str) -> bool:
    """A subject such as `fix: retry` has a trailer's form, but a rebase's squash leaves it as prose."""
    trailer = TRAILER.match(line)
    return trailer[1] in CONVENTIONAL_TYPES if trailer else bool(line)


def _stated_origins(message: str) -> dict[str, _Origin]:
    origins: dict[str, _Origin] = {}
    if _KEY not in message:
        return origins
    from urllib.parse import unquote

    for id_, commit, words in re.findall(_FILES_TRAILER, message):
        origin = origins.setdefault(id_, _Origin(set(), []))
        origin.commits.add(commit)
        origin.paths.extend(unquote(word) for word in words.strip().split(" ") if word)
    return origins


def _changed_same_file(origin: _Origin, other: _Origin | None) -> bool:
    if other is None or other.commits == origin.commits:
        return False
    return not set(origin.paths).isdisjoint(other.paths)


def _words_of(change: Change) -> str:
    return " ".join([change.subject, *(mention.text for mention in change.mentions[:3])])[:_WORDS_LENGTH].strip()
