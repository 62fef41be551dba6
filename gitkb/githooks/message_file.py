"""Reads the file that holds a commit's message, as git will read it."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitkb.store.project import Project

_SCISSORS = " ------------------------ >8 ------------------------"
_MAX_FILE_BYTES = 8 << 20  # Git's comments and the diff of `git commit -v` follow the message.


class MessageFile(NamedTuple):
    lines: list[str]
    comment_prefixes: tuple[str, ...]  # What starts a line that git will drop.
    encoding: str
    is_whole: bool

    @classmethod
    def read(cls, project: Project, path: Path) -> "MessageFile":
        settings = _message_settings(project)
        try:
            encoding = codecs.lookup(settings.get("i18n.commitencoding", "utf-8")).name
        except LookupError:
            encoding = "utf-8"
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES)
        lines = data.decode(encoding, "surrogateescape").split("\n")
        return cls(lines, _comment_prefixes(settings), encoding, is_whole=len(data) < _MAX_FILE_BYTES)

    def lines_above_scissors(self) -> Iterator[str]:
        for line in self.lines:
            if line.rstrip()[1:].endswith(_SCISSORS):
                return  # Below is the diff that `git commit -v` shows.
            yield line

    def kept_lines(self) -> Iterator[tuple[int, str]]:
        """Yields the lines that git will commit, each with its index."""
        for index, line in enumerate(self.lines_above_scissors()):
            if not line.startswith(self.comment_prefixes):
                yield index, line

    @property
    def message(self) -> str:
        return "\n".join(line for _, line in self.kept_lines())

    def line_number_of(self, text: str) -> int:
        """Looks for the start of the text alone, since a lesson may wrap. It gives 1 if no line holds that."""
        for number, line in enumerate(self.lines, 1):
            if text[:20] in line:
                return number
        return 1


def _message_settings(project: Project) -> dict[str, str]:
    listing = project.repo.git.attempt("config", "--get-regexp", r"^(core\.comment|i18n\.commitencoding)").stdout
    settings = {}
    for line in listing.decode(errors="replace").split("\n"):
        key, _, value = line.partition(" ")
        settings[key] = value
    return settings


def _comment_prefixes(settings: dict[str, str]) -> tuple[str, ...]:
    # Git says so when it opens no editor, and then it keeps a line such as `#12 Fix the retry`.
    if os.environ.get("GIT_EDITOR") == ":":
        return ()
    prefix = settings.get("core.commentstring") or settings.get("core.commentchar", "#")
    return ("#",) if prefix == "auto" else (prefix,)
