"""What reading a file's front matter gives: a document, or an error with its line."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gitkb.errors import GitkbError


class FrontMatterError(GitkbError):
    def __init__(self, message: str, line: int, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.line = line


class Document(NamedTuple):
    """Values in `meta` are text, None, lists and dicts. `meta` is None when there is no front matter."""

    meta: dict[str, Any] | None
    body: str
    body_line: int = 1
    key_lines: Mapping[str, int] = {}

    def line_of(self, key: str) -> int:
        return self.key_lines.get(key, 1)
