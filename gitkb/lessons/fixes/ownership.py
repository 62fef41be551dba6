"""Works out which part of a squash belongs to one of its lessons."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from math import fsum
from typing import NamedTuple

from gitkb.git.command import GitError
from gitkb.git.diffs import LineRun, added_lines, changed_paths
from gitkb.lessons.fixes.commits import is_knowledge
from gitkb.lessons.model import Mention
from gitkb.store.project import Project
from gitkb.text.tokens import terms

_HUNK_LINES = 200
_NAME_WEIGHT = 2
_SHARE_OF_BEST = 0.25
_CLEAR_LEAD = 3
_MIN_OWN_WORDS = 2  # Unrelated code often shares one word with a lesson.


class _Claim(NamedTuple):
    """How well some code matches the words of a lesson, and those of the best other change in its squash."""

    own: float
    rival: float


def own_files(project: Project, mentions: Iterable[Mention]) -> dict[Mention, list[str]]:
    """Lists the files of each mention that stands in a squash. The others are left out."""
    by_commit: dict[str, list[Mention]] = {}
    for mention in mentions:
        is_squashed = mention.squashed_with or mention.own_files is not None
        if is_squashed and mention.commit and mention.commit not in project.repo.shallow_cut():
            by_commit.setdefault(mention.commit, []).append(mention)
    files: dict[Mention, list[str]] = {mention: [] for squashed in by_commit.values() for mention in squashed}
    if not files:
        return files
    try:
        for commit, terms_by_path in _terms_of_files(project, by_commit).items():
            for mention in by_commit[commit]:
                choose = _likely_files if mention.own_files is None else _stated_files
                files[mention] = choose(mention, terms_by_path)
    except GitError as error:
        project.reporter.warn(f"could not list the files of some squashes: {error.message}")
    return files


def _terms_of_files(project: Project, by_commit: Mapping[str, list[Mention]]) -> dict[str, dict[str, set[str]]]:
    """Gives the words of each file that each commit changed. A partial clone goes by names, and so fetches nothing."""
    found = {}
    for commit, paths in changed_paths(project.repo, by_commit).items():
        found[commit] = {path: set(terms(path)) for path in paths if not is_knowledge(project, path)}
    unstated = [commit for commit, squashed in by_commit.items() if any(each.own_files is None for each in squashed)]
    if unstated and not project.repo.is_partial:
        for commit, hunks in added_lines(project.repo, unstated, _HUNK_LINES):
            for path, lines in hunks:
                found[commit].get(path, set()).update(terms("\n".join(lines)))
    return found


def _stated_files(mention: Mention, changed: Collection[str]) -> list[str]:
    """Picks the changed files that the squash's message names for this lesson. `*end` names one by its end."""
    names = (mention.own_files or "").split("\n")
    if not changed:  # An empty commit records a lesson about files that others changed.
        return [name for name in names if name and not name.startswith(("*", "/")) and ".." not in name.split("/")]
    endings = tuple(name[1:] for name in names if name.startswith("*"))
    return [path for path in changed if path in names or path.endswith(endings)]


def _likely_files(mention: Mention, terms_by_path: Mapping[str, set[str]]) -> list[str]:
    """Picks the files that match this lesson best, or else those that no other change matches better."""
    claims = _claims(mention, terms_by_path)
    enough = _SHARE_OF_BEST * max((claim.own for claim in claims.values()), default=0)
    won = [path for path, claim in claims.items() if claim.own > claim.rival and claim.own >= enough]
    contested = [path for path, claim in claims.items() if claim.own > 0 and claim.own >= claim.rival / 2]
    unclaimed = [path for path, claim in claims.items() if not claim.rival]
    return won or contested or unclaimed or list(claims)


def _claims(mention: Mention, terms_by_path: Mapping[str, set[str]]) -> dict[str, _Claim]:
    """A word counts for more in a file's name, and for less the more files hold it."""
    own, rivals = _terms_of_changes(mention)
    names = {path: set(terms(path)) for path in terms_by_path}
    file_count = Counter(chain.from_iterable(terms_by_path.values()))
    name_count = Counter(chain.from_iterable(names.values()))

    def match(path: str, wanted: set[str]) -> float:
        anywhere = fsum(1 / file_count[term] for term in terms_by_path[path] & wanted)
        in_name = fsum(1 / name_count[term] for term in names[path] & wanted)
        return anywhere + _NAME_WEIGHT * in_name

    return {path: _Claim(match(path, own), max(match(path, rival) for rival in rivals)) for path in terms_by_path}


def own_hunks(mention: Mention, hunks: list[LineRun]) -> list[LineRun]:
    """Keeps the hunks that clearly match this lesson better than any other change of its squash."""
    if not mention.squashed_with:
        return hunks
    own, rivals = _terms_of_changes(mention)
    only_own = own.difference(*rivals)
    kept = []
    for hunk in hunks:
        held = set(terms("\n".join([hunk.path, *hunk.lines])))
        own_count = len(held & only_own)
        rival_count = max(len(held & (rival - own)) for rival in rivals)
        if own_count >= _MIN_OWN_WORDS and own_count > _CLEAR_LEAD * rival_count:
            kept.append(hunk)
    return kept


def _terms_of_changes(mention: Mention) -> tuple[set[str], list[set[str]]]:
    """Gives the words of the lesson's own change, and those of each other one."""
    rivals = [set(terms(words)) for words in mention.squashed_with.split("\n")]
    return set(terms(f"{mention.subject} {mention.text}")), rivals
