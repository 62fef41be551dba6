"""Scans history once for clues, and ranks the lessons that they propose."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitkb.git.command import line_joined
from gitkb.git.history import Commit, read_commits
from gitkb.git.memo import once_per_state
from gitkb.lessons.mining.fixes import fix_clue
from gitkb.lessons.mining.messages import Clue
from gitkb.lessons.mining.reasons import SAYS_HARM, SAYS_WHY
from gitkb.lessons.mining.records import KINDS, record_clues
from gitkb.lessons.mining.reverts import revert_clue
from gitkb.lessons.mining.since import Since, read_since
from gitkb.lessons.model import Mention, Occurrences
from gitkb.lessons.state.history import read_commit
from gitkb.lessons.state.pending import report_shallow, unsettled
from gitkb.lessons.syntax.message import MAX_EXPLANATION_LENGTH, spec_of
from gitkb.lessons.syntax.paragraphs import Message, read_messages
from gitkb.lessons.syntax.reverts import is_revert, read_revert
from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH
from gitkb.store.config import TYPES
from gitkb.store.project import Project
from gitkb.text.keys import lesson_id, lesson_key
from gitkb.text.plain import one_line, shorten
from gitkb.text.secrets import find_secret

_SHORT_HASH = 7
_MOST_FOR_REPEATS = 3
_FOR_A_REVERTED_COMMIT = -5


class _Found(NamedTuple):
    time: int
    mention: Mention
    clue: Clue


def find_proposals(project: Project, since: str | None = None) -> dict[str, Occurrences]:
    """By id, best first. Those that a page or a discard file names are left out."""
    start = Since() if since is None else read_since(project.repo, since)
    report_shallow(project)
    found: list[_Found] = []
    reverted: set[str] = set()
    for commit in _promising_commits(project, start):
        for message in read_messages(commit.message):
            found += _proposed_by(project, commit, message)
        targets = read_revert(commit.message).targets
        reverted.update(target.commit[:_SHORT_HASH] for target in targets if target.commit)
    known = _known_commits(project, {culprit for each in found for culprit in each.clue.culprits})
    found = [each for each in found if _names_a_commit(each.clue, known)]
    found.sort(key=lambda each: (each.time, each.mention.commit))
    proposals = _without_secrets(project, unsettled(project, (each.mention for each in found)))
    merits = {each.mention.id: (_merit(each, known, reverted), each.time) for each in found}

    def rank(id_: str) -> tuple[int, int]:
        merit, time = merits[id_]
        return -merit - min(len(proposals[id_]) - 1, _MOST_FOR_REPEATS), -time

    return {id_: proposals[id_] for id_ in sorted(proposals, key=rank)}


def _promising_commits(project: Project, since: Since) -> Iterator[Commit]:
    if not project.repo.head:
        return
    revisions = [project.repo.head, *([f"^{since.commit}"] if since.commit else [])]
    commits = read_commits(project.repo, revisions, mentioning=["revert", "fixes:", *KINDS])
    for commit in project.reporter.track(commits, "Reading history"):
        if commit.time < since.time:
            continue
        if commit.oversized:
            project.reporter.warn(str(read_commit(project, commit)[1]))
        else:
            yield commit


def _proposed_by(project: Project, commit: Commit, message: Message) -> Iterator[_Found]:
    story = revert_clue(message) if is_revert(message) else fix_clue(message)
    clues = [story] if story and not _is_tagged(project, commit) else []
    clues += record_clues(message, project.config.trailers)
    author = one_line(commit.author)[:200]
    for clue in clues:
        text = shorten(clue.text, MAX_LESSON_LENGTH)
        if lesson_key(text):
            mention = Mention(
                id=lesson_id(clue.type, text),
                type=clue.type,
                text=text,
                spec=one_line(clue.scope or "") or spec_of(message.subject),
                role=author,
                commit=commit.hash,
                author=author,
                date=commit.date,
                subject=message.subject,
                explanation=shorten(clue.explanation, MAX_EXPLANATION_LENGTH),
            )
            yield _Found(commit.time, mention, clue)


@once_per_state
def _is_tagged(project: Project, commit: Commit) -> bool:
    """An author who wrote the lesson down has said it better than a guess would."""
    lower = commit.message.lower()
    may_be = any(word in lower for word in (*TYPES, *project.config.trailers))
    return may_be and bool(read_commit(project, commit)[0])


def _known_commits(project: Project, names: Collection[str]) -> set[str]:
    if not names:
        return set()
    kinds = project.repo.git.text(
        "cat-file", "--batch-check=%(objecttype)", stdin=line_joined(names), env={"GIT_NO_LAZY_FETCH": "1"}
    )
    return {name for name, kind in zip(names, kinds.split("\n"), strict=True) if kind == "commit"}


def _names_a_commit(clue: Clue, known: Collection[str]) -> bool:
    """A rebase leaves a hash dangling, so one that looks right will do. A ticket, 1234567 or DE12345, will not."""
    return not clue.culprits or any(name in known or (name.islower() and not name.isalpha()) for name in clue.culprits)


def _merit(found: _Found, known: Collection[str], reverted: Collection[str]) -> int:
    text = found.mention.text.lower()
    signs: Sequence[object] = (
        SAYS_WHY.search(text),
        SAYS_HARM.search(text),
        any(name in known for name in found.clue.culprits),
    )
    was_reverted = (found.mention.commit or "")[:_SHORT_HASH] in reverted
    return found.clue.weight + sum(map(bool, signs)) + (_FOR_A_REVERTED_COMMIT if was_reverted else 0)


def _without_secrets(project: Project, proposals: dict[str, Occurrences]) -> dict[str, Occurrences]:
    safe = {}
    for id_, mentions in proposals.items():
        if secret := find_secret(mentions[0].text):
            commit = (mentions[0].commit or "")[:_SHORT_HASH]
            project.reporter.warn(f"left out a proposal from commit {commit}: it holds a secret ({secret.kind})")
        else:
            safe[id_] = mentions
    return safe
