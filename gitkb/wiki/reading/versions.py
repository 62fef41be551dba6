"""Versions of the product that a wiki follows."""

import re

from gitkb.errors import GitkbError

UNKNOWN = "unknown"
_NUMBER = r"(\d{1,6}\.\d{1,6}\.\d{1,6})(?![\w-]|\.\d)"
_ADDRESS = re.compile(r"https?://[!-'*-~]+")  # One such as .../blob/v1.0.0/spec.md is most often another project's.


def parse_version(text: object) -> tuple[int, ...] | None:
    """`2.1` is `(2, 1, 0)`. None for `unknown` and for anything else that is no version."""
    found = re.fullmatch(r"v?(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?(?:[-+][\w.-]+)?", str(text).strip())
    return tuple(int(part or 0) for part in found.groups()) if found else None


def check_version(given: str) -> None:
    if given and not parse_version(given):
        raise GitkbError(f"'{given}' is not a version", hint="write it like 2.1.0 or 3.5")


def is_newer(version: str, than: str) -> bool:
    """A known version is newer than an unknown one."""
    return (parse_version(version) or ()) > (parse_version(than) or ())


def stated_version(text: str, product: str, *, is_changelog: bool = False) -> str:
    """Finds the highest x.y.z that the text gives to the product or, with no product named, calls a version."""
    label = re.escape(product) + r"(?: version)? ?v?" if product else r"(?:\bversion |\bv|バージョン ?)"
    found = re.findall(label + _NUMBER, _ADDRESS.sub(" ", text), re.IGNORECASE)
    if is_changelog:
        found += re.findall(r"(?m)^#{1,3} \\?\[?v?" + _NUMBER, text)
    return max(found, key=lambda version: parse_version(version) or (), default=UNKNOWN)
