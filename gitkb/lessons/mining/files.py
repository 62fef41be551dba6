"""Tells what the files of a fix are: code, a test or neither, and among those that somebody asks about or not."""

import re
from collections.abc import Sequence
from functools import lru_cache
from posixpath import basename

from gitkb.git.command import literal
from gitkb.git.repository import Repository

_MOST_FILES_FOLLOWED = 10
_RENAMES_OF = ("log", "--follow", "--diff-filter=R", "--name-status", "-z", "--format=", "--no-show-signature")

_TEST = re.compile(
    r"(?i)(?:^|/)(?:t|tests?|specs?|__tests__|testdata|fixtures|e2e)/|(?:^|[/_.-])(?:tests?|spec)[_.-][^/]*$"
    r"|(?-i:Tests?\.\w+$)|conftest\.py$"
)
_NOT_CODE = re.compile(
    r"(?i)(?:^|/)(?:docs?|documentation|examples?|vendor|third_party|node_modules|\.github|\.circleci|\.gitkb)/"
    r"|\.(?:md|mdx|rst|txt|adoc|[1-8]|po|lock|sum|mod|png|jpe?g|gif|svg|snap)$|(?:^|/)\.[^/]*$|[.-]lock\.\w+$"
    r"|(?:^|/)(?:readme|changes|changelog|news|release-notes|authors|thanks|todo|license|notice|version)[^/.]*$"
)


@lru_cache(maxsize=1 << 14)
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@lru_cache(maxsize=1 << 14)
def is_code(path: str) -> bool:
    return not is_test(path) and (path.endswith("CMakeLists.txt") or not _NOT_CODE.search(path))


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
