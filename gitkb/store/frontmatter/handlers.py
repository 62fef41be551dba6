"""Our handlers for python-frontmatter. The stock ones retype values, trim the body and differ between machines."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import frontmatter
from frontmatter.default_handlers import BaseHandler, YAMLHandler

from gitkb.store.frontmatter.document import Document, FrontMatterError
from gitkb.store.frontmatter.emitter import mapping_lines
from gitkb.store.frontmatter.loader import Fields, load_yaml

_UNQUOTED_VALUE = re.compile(r"""^(\w+: )([^\s"'\[{|>&*!#][^\n#]*)$""", re.MULTILINE)


def read(text: str, handlers: Iterable[BaseHandler]) -> Document:
    """Calls the handler step by step, since `frontmatter.parse` trims the text and hides a header that never ends."""
    handler = frontmatter.detect_format(text, handlers)
    if handler is None:
        return Document(None, text)
    header, body = handler.split(text)
    fields = handler.load(header)
    body_line = text.count("\n", 0, len(text) - len(body)) + 1
    key_lines = fields.lines if isinstance(fields, Fields) else {}
    return Document(dict(fields), body, body_line, key_lines)


def write(meta: Mapping[str, Any], body: str) -> str:
    post = frontmatter.Post(body, YAML)
    post.metadata.update(meta)  # As keyword arguments, the keys `content` and `handler` would clash.
    return frontmatter.dumps(post)


class _ExactSplit(BaseHandler):
    """Finds the header after any blank lines, and leaves every character of the body in place."""

    FM_BOUNDARY: re.Pattern[str]
    CLOSING: re.Pattern[str]

    def split(self, text: str) -> tuple[str, str]:
        """Puts blank lines in place of what precedes the header, so that a line has the number it has in the file."""
        opening = self.FM_BOUNDARY.match(text)
        if not opening:
            raise ValueError("the text has no front matter")
        lines_above = opening[0].count("\n")
        closing = self.CLOSING.search(text, opening.end())
        if not closing:
            hint = f"close it with a line of {self.END_DELIMITER}"
            raise FrontMatterError("the front matter never ends", lines_above, hint)
        header = text[opening.end() : closing.start()]
        return "\n" * lines_above + header, text[closing.end() :]


class TextYAMLHandler(_ExactSplit, YAMLHandler):
    """Keeps every value the text that was typed, and writes the bytes that a page's name is a hash of."""

    FM_BOUNDARY = re.compile(r"\s*?^---[ \t]*\n", re.MULTILINE)
    CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)

    def load(self, fm: str, **kwargs: object) -> Fields:
        return load_yaml(fm)

    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        return "".join(f"{line}\n" for line in mapping_lines(metadata))

    def format(self, post: frontmatter.Post, **kwargs: object) -> str:
        return f"{self.START_DELIMITER}\n{self.export(post.metadata)}{self.END_DELIMITER}\n\n{post.content}"


class LenientYAMLHandler(TextYAMLHandler):
    """Tries again with the plain values in quotes, which is what their writer most often forgot."""

    def load(self, fm: str, **kwargs: object) -> Fields:
        try:
            return load_yaml(fm)
        except FrontMatterError:
            return load_yaml(_UNQUOTED_VALUE.sub(_with_quotes, fm))


def _with_quotes(field: re.Match[str]) -> str:
    key, value = field.groups()
    return key + json.dumps(value.rstrip(), ensure_ascii=False)


class TextTOMLHandler(_ExactSplit):
    """Reads Hugo's and Zola's header with the standard library. The stock handler needs the `toml` package."""

    FM_BOUNDARY = re.compile(r"\s*?^\+\+\+[ \t]*\n", re.MULTILINE)
    CLOSING = re.compile(r"^\+\+\+[ \t]*(?:\n|\Z)", re.MULTILINE)
    START_DELIMITER = END_DELIMITER = "+++"

    def load(self, fm: str) -> dict[str, Any]:
        import tomllib

        try:
            table = tomllib.loads(fm, parse_float=str)
            return {key.lower(): _as_text(value) for key, value in table.items()}
        except (ValueError, RecursionError) as error:
            raise FrontMatterError(f"the front matter is not valid TOML: {error}", 1) from error


def _as_text(value: object) -> object:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


YAML = TextYAMLHandler()
LENIENT_YAML = LenientYAMLHandler()
TOML = TextTOMLHandler()
