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
    """Yields for each relative link on the page its line from 0, its target as written, and that file's path."""
    without_comments = re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in unfenced_lines(without_comments):
        for bracketed, bare in re.findall(_LINK, without_code_spans(line)):
            target = bracketed or bare
            file = _resolved(path, target)
            if file:
                yield number, target, file


def relinked(text: str, path: str, moves: Mapping[str, str]) -> str:
    """Returns the text of the page at `path` as it must read once each page in `moves`, perhaps itself, has moved."""
    new_folder = posixpath.dirname(moves.get(path, path))
    changes_folder = new_folder != posixpath.dirname(path)

    def retargeted(link: re.Match[str]) -> str:
        target = link[1] or link[2]
        file = _resolved(path, target)
        if not file:
            return link[0]
        is_outdated = file in moves or (changes_folder and not target.startswith("/"))
        if not is_outdated:
            return link[0]
        new_target = posixpath.relpath(moves.get(file, file), new_folder)
        return link[0].removesuffix(target) + quote(new_target)

    lines = text.split("\n")
    for number, line in unfenced_lines(text):
        lines[number] = re.sub(_LINK, retargeted, line)
    text = "\n".join(lines)
    for old, new in moves.items():
        path_in_prose = rf"(?<![\w/-]){re.escape(old)}"
        wikilink = rf"(?<=\[\[){re.escape(stem_of(old))}(?=[]|#])"
        text = _replace_literally(path_in_prose, new, text)
        text = _replace_literally(wikilink, stem_of(new), text)
    return text


def _replace_literally(pattern: str, replacement: str, text: str) -> str:
    return re.sub(pattern, lambda _: replacement, text)


def _resolved(path: str, target: str) -> str | None:
    if re.match(r"[A-Za-z][\w+.-]*:|//", target):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target))).lstrip("/")
