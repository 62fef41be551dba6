"""What later commits say of earlier ones: that they revert a commit, or supersede a lesson."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from gitkb.git.history import read_commits
from gitkb.git.repository import Repository
from gitkb.lessons.state.former_ids import with_former_ids
from gitkb.lessons.syntax.names import bare_name, find_named
from gitkb.lessons.syntax.revert_words import REVERT_WORDS
from gitkb.recall.model import Entry, Origin, Verdict
from gitkb.store.graph import is_ancestor
from gitkb.store.project import Project

_SUPERSEDES = r"(?i)[ \t*-]*Supersedes:(.*)"
_SHORTEST_PREFIX = 5
_MAX_REVERTS_OF_REVERTS = 50


def read_verdicts(repo: Repository, revisions: Iterable[str], options: Sequence[str] = ()) -> Iterator[Verdict]:
    for commit in read_commits(repo, revisions, mentioning=[*REVERT_WORDS, "Supersedes:"], options=options):
        subject = commit.message.partition("\n")[0].strip()
        for target, target_subject in _reverted_commits(repo, commit.message):
            yield Verdict(commit.hash, subject, commit.date, "reverts", target, target_subject)
        for target in superseded_ids(commit.message):
            yield Verdict(commit.hash, subject, commit.date, "supersedes", target)


def superseded_ids(message: str) -> list[str]:
    from gitkb.text.markdown import unfenced_lines

    names = []
    for _, line in unfenced_lines(message):
        trailer = re.match(_SUPERSEDES, line)
        if trailer:
            names += [bare_name(word.rstrip(".")) for word in re.split(r"[\s,`]+", trailer[1])]
    return [name for name in names if name]


def _reverted_commits(repo: Repository, message: str) -> Iterator[tuple[str, str]]:
    """Yields each commit's hash and subject, as far as the message gives them."""
    from gitkb.lessons.syntax.reverts import read_revert

    for target in read_revert(message).certain_targets:
        yield target.commit, target.subject
        if target.since:
            between = repo.git.attempt("rev-list", target.commit, f"^{target.since}", "--").stdout.decode()
            for commit in between.split():
                yield commit, ""


def _bare_subject(subject: str) -> str:
    """Drops the number of the pull request that it was squashed from."""
    return re.sub(r" \(#\d+\)$", "", subject.strip())


class Verdicts:
    """The verdicts of one line of history, which ends at `tip`."""

    def __init__(self, project: Project, tip: str, verdicts: Iterable[Verdict]) -> None:
        self._project = project
        self._repo = project.repo
        self._is_in_history = cache(lambda commit: is_ancestor(project, commit, tip))  # It can take a deep walk.
        self._reverts: dict[str, list[Verdict]] = {}
        self._supersessions: dict[str, list[Verdict]] = {}
        for verdict in sorted(verdicts):
            if verdict.kind == "supersedes":
                self._supersessions.setdefault(verdict.target[:_SHORTEST_PREFIX], []).append(verdict)
                continue
            for clue in filter(None, (verdict.target[:7], verdict.target_subject)):
                self._reverts.setdefault(clue, []).append(verdict)

    def reverting(self, entry: Entry) -> str | None:
        """Gives the commit that reverted the lesson. One that was learned or applied again stands."""
        reverts = [self._standing_revert(origin) for origin in entry.origins]
        return reverts[-1] if reverts and all(reverts) else None

    def superseding(self, entry: Entry) -> str | None:
        if not self._supersessions:
            return None
        ids = with_former_ids(self._project, entry.lessons)
        paths = [entry.path] if entry.path else []
        for name in [*ids, *map(bare_name, paths)]:
            for verdict in self._supersessions.get(name[:_SHORTEST_PREFIX], ()):
                matches = find_named(verdict.target, ids, paths)
                # A stem must be whole: `Supersedes: pattern` is no verdict on every pattern.
                is_meant = any(match.is_exact or not match.is_page for match in matches)
                if not is_meant or self._is_reaffirmed(entry, verdict):
                    continue
                if not self._standing_revert(_as_origin(verdict)):
                    return verdict.commit
        return None

    def _is_reaffirmed(self, entry: Entry, verdict: Verdict) -> bool:
        """Tells whether the lesson is written in the verdict's own commit, or was learned anew after it."""
        if any(origin.commit == verdict.commit for origin in entry.origins):
            return True
        # A copy of the first commit, as a cherry-pick makes, keeps its date.
        repeats = [origin for origin in entry.origins if origin.date != entry.origins[0].date]
        return any(is_ancestor(self._project, verdict.commit, origin.commit) for origin in repeats)

    def _standing_revert(self, origin: Origin, trail: Sequence[str] = ()) -> str | None:
        """Gives the revert of this commit that has not itself been reverted."""
        if len(trail) > _MAX_REVERTS_OF_REVERTS:
            return None
        by_hash = self._reverts.get(origin.commit[:7], [])
        by_subject = self._reverts.get(_bare_subject(origin.subject), [])
        for verdict in dict.fromkeys(by_hash + by_subject):
            if verdict.commit in trail or not self._is_aimed_at(verdict, origin):
                continue
            if not self._standing_revert(_as_origin(verdict), [*trail, verdict.commit]):
                return verdict.commit
        return None

    def _is_aimed_at(self, verdict: Verdict, origin: Origin) -> bool:
        if not verdict.target:
            return self._is_latest_with_its_subject(origin, before=verdict.commit)
        if origin.commit.startswith(verdict.target) or verdict.target.startswith(origin.commit):
            return True
        # A rebase or a squash gives the commit another hash, and leaves the old one in the revert's message.
        if verdict.target_subject != _bare_subject(origin.subject) or self._is_in_history(verdict.target):
            return False
        if verdict.commit == origin.commit:
            return True
        old_hash = self._repo.resolve(verdict.target)
        if old_hash:
            old_commit = next(read_commits(self._repo, [old_hash], options=["--no-walk"]))
            return old_commit.date == origin.date
        return origin.date <= verdict.date

    def _is_latest_with_its_subject(self, origin: Origin, *, before: str) -> bool:
        if not is_ancestor(self._project, origin.commit, before):
            return False
        subject = _bare_subject(origin.subject)
        between = read_commits(self._repo, [before, f"^{origin.commit}"], mentioning=[subject])
        return all(_bare_subject(commit.message.partition("\n")[0]) != subject for commit in between)


def _as_origin(verdict: Verdict) -> Origin:
    return Origin(verdict.commit, verdict.subject, verdict.date, reachable=True)
