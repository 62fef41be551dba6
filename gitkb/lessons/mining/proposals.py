"""Scans history once for clues, and ranks the lessons that they propose."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from gitkb.git.history import Commit, read_commits
from gitkb.git.memo import once_per_state
from gitkb.lessons.mining.clues import CLUE_WORDS, clues_in
from gitkb.lessons.mining.files import is_within, names_at_head, with_earlier_names
from gitkb.lessons.mining.messages import Clue
from gitkb.lessons.mining.ranking import Ranking
from gitkb.lessons.mining.since import Since, read_since
from gitkb.lessons.model import Mention, Occurrences, Reading, packed
from gitkb.lessons.pages.evidence import MAX_ANCHORS, files_by_commit
from gitkb.lessons.state.catalog import load_pages
from gitkb.lessons.state.history import as_settled, author_of, read_commit
from gitkb.lessons.state.pending import report_shallow, unsettled
from gitkb.lessons.syntax.message import MAX_EXPLANATION_LENGTH, spec_of
from gitkb.lessons.syntax.paragraphs import is_forge_merge
from gitkb.lessons.syntax.reverts import read_revert
from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH
from gitkb.store.config import TYPES
from gitkb.store.project import Project
from gitkb.text.file_kinds import is_code
from gitkb.text.keys import id_of_key, lesson_id, lesson_key
from gitkb.text.plain import one_line, shorten
from gitkb.text.secrets import find_secret

_SHORT_HASH = 7
_MOST_FOR_REPEATS = 3
_BATCH_SIZE = 200


class _Found(NamedTuple):
    commit: Commit
    mention: Mention
    clue: Clue


class _Scan(NamedTuple):
    found: list[_Found]
    changed: dict[str, list[str]]  # The paths of each commit that was found.
    reverted: set[str]  # Short hashes.


def find_proposals(project: Project, since: str | None = None, paths: Sequence[str] = ()) -> dict[str, Occurrences]:
    """Gives them by id, best first, without those that a page or a discard file names."""
    start = Since() if since is None else read_since(project.repo, since)
    report_shallow(project)
    found, changed, reverted = _scan(project, start)
    known = project.repo.full_hashes({culprit for each in found for culprit in each.clue.culprits})
    ranking = Ranking(changed.values(), known, names_at_head(project.repo))
    wanted = with_earlier_names(project.repo, paths)
    on_pages = _commits_with_a_page(project)

    found.sort(key=lambda each: (each.commit.time, each.commit.hash))
    mentions = []
    merits = {}
    for commit, mention, clue in _without_echoes(found):
        files = changed.get(commit.hash, [])
        if clue.needs_code and commit.hash in on_pages:
            continue
        if _names_a_commit(clue, known) and _bears_on(clue, files, wanted):
            mentions.append(mention)
            points = ranking.points(clue, files, was_reverted=commit.hash[:_SHORT_HASH] in reverted)
            merits[mention.id] = (points, commit.time)
    proposals = _without_secrets(project, unsettled(project, as_settled(project, mentions)))

    def rank(id_: str) -> tuple[float, int]:
        points, time = merits[id_]
        return -points - min(len(proposals[id_]) - 1, _MOST_FOR_REPEATS), -time

    return {id_: proposals[id_] for id_ in sorted(proposals, key=rank)}


def _scan(project: Project, since: Since) -> _Scan:
    """Git lists the files of each batch of finds while the next messages are read."""
    scan = _Scan([], {}, set())
    listings = []
    batch: list[Mention] = []
    with ThreadPoolExecutor(max_workers=1) as background:
        for commit in _promising_commits(project, since):
            for each in _proposed_by(project, commit):
                scan.found.append(each)
                batch.append(each.mention)
            if len(batch) >= _BATCH_SIZE:
                listings.append(background.submit(files_by_commit, project, batch))
                batch = []
            if "revert" in commit.message.lower():
                targets = read_revert(commit.message).targets
                scan.reverted.update(target.commit[:_SHORT_HASH] for target in targets if target.commit)
        listings.append(background.submit(files_by_commit, project, batch))
    for listing in listings:
        scan.changed.update(listing.result())
    return scan


def _without_echoes(found: Sequence[_Found]) -> Iterator[_Found]:
    """Leaves out a forge's merge that only restates the subject of a fix, which is proposed from its own commit."""
    subjects = {each.mention.subject for each in found if not is_forge_merge(each.commit.message)}
    for each in found:
        is_bare_merge = is_forge_merge(each.commit.message) and each.commit.message.strip().count("\n") <= 2
        if not (is_bare_merge and each.mention.subject in subjects):
            yield each


def _commits_with_a_page(project: Project) -> set[str | None]:
    return {source.commit for page in load_pages(project) for source in page.sources}


def _bears_on(clue: Clue, files: Sequence[str], wanted: Sequence[str]) -> bool:
    """Tells whether the files that its commit changed bear the clue out, and are among those wanted."""
    if clue.needs_code and (len(files) > MAX_ANCHORS or not any(map(is_code, files))):
        return False
    return not wanted or any(is_within(file, path) for file in files for path in wanted)


def _promising_commits(project: Project, since: Since) -> Iterator[Commit]:
    if not project.repo.head:
        return
    revisions = [project.repo.head]
    if since.commit:
        revisions.append(f"^{since.commit}")
    commits = read_commits(project.repo, revisions, mentioning=CLUE_WORDS)
    for commit in project.reporter.track(commits, "Reading history"):
        if commit.time < since.time:
            continue
        if commit.oversized:
            project.reporter.warn(str(read_commit(project, commit)[1]))
        else:
            yield commit


def _proposed_by(project: Project, commit: Commit) -> Iterator[_Found]:
    is_component = _has_a_component_named_revert(project)
    for message, clue in clues_in(commit.message, project.config.trailers, revert_is_a_component=is_component):
        if clue.type == "incident" and _is_tagged(project, commit):
            continue
        text = shorten(clue.text, MAX_LESSON_LENGTH)
        key = lesson_key(text)
        if key:
            author = author_of(commit)
            mention = Mention(
                id=id_of_key(clue.type, key),
                type=clue.type,
                text=text,
                spec=one_line(clue.scope or "") or spec_of(message.subject),
                role=author,
                commit=commit.hash,
                author=author,
                date=commit.date,
                subject=message.subject,
                explanation=shorten(clue.explanation, MAX_EXPLANATION_LENGTH),
                readings=_readings(clue, text),
            )
            yield _Found(commit, mention, clue)


def _readings(clue: Clue, text: str) -> str:
    if clue.former_text in ("", text):
        return ""
    return packed(Reading(lesson_id(clue.type, each), each) for each in (text, clue.former_text))


@once_per_state
def _has_a_component_named_revert(project: Project) -> bool:
    return bool(project.repo.git.run("ls-files", "--", ":(glob,icase)**/revert.*", ":(glob,icase)**/revert/**"))


@once_per_state
def _is_tagged(project: Project, commit: Commit) -> bool:
    """An author who wrote the lesson down has said it better than a guess would."""
    lower = commit.message.lower()
    may_be = any(word in lower for word in (*TYPES, *project.config.trailers))
    return may_be and bool(read_commit(project, commit)[0])


def _names_a_commit(clue: Clue, known: Collection[str]) -> bool:
    """A rebase leaves a hash dangling, so one that looks right will do. A ticket, 1234567 or DE12345, will not."""
    return not clue.culprits or any(name in known or (name.islower() and not name.isalpha()) for name in clue.culprits)


def _without_secrets(project: Project, proposals: dict[str, Occurrences]) -> dict[str, Occurrences]:
    safe = {}
    for id_, mentions in proposals.items():
        secret = find_secret(mentions[0].text)
        if secret:
            commit = (mentions[0].commit or "")[:_SHORT_HASH]
            project.reporter.warn(f"left out a proposal from commit {commit}: it holds a secret ({secret.kind})")
        else:
            safe[id_] = mentions
    return safe
