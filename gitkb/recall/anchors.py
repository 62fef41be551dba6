"""Finds the lessons that belong to files."""

from collections.abc import Iterable, Iterator

from gitkb.recall.index import Index
from gitkb.recall.model import Found

_FOLDER_WEIGHT = 0.5
_AT_PATH = """
SELECT key, path, anchor_count FROM anchors WHERE path = ?1
UNION ALL SELECT key, path, anchor_count FROM moves JOIN anchors ON path = old WHERE new = ?1
"""
# `0` is the character after `/`.
_UNDER_FOLDER = """
SELECT key, path, anchor_count FROM anchors WHERE path > ?1 || '/' AND path < ?1 || '0'
UNION ALL SELECT key, new, anchor_count FROM moves JOIN anchors ON path = old WHERE new > ?1 || '/' AND new < ?1 || '0'
"""
_EVERYWHERE = """
SELECT key, coalesce(new, path), anchor_count FROM anchors LEFT JOIN moves ON path = old WHERE kind != 'named'
"""


def anchored_to(index: Index, paths: Iterable[str], most: int | None = None) -> list[Found]:
    """Best first: a lesson counts for more the fewer files it has, and the more of them are anchor_count `paths`."""
    globs = index.db.execute("SELECT key, path, anchor_count FROM anchors WHERE kind = 'glob'").fetchall()
    scores: dict[str, float] = {}
    reasons: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        for key, weight, anchor_count, reason in _links(index, path.encode(errors="replace").decode(), globs):
            scores[key] = scores.get(key, 0) + weight / anchor_count
            reasons.setdefault(key, []).append(reason)
    entries = index.entries(sorted(scores, key=lambda key: (-scores[key], key))[:most])
    return [Found(entry, min(scores[key], 1) ** 0.5, _why(reasons[key])) for key, entry in entries.items()]


def _links(index: Index, path: str, globs: Iterable[tuple[str, str, int]]) -> Iterator[tuple[str, float, int, str]]:
    for key, anchor, anchor_count in index.db.execute(_AT_PATH, (path,)):
        yield key, 1, anchor_count, path if anchor == path else f"{path} (once {anchor})"
    inside = index.db.execute(_UNDER_FOLDER, (path,)) if path != "." else index.db.execute(_EVERYWHERE)
    for key, anchor, anchor_count in inside:
        yield key, 1, anchor_count, anchor
    folder = path
    while folder := folder.rpartition("/")[0]:
        for key, anchor_count in index.db.execute("SELECT key, anchor_count FROM anchors WHERE path = ?", (folder,)):
            yield key, _FOLDER_WEIGHT, anchor_count, f"{folder}/"
    for key, pattern, anchor_count in globs:
        from fnmatch import fnmatchcase

        if fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", "")):
            yield key, _FOLDER_WEIGHT, anchor_count, pattern


def _why(places: list[str]) -> str:
    first, *others = sorted(set(places))
    return f"about {first}" + (f" and {len(others)} more of these files" if others else "")
