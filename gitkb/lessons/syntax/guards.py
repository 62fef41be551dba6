"""Reads a guard: `TEXT`, `/REGEX/` or `ast:PATTERN`, each optionally followed by `in GLOB`."""

import re
from fnmatch import fnmatchcase
from itertools import product
from typing import Literal, NamedTuple

from gitkb.errors import GitkbError
from gitkb.text.code import is_source_file
from gitkb.text.plain import shorten
from gitkb.text.secrets import find_secret

MAX_GUARD_LENGTH = 500
_GLOB = r"[^\s()\"'`:;=<>|]+"
_SCOPED = rf"(?s)(.*\S)\s+in\s+(`?)({_GLOB}(?:(?<=,) {_GLOB})*)\2"
_REGEX = r"(?s)/(.*)/(i?)"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""


class Guard(NamedTuple):
    written: str
    kind: Literal["text", "regex", "ast"]
    pattern: str
    globs: tuple[str, ...]  # Empty for every file.

    def covers(self, path: str) -> bool:
        """A `*` matches across folders, a folder covers what is in it, and a bare name matches at any depth."""
        for glob in self.globs:
            starts = ("",) if "/" in glob.rstrip("/") else ("", "*/")
            forms = {glob.strip("/"), glob.strip("/").replace("**/", "")}
            if any(fnmatchcase(path, "".join(parts)) for parts in product(starts, forms, ("", "/*"))):
                return True
        return not self.globs


def checked_guard(written: str) -> Guard:
    """Refuses a guard that could never work."""
    written = written.strip()
    secret = find_secret(written)
    if secret:
        raise GitkbError(f"the guard holds a secret ({secret.kind})", hint="match its shape with a /REGEX/ instead")
    guard = read_guard(written[:MAX_GUARD_LENGTH])
    fault = _fault_of(guard)
    if len(written) > MAX_GUARD_LENGTH:
        fault = f"it is over the limit of {MAX_GUARD_LENGTH} characters"
    if fault:
        hint = "write TEXT, /REGEX/ or ast:PATTERN, and optionally 'in GLOB'"
        raise GitkbError(f"the guard '{shorten(written, 80)}' is not valid: {fault}", hint)
    return guard


def read_guard(written: str) -> Guard:
    pattern = written
    globs: tuple[str, ...] = ()
    scoped = re.fullmatch(_SCOPED, written)
    if scoped and _is_scope(scoped[1], scoped[3]):
        pattern, globs = scoped[1], _globs(scoped[3])
    pattern = re.sub(r"^`([^`]+)`$", r"\1", pattern)

    regex = re.fullmatch(_REGEX, pattern)
    if regex:
        return Guard(written, "regex", f"(?i){regex[1]}" if regex[2] else regex[1], globs)
    if pattern.lower().startswith("ast:") and not pattern.startswith("ast::"):
        return Guard(written, "ast", pattern[4:].strip(), globs)
    return Guard(written, "text", pattern, globs)


def _is_scope(pattern: str, tail: str) -> bool:
    """Tells `in *.py` and `in jobs/` from the end of `for key in os.environ`."""
    if re.fullmatch(_REGEX, pattern):
        return True
    if re.fullmatch(_REGEX, f"{pattern} in {tail}"):
        return False
    return "*" in tail or "/" in tail or is_source_file(tail)


def _globs(scope: str) -> tuple[str, ...]:
    """Splits `*.js, *.ts`, and expands `*.{js,ts}`."""
    globs = []
    for glob in re.findall(r"(?:\{[^{}]*\}|[^, ])+", scope):
        choice = re.fullmatch(r"(.*)\{(.*)\}(.*)", glob)
        if choice:
            globs += [choice[1] + option + choice[3] for option in choice[2].split(",")]
        else:
            globs.append(glob)
    return tuple(glob.removeprefix("./") or "*" for glob in globs)


def _fault_of(guard: Guard) -> str | None:
    if not guard.pattern.strip():
        return "it is empty"
    if "\n" in guard.written:
        return "it takes more than one line"
    if guard.kind == "regex":
        return _regex_fault(guard.pattern)
    if guard.kind == "ast" and not _is_balanced(guard.pattern):
        return "its brackets do not pair up"
    return None


def _regex_fault(pattern: str) -> str | None:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        return str(error)
    return None


def _is_balanced(pattern: str) -> bool:
    brackets = re.sub(r"[^()\[\]{}]", "", re.sub(_QUOTED, "", pattern))
    removed = 1
    while removed:
        brackets, removed = re.subn(r"\(\)|\[\]|\{\}", "", brackets)
    return not brackets
