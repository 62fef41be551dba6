"""Reduces lines of code to what a formatter leaves alone, and to fingerprints of that.

Pages keep the fingerprints, so these rules are a stored format.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

FINGERPRINT = "[0-9a-f]{7}"

_SLASH_COMMENTS = frozenset(
    """c h cc cpp cxx hh hpp m mm cs go java kt kts scala groovy gradle swift rs zig dart php proto
    js jsx mjs cjs ts tsx mts cts vue svelte css scss less""".split()
)
_HASH_COMMENTS = frozenset(
    """py pyi pyx rb rake pl pm sh bash zsh ps1 r jl ex exs nix tf yml yaml toml ini cfg conf
    mk am ac cmake bzl makefile dockerfile""".split()
)
_DASH_COMMENTS = frozenset("sql lua hs elm".split())
_NO_COMMENTS = frozenset("json html xml md rst txt".split())
# Each alternative starts with a literal, which lets the engine skip ahead. So a line break is put before the text.
_STRING = r"""\"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
# An excerpt may start inside a block comment: then its lines start with a star, or it closes without having opened.
_SLASH_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|/(?<!:/)/.*|\n[ \t]*\*(?: .*|/|$)"
_UNOPENED_COMMENT = r"\n(?<=\A\n)(?!//)(?s:(?!/\*).)*?\*/[ \t\r]*$"
_KEPT_SPACE = "\0"
_LINE_ENDINGS = ",;{\\"
_CHARACTERS_PER_WEIGHT = 6
_WEIGHTS = "123456789abcdef"
_LONGEST_WEIGHED = len(_WEIGHTS) * _CHARACTERS_PER_WEIGHT
_SPACING = re.compile(r"[^\S\n]")
_WORDLESS_LINE = re.compile(r"\n[^\w\n]++$", re.MULTILINE)


def bare_lines(path: str, lines: Sequence[str]) -> list[str]:
    """Gives each line without comments, spacing or a style of quotes. One with no word left becomes ""."""
    if not lines:
        return []
    text = _noise_pattern(path).sub(_without_noise, "\n".join(["", *lines]))
    text = _SPACING.sub("", text.replace(" ", ""))  # The pattern alone would be ten times slower.
    text = _WORDLESS_LINE.sub("\n", text).replace(_KEPT_SPACE, " ")
    return [line.lstrip("}").rstrip(_LINE_ENDINGS) for line in text.split("\n")[1:]]


def laid_out_lines(path: str, lines: Sequence[str]) -> list[str]:
    """Gives each line as it is written, marked so that it equals no bare line. Comments and blank lines become ""."""
    return as_laid_out(lines, bare_lines(path, lines))


def as_laid_out(lines: Sequence[str], reduced: Sequence[str]) -> list[str]:
    """Does the same for a caller that has the lines' bare forms or fingerprints already."""
    is_punctuation = re.compile(r"\s*[][{}();,][][{}();,\s]*").fullmatch
    kept = []
    for line, bare in zip(lines, reduced, strict=True):
        is_code = bare or is_punctuation(line)
        kept.append(f"\n{line.rstrip()}" if is_code else "")
    return kept


def fingerprint(bare_line: str) -> str:
    """Gives six hex digits of a hash, which are too few to give the line away, and one for its length."""
    digest = zlib.crc32(bare_line.encode("utf-8", "replace")).to_bytes(4).hex()[:6]
    length = len(bare_line)
    return digest + (_WEIGHTS[length // _CHARACTERS_PER_WEIGHT] if length < _LONGEST_WEIGHED else _WEIGHTS[-1])


def fingerprints(path: str, lines: Sequence[str]) -> list[str]:
    """Gives each line's fingerprint, or "" for a line that holds no code."""
    return [line and fingerprint(line) for line in bare_lines(path, lines)]


def weight(line_fingerprint: str) -> int:
    """Says how long the line was, from 1 to 15. A longer line is less likely to recur by chance."""
    return int(line_fingerprint[-1], 16)


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    """Counts the lines that are the same at the start of both."""
    shared = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        shared += 1
    return shared


def suffix_of(path: str) -> str:
    """Gives the lower-case end of a file's name after its last dot, or all of a name such as `Makefile`."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def is_source_file(path: str) -> bool:
    is_named_in_full = "." in path or path.endswith("file")
    return is_named_in_full and suffix_of(path) in _SLASH_COMMENTS | _HASH_COMMENTS | _DASH_COMMENTS | _NO_COMMENTS


@lru_cache
def _noise_pattern(path: str) -> re.Pattern[str]:
    return re.compile("|".join([*_comment_patterns(path), _STRING]), re.MULTILINE)


def _comment_patterns(path: str) -> list[str]:
    suffix = suffix_of(path)
    if suffix in _SLASH_COMMENTS:
        return [_SLASH_COMMENT, _UNOPENED_COMMENT]
    if suffix in _HASH_COMMENTS:
        return [r"#(?<!\S#).*"]
    if suffix in _DASH_COMMENTS:
        return ["--.*"]
    return []


def _without_noise(match: re.Match[str]) -> str:
    noise = match[0]
    if noise[0] in "\"'":
        return noise.replace("'", '"').replace(" ", _KEPT_SPACE)
    return "\n" * noise.count("\n")
