"""Quotes the change that taught a pattern, with the lines that it removed and those that it added."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import dedent
from typing import NamedTuple

from gitkb.git.command import GitError
from gitkb.git.diffs import LineRun
from gitkb.git.patches import Patch, patches_of_commits
from gitkb.lessons.fixes.ownership import own_hunks
from gitkb.lessons.model import Mention
from gitkb.lessons.pages.excerpts import MAX_FILE_BYTES, MAX_LINE_LENGTH, is_quotable
from gitkb.store.project import Project
from gitkb.text.file_kinds import is_beside_the_code
from gitkb.text.quoting import is_safe_to_quote
from gitkb.text.tokens import terms

_EXAMPLES = 2
_COMMITS_READ = 6
_LINES = 30
_CONTEXT_LINES = 2
_GAP = " ..."


class Example(NamedTuple):
    path: str
    commit: str
    diff: str


class _Place(NamedTuple):
    """Some changed lines with their context. Each line starts with "+", "-" or " "."""

    patch: Patch
    position: int
    lines: list[str]

    @property
    def changed(self) -> list[str]:
        return [line[1:] for line in self.lines if not line.startswith(" ")]


def find_examples(project: Project, anchors: Mapping[Mention, Sequence[str]]) -> list[Example]:
    """Prefers a change that replaced code to one that only added some. The hashes must be full ones."""
    if not project.config.excerpts:
        return []
    quotable = [each for each in anchors if each.commit and each.commit not in project.repo.shallow_cut()]
    by_commit = {mention.commit or "": mention for mention in quotable[-_COMMITS_READ:]}
    examples = []
    try:
        for commit, patches in list(patches_of_commits(project.repo, by_commit)):
            mention = by_commit[commit]
            places = _best_places(mention, [patch for patch in patches if patch.path in anchors[mention]])
            if places and _is_safe(project, commit, places):
                examples.append(Example(places[0].patch.path, commit[:10], _as_diff(places)))
    except GitError as error:
        project.reporter.warn(f"left out some examples: {error.message}")
    distinct = {example.diff: example for example in examples}.values()
    return sorted(distinct, key=lambda example: "\n-" not in f"\n{example.diff}")[:_EXAMPLES]


def _best_places(mention: Mention, patches: Sequence[Patch]) -> list[_Place]:
    """Picks the place that shares most words with the lesson, and others of its file for as long as they fit."""
    places = [place for patch in patches for place in _places_in(patch)]
    hunks = [LineRun(place.patch.path, place.changed) for place in places]
    own = own_hunks(mention, hunks)
    places = [place for place, hunk in zip(places, hunks, strict=True) if hunk in own and is_quotable(hunk)]
    lesson_terms = set(terms(f"{mention.text} {mention.subject}"))

    def rank(place: _Place) -> tuple[bool, int, bool]:
        shared = lesson_terms.intersection(terms("\n".join(place.lines)))
        return not is_beside_the_code(place.patch.path), len(shared), any(line[0] == "-" for line in place.lines)

    chosen: list[_Place] = []
    room = _LINES
    for place in sorted(places, key=rank, reverse=True):
        if not chosen or (place.patch is chosen[0].patch and len(place.lines) <= room):
            chosen.append(place)
            room -= len(place.lines)
    return sorted(chosen, key=lambda place: place.position)


def _places_in(patch: Patch) -> Iterator[_Place]:
    for position, section in enumerate(patch.sections):
        changed = [number for number, line in enumerate(section.lines) if not line.startswith(" ")]
        if changed:
            start = max(changed[0] - _CONTEXT_LINES, 0)
            yield _Place(patch, position, _shortened(section.lines[start : changed[-1] + _CONTEXT_LINES + 1]))


def _shortened(lines: list[str]) -> list[str]:
    """Leaves room for the added lines after a long run of removed ones."""
    if len(lines) <= _LINES:
        return lines
    kept: list[str] = []
    run = 0
    for line in lines:
        run = run + 1 if line.startswith("-") else 0
        if run <= _LINES // 3:
            kept.append(line)
        elif kept[-1] != _GAP:
            kept.append(_GAP)
    return kept if len(kept) <= _LINES else [*kept[:_LINES], _GAP]


def _as_diff(places: Sequence[_Place]) -> str:
    pieces = []
    for place in places:
        code = dedent("\n".join("" if line == _GAP else line[1:].rstrip() for line in place.lines)).split("\n")
        lines = []
        for line, text in zip(place.lines, code, strict=True):
            lines.append(_GAP if line == _GAP else f"{line[0]} {text[:MAX_LINE_LENGTH]}".rstrip())
        pieces.append("\n".join(lines).strip("\n"))
    return f"\n{_GAP}\n".join(pieces)


def _is_safe(project: Project, commit: str, places: Sequence[_Place]) -> bool:
    """Reads the file on both sides, since a fix may be the very removal of a secret."""
    patch = places[0].patch
    sides = {"-": (f"{commit}^", patch.old_path), "+": (commit, patch.new_path)}
    for mark, (revision, path) in sides.items():
        if path is None:
            continue
        (file,) = project.repo.read_blobs([f"{revision}:{path}"], MAX_FILE_BYTES)
        for place in places:
            passage = "\n".join(line[1:] for line in place.lines if line[0] in (mark, " ") and line != _GAP)
            if file is None or not is_safe_to_quote(passage, file.decode(errors="replace")):
                project.reporter.warn(f"left out the change of commit {commit[:7]}: {path} may hold a secret")
                return False
    return True
