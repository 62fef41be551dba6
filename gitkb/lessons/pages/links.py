"""Finds the links from a page to other files, and moves them when a page moves."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, unquote

from gitkb.store.pages import stem_of
from gitkb.text.markdown import unfenced_lines, without_code_spans

_LINK = r"(?:(?<!\\)\]\( *|^ {0,3}\[[^\]\\^]{1,200}\]: *)(?:<([^<>#]{1,500})(?=[#>])|([^\s()<>#]{1,500}))"
_COMMENT = r"(?s)<!--(?:(?!<!--).)*?-->"


def linked_files(path: str, text: str) -> Iterator[tuple[int, str, str]]:
    """For each relative link on the page at `path`: its line from 0, its target as written, and that file's path."""
    for number, line in unfenced_lines(re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)):
        for bracketed, bare in re.findall(_LINK, without_code_spans(line)):
            if file := _resolved(path, bracketed or bare):
                yield number, bracketed or bare, file


def relinked(text: str, path: str, moves: Mapping[str, str]) -> str:
    """The text of the page at `path`, as it must read once each page in `moves`, perhaps itself, has moved."""
    folder = posixpath.dirname(moves.get(path, path))
    stays = folder == posixpath.dirname(path)

    def retargeted(link: re.Match[str]) -> str:
        target = link[1] or link[2]
        file = _resolved(path, target)
        if not file or (file not in moves and (stays or target.startswith("/"))):
            return link[0]
        return link[0].removesuffix(target) + quote(posixpath.relpath(moves.get(file, file), folder))

    lines = text.split("\n")
    for number, line in unfenced_lines(text):
        lines[number] = re.sub(_LINK, retargeted, line)
    text = "\n".join(lines)
    for old, new in moves.items():
        text = re.sub(rf"(?<![\w/-]){re.escape(old)}", new.replace("\\", r"\\"), text)
        text = re.sub(rf"(?<=\[\[){re.escape(stem_of(old))}(?=[]|#])", stem_of(new).replace("\\", r"\\"), text)
    return text


def _resolved(path: str, target: str) -> str | None:
    if re.match(r"[A-Za-z][\w+.-]*:|//", target):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target))).lstrip("/")
