"""Tells from a file's path whether it is code, a test, or something that only comes with a fix."""

import re
from functools import lru_cache

_TEST = (
    r"(?i)(?:^|/)(?:t|tests?|specs?|__tests__|testdata|fixtures|e2e)/|(?:^|[/_.-])(?:tests?|spec)[_.-][^/]*$"
    r"|(?-i:Tests?\.\w+$)|conftest\.py$"
)
_PROSE = r"(?i)(?:^|/)(?:docs?|documentation)/|\.(?:md|mdx|rst|adoc)$"
_NOTES = (
    r"(?i)(?:^|/)(?:readme|changes|changelog|news|release-notes|authors|thanks|todo|license|notice|version)"
    r"[^/.]*(?:\.txt)?$"
)
_DOTFILE = r"(?:^|/)\.[^/]*$"
_NOT_CODE = (
    r"(?i)^example/|(?:^|/)(?:examples|vendor|third_party|node_modules|\.github|\.circleci|\.gitkb)/"
    r"|\.(?:txt|[1-8]|po|lock|sum|mod|png|jpe?g|gif|svg|snap)$|[.-]lock\.\w+$"
)


@lru_cache(maxsize=1 << 14)
def is_test(path: str) -> bool:
    return bool(re.search(_TEST, path))


@lru_cache(maxsize=1 << 14)
def is_beside_the_code(path: str) -> bool:
    """Tells a test, a document or a dotfile, which comes with a fix and is seldom the fix itself."""
    return is_test(path) or any(re.search(kind, path) for kind in (_PROSE, _NOTES, _DOTFILE))


@lru_cache(maxsize=1 << 14)
def is_code(path: str) -> bool:
    """Tells the project's own code from all else, such as vendored files, examples, images and lock files."""
    if is_beside_the_code(path):
        return False
    return path.endswith("CMakeLists.txt") or not re.search(_NOT_CODE, path)
