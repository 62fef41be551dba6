"""Tells whether the files of a fix are among those that somebody asks about, and are still there."""

from collections.abc import Sequence
from posixpath import basename

from gitkb.git.command import literal
from gitkb.git.repository import Repository

_MOST_FILES_FOLLOWED = 10
_RENAMES_OF = ("log", "--follow", "--diff-filter=R", "--name-status", "-z", "--format=", "--no-show-signature")


def is_within(path: str, wanted: str) -> bool:
    """Tells whether `wanted` is this file or a folder above it."""
    return wanted in (".", path) or path.startswith(f"{wanted}/")


def with_earlier_names(repo: Repository, paths: Sequence[str]) -> list[str]:
    """Adds the names that the first few files had before. A partial clone would fetch blobs to find them."""
    if repo.is_partial or not repo.head:
        return list(paths)
    files = [path for path in paths if (repo.root / path).is_file()]
    names = list(paths)
    for path in files[:_MOST_FILES_FOLLOWED]:
        renames = repo.git.fields(*_RENAMES_OF, repo.head, "--", literal(path))
        names += renames[1::3]
    return names


def names_at_head(repo: Repository) -> set[str]:
    """Gives each file's name without its folder, so that a file which only moved is still there."""
    paths = repo.git.fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", repo.head) if repo.head else []
    return set(map(basename, paths))
