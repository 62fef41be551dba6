"""What a fix is, and how a page keeps one: for each file, text such as `@12,2 3fa91c2 -09cd223 +77ab013 aa19b04`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from gitkb.text.code import FINGERPRINT, weight

_NO_LINE = "_"
_NEIGHBOUR = f"{FINGERPRINT}|{_NO_LINE}"
_HUNK = rf"@(\d{{1,9}}),(\d{{1,9}}) ({_NEIGHBOUR})((?: [-+]{FINGERPRINT})+) ({_NEIGHBOUR})"


class Hunk(NamedTuple):
    """One place that a commit changed. Lines are given by their fingerprints; a long run keeps its longest."""

    path: str
    line: int  # Where it starts, in the file as the commit left it.
    length: int  # How many lines it spans there: 0 if it only took lines away.
    above: str  # The nearest unchanged line of code, or "" if there is none.
    removed: tuple[str, ...]
    added: tuple[str, ...]
    below: str

    @property
    def weight(self) -> int:
        return sum(map(weight, (*self.removed, *self.added)))


Fix = list[Hunk]


def renamed(fix: Fix, new_paths: Mapping[str, str | None]) -> Fix:
    return [hunk._replace(path=new_paths.get(hunk.path) or hunk.path) for hunk in fix]


def encode_fix(fix: Fix) -> dict[str, str]:
    words_by_path: dict[str, list[str]] = {}
    for hunk in fix:
        words = words_by_path.setdefault(hunk.path, [])
        words += [f"@{hunk.line},{hunk.length}", hunk.above or _NO_LINE]
        words += [f"-{line}" for line in hunk.removed]
        words += [f"+{line}" for line in hunk.added]
        words.append(hunk.below or _NO_LINE)
    return {path: " ".join(words) for path, words in words_by_path.items()}


def decode_fix(stored: Mapping[str, str]) -> Fix:
    """Skips whatever is no hunk, as people edit pages."""
    fix = []
    for path, text in stored.items():
        for line, length, above, changed, below in re.findall(_HUNK, text):
            hunk = Hunk(
                path=path,
                line=int(line),
                length=int(length),
                above=above.strip(_NO_LINE),
                removed=tuple(re.findall(r"-(\w+)", changed)),
                added=tuple(re.findall(r"\+(\w+)", changed)),
                below=below.strip(_NO_LINE),
            )
            fix.append(hunk)
    return fix
