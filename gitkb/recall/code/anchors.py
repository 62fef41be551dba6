"""Finds the lessons that belong to files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitkb.recall.index import Index
from gitkb.recall.index.anchors import Anchor, all_anchors, anchors_at, anchors_moved_to, anchors_under, glob_anchors
from gitkb.recall.model import Found

_FOLDER_WEIGHT = 0.5  # Of an anchor that covers the file without naming it: a folder above it, or a glob.


class _Link(NamedTuple):
    """An anchor that bears on a path."""

    anchor: Anchor
    place: str  # How the reader is told of it.
    weight: float = 1.0


def anchored_to(index: Index, paths: Iterable[str], most: int | None = None) -> list[Found]:
    """Gives the `most` best entries. One counts for more the fewer files it has, and the more are among `paths`."""
    globs = glob_anchors(index)
    scores: dict[str, float] = {}
    links: dict[str, list[_Link]] = {}
    for path in dict.fromkeys(paths):
        storable_path = path.encode(errors="replace").decode()
        for link in _links(index, storable_path, globs):
            key = link.anchor.key
            scores[key] = scores.get(key, 0) + link.weight / link.anchor.anchor_count
            links.setdefault(key, []).append(link)
    ranked = sorted(scores, key=lambda key: (-scores[key], key))
    found = []
    for key, entry in index.entries(ranked[:most]).items():
        score = min(scores[key], 1) ** 0.5
        found.append(Found(entry, score, _why(links[key])))
    return found


def _links(index: Index, path: str, globs: Iterable[Anchor]) -> Iterator[_Link]:
    for anchor in anchors_at(index, path):
        yield _Link(anchor, path)
    for anchor in anchors_moved_to(index, path):
        yield _Link(anchor, f"{path} (once {anchor.path})")
    inside = all_anchors(index) if path == "." else anchors_under(index, path)
    for anchor in inside:
        yield _Link(anchor, anchor.path)
    for folder in _folders_above(path):
        for anchor in anchors_at(index, folder):
            yield _Link(anchor, f"{folder}/", _FOLDER_WEIGHT)
    for anchor in globs:
        if _matches_glob(path, anchor.path):
            yield _Link(anchor, anchor.path, _FOLDER_WEIGHT)


def _folders_above(path: str) -> Iterator[str]:
    folder = path.rpartition("/")[0]
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]


def _matches_glob(path: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    # `**/` also stands for no folder at all.
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", ""))


def _why(links: list[_Link]) -> str:
    # A diff that renames a file names it twice, and the place that gives both names says it all.
    renamed = {link.anchor.path for link in links if link.place != link.anchor.path}
    first, *others = sorted({link.place for link in links} - renamed)
    if others:
        return f"about {first} and {len(others)} more of these files"
    return f"about {first}"
