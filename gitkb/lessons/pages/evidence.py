"""What a lesson's commit shows: the files it is anchored to, and a short excerpt of the lines it added."""

import re
from collections.abc import Sequence
from contextlib import suppress
from textwrap import dedent
from typing import NamedTuple

from gitkb.git.command import GitError
from gitkb.git.diffs import Hunk, added_lines, changed_paths
from gitkb.lessons.model import Mention
from gitkb.store.project import Project
from gitkb.text.secrets import find_secret
from gitkb.text.tokens import terms

# A commit that changes more files is a sweep, and says little about any one of them.
MAX_ANCHORS = 30
_EXCERPT_LINES = 12
_HUNK_LINES = 200
_MAX_LINE_LENGTH = 200
_PATH_LIKE = r"(?<![A-Za-z0-9_./-])[A-Za-z0-9_./-]{3,200}|(?<=`)[^`\s]{3,200}(?=`)"
_NOT_WORTH_QUOTING = (
    r"(?i)(?:^|/)(?:\.env[^/]*|go\.sum|[^/]*(?:[.-]lock(?:\.json|\.yaml)?|\.min\.\w+|\.(?:pem|key|svg|map)))$"
)
_IMPORT = r"\s*(?:import\b|from \S+ import\b|#include\b|use [\w:]+.*;|using [\w.]+;|require\b|$)"
_GAP = "..."
_SUPPORTING = r"(?i)(?:^|[/_.])(?:tests?|specs?|docs?|changelog)(?:[/_.]|$)"


class Excerpt(NamedTuple):
    path: str
    code: str

    @property
    def language(self) -> str:
        name = self.path.rpartition("/")[2]
        return name.rpartition(".")[2].lower() if "." in name[1:] else ""


def find_anchors(project: Project, mentions: Sequence[Mention]) -> dict[Mention, list[str]]:
    """The paths that each mention's text names, then those that its commit changed."""
    changed: dict[str, list[str]] = {}
    commits = {mention.commit for mention in mentions if mention.commit} - project.repo.shallow_cut()
    try:
        changed = changed_paths(project.repo, commits)
        # A commit that only removes files, as a revert may, is about those.
        if removing := [commit for commit, paths in changed.items() if not paths]:
            changed |= changed_paths(project.repo, removing, removed=True)
    except GitError as error:
        project.reporter.warn(f"could not list the files of some commits: {error.message}")
    named = {mention: path_like_words(f"{mention.text} {_listed_files(mention)}") for mention in mentions}
    objects = sorted({f"{mention.commit or 'HEAD'}:{word}" for mention, words in named.items() for word in words})
    existing: set[str] = set()
    with suppress(GitError):  # An offline partial clone; the changed paths still anchor the lesson.
        sizes = project.repo.blob_sizes(objects)
        existing = {name for name, size in zip(objects, sizes, strict=True) if size is not None}
    ours = (f"{project.config.pages_dir}/", ".gitkb/")
    anchors = {}
    for mention, words in named.items():
        touched = [path for path in changed.get(mention.commit or "", []) if not path.startswith(ours)]
        paths = [word for word in words if f"{mention.commit or 'HEAD'}:{word}" in existing]
        paths += [path for path in touched if any(path.endswith(f"/{word}") for word in words)]
        anchors[mention] = list(dict.fromkeys(paths + (touched if len(touched) <= MAX_ANCHORS else [])))[:MAX_ANCHORS]
    return anchors


def _listed_files(mention: Mention) -> str:
    """A captured report's commit is empty, and says on a `Files:` line what the work touched."""
    return " ".join(line for line in mention.explanation.split("\n") if line.startswith("Files: "))


def path_like_words(text: str) -> list[str]:
    words = (word.rstrip(".").removeprefix("./") for word in re.findall(_PATH_LIKE, text))
    return [word for word in words if re.search(r"\w[./]\w", word) and ".." not in word and word[0] not in "/"]


def find_excerpts(project: Project, anchors: dict[Mention, list[str]]) -> dict[Mention, Excerpt]:
    """For each mention, the added lines that share most words with it. Nothing that holds a secret."""
    by_commit: dict[str, list[Mention]] = {}
    cut = project.repo.shallow_cut()
    for mention, paths in anchors.items():
        if project.config.excerpts and mention.commit and mention.commit not in cut and paths:
            by_commit.setdefault(mention.commit, []).append(mention)
    excerpts = {}
    diffs = added_lines(project.repo, by_commit, _HUNK_LINES) if by_commit else iter(())
    try:
        for commit, hunks in project.reporter.track(diffs, "Reading diffs", len(by_commit)):
            for mention in by_commit[commit]:
                hunk = _best_hunk(mention.text, [hunk for hunk in hunks if hunk[0] in anchors[mention]])
                if hunk and find_secret("\n".join(hunk[1])):
                    project.reporter.warn(f"left out the excerpt of commit {commit[:7]}: it holds a secret")
                elif hunk:
                    excerpts[mention] = Excerpt(hunk[0], _best_lines(mention.text, hunk[1]))
    except GitError as error:
        project.reporter.warn(f"left out some excerpts: {error.message}")
    return excerpts


def _best_hunk(text: str, hunks: list[Hunk]) -> Hunk | None:
    quotable = [
        (path, lines)
        for path, lines in hunks
        if any(map(str.strip, lines)) and not re.search(_NOT_WORTH_QUOTING, path)
        if not lines[0].startswith("Subproject commit ")
        if sum(map(len, lines)) <= _MAX_LINE_LENGTH * len(lines)
    ]
    if len(quotable) < 2:
        return quotable[0] if quotable else None
    wanted = set(terms(text))

    def merit(hunk: Hunk) -> tuple[float, int]:
        path, lines = hunk
        shared = len(wanted.intersection(terms("\n".join(lines))))
        weight = (0.3 if re.search(_SUPPORTING, path) else 1) * (0.3 if _only_imports(lines) else 1)
        return (shared + 1) * weight, min(len(lines), _EXCERPT_LINES)

    best = max(quotable, key=merit)
    return _with_neighbours(best, [hunk for hunk in quotable if hunk[0] == best[0]])


def _only_imports(lines: list[str]) -> bool:
    return all(re.match(_IMPORT, line) for line in lines)


def _with_neighbours(best: Hunk, same_file: list[Hunk]) -> Hunk:
    """A fix is often a few lines in a few places, and one of them alone says little."""
    runs = [hunk[1] for hunk in same_file if hunk is best or not _only_imports(hunk[1])]
    indent = min((line[: len(line) - len(line.lstrip())] for run in runs for line in run if line.strip()), key=len)
    joined = [line for run in runs for line in (indent + _GAP, *run)][1:]
    return (best[0], joined) if len(joined) <= _EXCERPT_LINES else best


def _best_lines(text: str, lines: list[str]) -> str:
    start, stop = 0, _EXCERPT_LINES
    if len(lines) > _EXCERPT_LINES:
        wanted = set(terms(text))
        shared = [wanted.intersection(terms(line)) for line in lines]
        # An excerpt reads best from the start of a block.
        starts = [
            n for n, line in enumerate(lines) if line.strip() and (n == 0 or not lines[n - 1].strip() or shared[n])
        ]

        def covered(start: int, stop: int) -> int:
            return len(set().union(*shared[start:stop]))

        start = max(starts, key=lambda n: covered(n, n + _EXCERPT_LINES))
        stop = start + _EXCERPT_LINES
        # The window takes in ends of the blocks around the one that matters. Those that add no word of the lesson go.
        if most := covered(start, stop):
            start = max([start, *(n + 1 for n in _breaks(lines, start) if covered(n + 1, stop) == most)])
            stop = next((n for n in _breaks(lines, start) if covered(start, n) >= most), start + _EXCERPT_LINES)
    window = (line[:_MAX_LINE_LENGTH] for line in lines[start:stop])
    return dedent("\n".join(window)).strip("\n")


def _breaks(lines: list[str], start: int) -> list[int]:
    """The blank lines in the window at `start` that lie between the end of a block and something at the margin."""
    window = range(start + 1, min(start + _EXCERPT_LINES, len(lines) - 1))
    blank = (n for n in window if not lines[n].strip() and lines[n + 1][:1].strip())
    return [n for n in blank if re.match(r"\s|\W*$", lines[n - 1])]
