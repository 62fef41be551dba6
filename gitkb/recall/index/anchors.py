"""Looks anchors up by path, under their old names too."""

import json
from collections.abc import Collection
from typing import NamedTuple

from gitkb.recall.index import Index
from gitkb.store.cache import IN_LIST


class Anchor(NamedTuple):
    """A path that an entry belongs to."""

    key: str  # The entry's.
    path: str
    anchor_count: int  # How many paths the entry has.


def anchors_at(index: Index, path: str) -> list[Anchor]:
    """Gives the anchors that were recorded with exactly this path."""
    return _select(index, "SELECT key, path, anchor_count FROM anchors WHERE path = ?", path)


def anchors_moved_to(index: Index, path: str) -> list[Anchor]:
    """Gives the anchors whose file was renamed to this path, each under its old name."""
    return _select(index, "SELECT key, path, anchor_count FROM moves JOIN anchors ON path = old WHERE new = ?", path)


def anchors_under(index: Index, folder: str) -> list[Anchor]:
    """Gives the anchors that were recorded in this folder, and those that moved into it, by their present names."""
    # `0` is the character after `/`, so the range holds every path that starts with `folder/`.
    query = """
        SELECT key, coalesce(new, path), anchor_count FROM anchors LEFT JOIN moves ON path = old
        WHERE path > ?1 || '/' AND path < ?1 || '0'
        UNION ALL
        SELECT key, new, anchor_count FROM moves JOIN anchors ON path = old WHERE new > ?1 || '/' AND new < ?1 || '0'
    """
    return _select(index, query, folder)


def all_anchors(index: Index) -> list[Anchor]:
    """Gives every anchor by its present name, apart from words that only look like paths."""
    query = """
        SELECT key, coalesce(new, path), anchor_count FROM anchors LEFT JOIN moves ON path = old WHERE kind != 'named'
    """
    return _select(index, query)


def glob_anchors(index: Index) -> list[Anchor]:
    return _select(index, "SELECT key, path, anchor_count FROM anchors WHERE kind = 'glob'")


def named_anchors(index: Index) -> list[Anchor]:
    return _select(index, "SELECT key, path, anchor_count FROM anchors WHERE kind = 'named' ORDER BY path")


def anchored_files(index: Index) -> set[str]:
    """Gives the paths of this worktree that some entry belongs to, as they were recorded."""
    return {path for (path,) in index.db.execute("SELECT DISTINCT path FROM anchors WHERE kind = 'file'")}


def dates_by_anchor(index: Index, paths: Collection[str]) -> dict[str, str]:
    """Gives the date of the latest lesson that is anchored to each path; an empty one if none has a date."""
    query = f"""
        SELECT path, max(json_extract(entry, '$.date')) FROM anchors JOIN entries USING (key)
        WHERE kind = 'file' AND path {IN_LIST} GROUP BY path
    """
    return dict(index.db.execute(query, (json.dumps(list(paths)),)))


def add_sweep(index: Index, key: str, commit: str, paths: Collection[str]) -> None:
    index.db.executemany(
        "REPLACE INTO sweeps (path, key, hash) VALUES (?, ?, ?)", [(path, key, commit) for path in paths]
    )


def sweeps_of(index: Index, paths: Collection[str]) -> dict[str, list[str]]:
    """Gives the sweeps that changed any of these files, each with the keys of its lessons."""
    query = f"SELECT DISTINCT hash, key FROM sweeps WHERE path {IN_LIST} ORDER BY hash, key"
    keys_by_commit: dict[str, list[str]] = {}
    for commit, key in index.db.execute(query, (json.dumps(list(paths)),)):
        keys_by_commit.setdefault(commit, []).append(key)
    return keys_by_commit


def _select(index: Index, query: str, *parameters: str) -> list[Anchor]:
    return [Anchor(*row) for row in index.db.execute(query, parameters)]
