"""Finds the lessons that belong to files."""

from collections.abc import Iterable, Iterator

from gitkb.recall.index import Index
from gitkb.recall.model import Found

_FOLDER_WEIGHT = 0.5
_AT_PATH = """
SELECT key, path, among FROM anchors WHERE path = ?1
UNION ALL SELECT key, path, among FROM moves JOIN anchors ON path = old WHERE new = ?1
"""
# `0` is the character after `/`.
_UNDER_FOLDER = """
SELECT key, path, among FROM anchors WHERE path > ?1 || '/' AND path < ?1 || '0'
UNION ALL SELECT key, new, among FROM moves JOIN anchors ON path = old WHERE new > ?1 || '/' AND new < ?1 || '0'
"""
_EVERYWHERE = "SELECT key, coalesce(new, path), among FROM anchors LEFT JOIN moves ON path = old WHERE kind != 'named'"


def anchored_to(index: Index, paths: Iterable[str], most: int | None = None) -> list[Found]:
    """Best first: a lesson counts for more the fewer files it has, and the more of them are among `paths`."""
    globs = index.db.execute("SELECT key, path, among FROM anchors WHERE kind = 'glob'").fetchall()
    scores: dict[str, float] = {}
    reasons: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        for key, weight, among, reason in _links(index, path.encode(errors="replace").decode(), globs):
            scores[key] = scores.get(key, 0) + weight / among
            reasons.setdefault(key, []).append(reason)
    entries = index.entries(sorted(scores, key=lambda key: (-scores[key], key))[:most])
    return [Found(entry, min(scores[key], 1) ** 0.5, _why(reasons[key])) for key, entry in entries.items()]


def _links(index: Index, path: str, globs: Iterable[tuple[str, str, int]]) -> Iterator[tuple[str, float, int, str]]:
    for key, anchor, among in index.db.execute(_AT_PATH, (path,)):
        yield key, 1, among, path if anchor == path else f"{path} (once {anchor})"
    inside = index.db.execute(_UNDER_FOLDER, (path,)) if path != "." else index.db.execute(_EVERYWHERE)
    for key, anchor, among in inside:
        yield key, 1, among, anchor
    folder = path
    while folder := folder.rpartition("/")[0]:
        for key, among in index.db.execute("SELECT key, among FROM anchors WHERE path = ?", (folder,)):
            yield key, _FOLDER_WEIGHT, among, f"{folder}/"
    for key, pattern, among in globs:
        from fnmatch import fnmatchcase

        if fnmatchcase(path, pattern) or fnmatchcase(path, pattern.replace("**/", "")):
            yield key, _FOLDER_WEIGHT, among, pattern


def _why(places: list[str]) -> str:
    first, *others = sorted(set(places))
    return f"about {first}" + (f" and {len(others)} more of these files" if others else "")
