"""Finds where guards match the lines that a change adds."""

import json
import re
import subprocess
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from gitkb.git.patches import Patch
from gitkb.guard.changes import Diff
from gitkb.lessons.syntax.guards import Guard
from gitkb.text.code import suffix_of

SECONDS_PER_PATTERN = 2
MAX_SLOW_PATTERNS = 3
_SECONDS_PER_MEGABYTE = 5
_SUFFIXES = {
    "bash": "sh bash",
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp",
    "csharp": "cs",
    "css": "css",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "html": "html",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yml yaml",
}
LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


class Match(NamedTuple):
    path: str
    line: int  # The first added line of the match.
    text: str  # All of its lines.


class Outcome(NamedTuple):
    matches: list[Match]
    fault: str | None = None  # Why the guard could not be checked.


class _Passage(NamedTuple):
    """Text for a guard to search: a run of added lines, or for a structural pattern their whole file."""

    path: str
    start: int
    text: str
    added: frozenset[int]  # Line numbers.

    def matches(self, spans: Sequence[Sequence[int]]) -> Iterator[Match]:
        lines = self.text.split("\n") if spans else []
        for first, last in spans:
            added = self.added.intersection(range(self.start + first, self.start + last + 1))
            if added:
                yield Match(self.path, min(added), "\n".join(lines[first : last + 1]))


def match_guards(guards: Sequence[Guard], diff: Diff) -> dict[Guard, Outcome]:
    runs = [run for patch in diff.patches for run in _added_runs(patch)]
    new_text = cache(diff.new_text)
    outcomes = {}
    searches = {}
    for guard in guards:
        covered_paths = {patch.path for patch in diff.patches if guard.covers(patch.path)}
        covered = [run for run in runs if run.path in covered_paths]
        if guard.kind == "text":
            outcomes[guard] = Outcome([match for run in covered for match in run.matches(_text_spans(guard, run))])
        else:
            searches[guard] = list(_whole_files(covered, new_text)) if guard.kind == "ast" else covered
    outcomes |= {guard: Outcome([]) for guard in searches}
    return outcomes | _search_in_workers({guard: passages for guard, passages in searches.items() if passages})


def _added_runs(patch: Patch) -> Iterator[_Passage]:
    for section in patch.sections:
        number = section.start
        for sign, group in groupby((line for line in section.lines if line[0] != "-"), lambda line: line[0]):
            lines = [line[1:].removesuffix("\r") for line in group]
            if sign == "+":
                yield _Passage(patch.path, number, "\n".join(lines), frozenset(range(number, number + len(lines))))
            number += len(lines)


def _whole_files(runs: Sequence[_Passage], new_text: Callable[[str], str]) -> Iterator[_Passage]:
    for path, of_file in groupby(runs, lambda run: run.path):
        if suffix_of(path) in LANGUAGES:
            yield _Passage(path, 1, new_text(path), frozenset(line for run in of_file for line in run.added))


def _text_spans(guard: Guard, run: _Passage) -> list[tuple[int, int]]:
    """Ignores white space, line breaks included."""
    wanted = "".join(guard.pattern.split())
    text = "".join(run.text.split())
    if wanted not in text:
        return []
    ends = list(accumulate(len("".join(line.split())) for line in run.text.split("\n")))
    found = re.finditer(re.escape(wanted), text)
    return [(bisect_right(ends, each.start()), bisect_right(ends, each.end() - 1)) for each in found]


def _search_in_workers(searches: dict[Guard, list[_Passage]]) -> dict[Guard, Outcome]:
    """Starts a worker, and another for the rest whenever a pattern ends one."""
    outcomes: dict[Guard, Outcome] = {}
    for _ in range(MAX_SLOW_PATTERNS):
        waiting = {guard: passages for guard, passages in searches.items() if guard not in outcomes}
        if not waiting:
            break
        answers = _ask_worker(waiting)
        answers.append({"error": f"it did not finish within {SECONDS_PER_PATTERN} seconds"})
        for (guard, passages), answer in zip(waiting.items(), answers, strict=False):
            found = zip(passages, answer.get("spans", ()), strict=False)
            matches = [match for passage, spans in found for match in passage.matches(spans)]
            outcomes[guard] = Outcome(matches, answer.get("error"))
    return {guard: outcomes.get(guard, Outcome([], "too many guards before it were slow")) for guard in searches}


def _ask_worker(searches: dict[Guard, list[_Passage]]) -> list[dict[str, Any]]:
    numbers: dict[_Passage, int] = {}
    jobs = []
    for guard, passages in searches.items():
        megabytes = sum(len(passage.text) for passage in passages) >> 20
        seconds = SECONDS_PER_PATTERN + _SECONDS_PER_MEGABYTE * megabytes
        named = [numbers.setdefault(passage, len(numbers)) for passage in passages]
        jobs.append({"kind": guard.kind, "pattern": guard.pattern, "texts": named, "seconds": seconds})
    texts = [(LANGUAGES.get(suffix_of(passage.path)), passage.text) for passage in numbers]
    # Without -P, Python would import from the repository, which is not trusted.
    command = [sys.executable, "-P", "-m", "gitkb.guard.pattern_worker"]
    request = json.dumps({"jobs": jobs, "texts": texts}).encode()
    done = subprocess.run(command, input=request, capture_output=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]
