"""Picks the few lines that a lesson's commit added and that best show the lesson."""

import re
from textwrap import dedent
from typing import NamedTuple

from gitkb.git.command import GitError
from gitkb.git.diffs import LineRun, added_lines
from gitkb.lessons.fixes.ownership import own_hunks
from gitkb.lessons.model import Mention
from gitkb.store.project import Project
from gitkb.text.quoting import is_named_like_a_key, is_safe_to_quote
from gitkb.text.tokens import terms

_EXCERPT_LINES = 12
_HUNK_LINES = 200
MAX_LINE_LENGTH = 200
MAX_FILE_BYTES = 1 << 20
_NOT_WORTH_QUOTING = r"(?i)(?:^|/)(?:go\.sum|[^/]*(?:[.-]lock(?:\.json|\.yaml)?|\.min\.\w+|\.(?:svg|map)))$"
# These say the lesson again, and so would win on words.
_RELEASE_NOTES = (
    r"(?i)(?:^|/)(?:change(?:s|log)|\.changeset|news(?:fragments)?|history|rel(?:ease)?[-_]?notes)"
    r"(?:(?:\.d)?/.*\.(?:md|rst|txt|adoc)|\.(?:md|rst|txt|adoc|\d+))?$"
)
_IMPORT = r"\s*(?:import\b|from \S+ import\b|#include\b|use [\w:]+.*;|using [\w.]+;|require\b|$)"
_TEST_OR_DOC = r"(?i)(?:^|[/_.])(?:tests?|specs?|docs?|documentation|readme|changelog)(?:[/_.]|$)|^t/"
_SIDE_CHANGE_WEIGHT = 0.3  # Tests, docs and imports come with a fix, and are seldom the fix itself.
_GAP = "..."


class Excerpt(NamedTuple):
    path: str
    code: str

    @property
    def language(self) -> str:
        name = self.path.rpartition("/")[2]
        return name.rpartition(".")[2].lower() if "." in name[1:] else ""


def find_excerpts(project: Project, anchors: dict[Mention, list[str]]) -> dict[Mention, Excerpt]:
    """Finds for each mention the added lines that share most words with it, unless they may hold a secret."""
    by_commit = _anchored_mentions_by_commit(project, anchors)
    if not project.config.excerpts or not by_commit:
        return {}
    excerpts = {}
    diffs = added_lines(project.repo, by_commit, _HUNK_LINES)
    try:
        for commit, hunks in project.reporter.track(diffs, "Reading diffs", len(by_commit)):
            for mention in by_commit[commit]:
                anchored = [hunk for hunk in hunks if hunk.path in anchors[mention]]
                best = _best_hunk(mention.text, own_hunks(mention, anchored))
                if best:
                    excerpts[mention] = _excerpt(mention.text, *best)
    except GitError as error:
        project.reporter.warn(f"left out some excerpts: {error.message}")
    return _without_secrets(project, excerpts)


def _without_secrets(project: Project, excerpts: dict[Mention, Excerpt]) -> dict[Mention, Excerpt]:
    """Reads each excerpt's whole file, since the changed lines of a key do not say what they are."""
    safe = {}
    names = [f"{mention.commit}:{excerpt.path}" for mention, excerpt in excerpts.items()]
    try:
        files = project.repo.read_blobs(names, MAX_FILE_BYTES)
        for (mention, excerpt), file in zip(excerpts.items(), files, strict=True):
            if file is not None and is_safe_to_quote(excerpt.code, file.decode(errors="replace")):
                safe[mention] = excerpt
            else:
                project.reporter.warn(f"left out the excerpt of lesson {mention.id}: {excerpt.path} may hold a secret")
    except GitError as error:
        project.reporter.warn(f"left out some excerpts: {error.message}")
    return safe


def _anchored_mentions_by_commit(project: Project, anchors: dict[Mention, list[str]]) -> dict[str, list[Mention]]:
    by_commit: dict[str, list[Mention]] = {}
    without_parents = project.repo.shallow_cut()
    for mention, paths in anchors.items():
        if paths and mention.commit and mention.commit not in without_parents:
            by_commit.setdefault(mention.commit, []).append(mention)
    return by_commit


def _best_hunk(text: str, hunks: list[LineRun]) -> LineRun | None:
    quotable = [hunk for hunk in hunks if is_quotable(hunk)]
    if not quotable:
        return None
    if len(quotable) == 1:
        return quotable[0]
    lesson_terms = set(terms(text))
    best = max(quotable, key=lambda hunk: _rank(hunk, lesson_terms))
    return _with_rest_of_file(best, quotable)


def is_quotable(hunk: LineRun) -> bool:
    path, lines = hunk
    if not any(line.strip() for line in lines) or re.search(_NOT_WORTH_QUOTING, path) or is_named_like_a_key(path):
        return False
    if re.search(_RELEASE_NOTES, path):
        return False
    is_submodule = lines[0].startswith("Subproject commit ")
    is_minified = sum(map(len, lines)) > MAX_LINE_LENGTH * len(lines)
    return not is_submodule and not is_minified


def _rank(hunk: LineRun, lesson_terms: set[str]) -> tuple[float, int]:
    """Ranks by the words shared with the lesson, and then by how much of an excerpt the hunk fills."""
    path, lines = hunk
    shared = lesson_terms.intersection(terms("\n".join(lines)))
    weight = 1.0
    if re.search(_TEST_OR_DOC, path):
        weight *= _SIDE_CHANGE_WEIGHT
    if _is_only_imports(lines):
        weight *= _SIDE_CHANGE_WEIGHT
    return (len(shared) + 1) * weight, min(len(lines), _EXCERPT_LINES)


def _is_only_imports(lines: list[str]) -> bool:
    return all(re.match(_IMPORT, line) for line in lines)


def _with_rest_of_file(best: LineRun, hunks: list[LineRun]) -> LineRun:
    """Joins the file's hunks if they fit: a fix is often a few lines in a few places, and one alone says little."""
    in_file = [hunk for hunk in hunks if hunk.path == best.path]
    runs = [hunk.lines for hunk in in_file if hunk is best or not _is_only_imports(hunk.lines)]
    gap = min(map(_smallest_indent, runs), key=len) + _GAP
    joined = list(runs[0])
    for run in runs[1:]:
        joined += [gap, *run]
    return LineRun(best.path, joined) if len(joined) <= _EXCERPT_LINES else best


def _smallest_indent(lines: list[str]) -> str:
    indents = [line.removesuffix(line.lstrip()) for line in lines if line.strip()]
    return min(indents, key=len)


def _excerpt(text: str, path: str, lines: list[str]) -> Excerpt:
    if len(lines) > _EXCERPT_LINES:
        lines = _best_window(text, lines)
    code = "\n".join(line[:MAX_LINE_LENGTH] for line in lines)
    return Excerpt(path, dedent(code).strip("\n"))


def _best_window(text: str, lines: list[str]) -> list[str]:
    lesson_terms = set(terms(text))
    shared_by_line = [lesson_terms.intersection(terms(line)) for line in lines]

    def terms_covered(start: int, stop: int) -> int:
        return len(set().union(*shared_by_line[start:stop]))

    # An excerpt reads best from the start of a block, or from a line with a word of the lesson.
    starts = [number for number in range(len(lines)) if shared_by_line[number] or _starts_block(lines, number)]
    start = max(starts, key=lambda number: terms_covered(number, number + _EXCERPT_LINES))
    stop = start + _EXCERPT_LINES
    best_coverage = terms_covered(start, stop)
    if not best_coverage:
        return lines[start:stop]
    # The window takes in ends of the blocks around the one that matters. Those that add no word of the lesson go.
    for blank in _block_breaks(lines, start):
        if terms_covered(blank + 1, stop) == best_coverage:
            start = blank + 1
    for blank in _block_breaks(lines, start):
        if terms_covered(start, blank) >= best_coverage:
            return lines[start:blank]
    return lines[start : start + _EXCERPT_LINES]


def _starts_block(lines: list[str], number: int) -> bool:
    follows_blank = number == 0 or not lines[number - 1].strip()
    return follows_blank and bool(lines[number].strip())


def _block_breaks(lines: list[str], start: int) -> list[int]:
    """Lists the blank lines in the window at `start` that lie between a block's end and something at the margin."""
    breaks = []
    for number in range(start + 1, min(start + _EXCERPT_LINES, len(lines) - 1)):
        above, line, below = lines[number - 1 : number + 2]
        ends_block = re.match(r"\s|\W*$", above)
        starts_at_margin = below[:1].strip()
        if ends_block and not line.strip() and starts_at_margin:
            breaks.append(number)
    return breaks
