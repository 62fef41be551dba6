"""Works out which of this worktree's pages and pending lessons must be indexed again, and does so.

Each is stored with a digest of all that its entry was made from. A page goes by its path, a pending lesson by its id.
"""

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import discards, lessons_by_page, load_pages, page_digests, pages_holding
from gitkb.lessons.state.history import commits_by_lesson, history_basis, history_mentions, ids_in_commits
from gitkb.lessons.state.pending import added_by_hand, buffer_text
from gitkb.recall.index import Index
from gitkb.recall.model import Document
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.store.pages import Page

_PAGES_AT_ONCE = 400  # They are held in memory.
_NO_DIGEST = ""  # It equals no real one, so the entry is read once more when the pages next change.


def hand_added(index: Index) -> list[Mention]:
    """Gives the lessons that somebody added to the buffer. A long one that has none is not parsed twice."""
    text = buffer_text(index.project).encode(errors="surrogateescape")
    digest = f"{len(text)} {zlib.crc32(text)}"
    if index.checkpoint("buffer") == digest:
        return []
    mentions = added_by_hand(index.project)
    if not mentions:
        index.set_checkpoint("buffer", digest)
    return mentions


def reindex_commits(index: Index, commits: Collection[str]) -> bool:
    """Indexes the lessons of the commits that HEAD has gained, and tells whether there were any.

    When HEAD has only moved forward, no other entry can differ, but for lines added by hand, which name HEAD's files.
    """
    project = index.project
    ids = ids_in_commits(project, commits) | {mention.id for mention in hand_added(index)}
    if not ids:
        return False
    paths_by_id = pages_holding(project, ids)
    paths = {path for holding in paths_by_id.values() for path in holding}
    pending_ids = ids - paths_by_id.keys() - discards(project).keys()
    _replace(index, pages=dict.fromkeys(paths, _NO_DIGEST), pending=dict.fromkeys(pending_ids, _NO_DIGEST))
    return True


def reindex_changed(index: Index) -> bool:
    """Indexes every page and pending lesson whose digest has changed, and tells whether there were any."""
    commits = commits_by_lesson(index.project)
    pages = _page_digests(index.project, commits)
    pending = _pending_digests(index, commits)
    stored = index.digests()
    for key in stored.keys() - pages.keys() - pending.keys():
        index.remove(key)
    changed_pages = {path: digest for path, digest in pages.items() if stored.get(path) != digest}
    changed_pending = {id_: digest for id_, digest in pending.items() if stored.get(id_) != digest}
    _replace(index, pages=changed_pages, pending=changed_pending)
    return bool(changed_pages or changed_pending)


def _page_digests(project: Project, commits: Mapping[str, str]) -> dict[str, str]:
    """A page's entry depends on its bytes, its lessons' commits, and what of it was discarded."""
    digests = page_digests(project)
    discarded = discards(project)
    for path, id_ in lessons_by_page(project):
        state = "discarded" if id_ in discarded else commits.get(id_, "")
        digests[path] += f" {state}"
    if not discarded:
        return digests
    for path in digests:
        stem = path.rpartition("/")[2][:-3]
        if stem.lower() in discarded:
            digests[path] += " discarded"
    return digests


def _pending_digests(index: Index, commits: Mapping[str, str]) -> dict[str, str]:
    """A pending lesson's entry depends on the categories, its commits as they are read, and its lines in the buffer."""
    project = index.project
    # A flush that is under way counts already, since its commit will change no file.
    settled = {id_ for _, id_ in lessons_by_page(project)}
    settled.update(discards(project))
    basis = zlib.crc32(" ".join([*project.config.categories, history_basis(project)]).encode())
    digests = {id_: f"{basis} {commits[id_]}" for id_ in commits.keys() - settled}
    for mention in hand_added(index):
        if mention.id not in settled:
            digests.setdefault(mention.id, str(basis))
            digests[mention.id] += f" {mention!a} {project.repo.head}"
    return digests


def _replace(index: Index, *, pages: Mapping[str, str], pending: Mapping[str, str]) -> None:
    """Indexes these pages and pending lessons anew, each with the digest that it maps to."""
    from gitkb.recall.indexing.sweeps import may_be_of_a_sweep, note_sweeps

    digests = {**pages, **pending}
    for key in digests:
        index.remove(key)
    documents = _documents(index, list(pages), pending)
    loosely_anchored = []
    for document in index.project.reporter.track(documents, "Indexing", len(digests)):
        index.add(document)
        if may_be_of_a_sweep(document.entry):
            loosely_anchored.append(document.entry)
    note_sweeps(index, loosely_anchored)
    index.add_digests(digests)


def _documents(index: Index, paths: Sequence[str], pending_ids: Collection[str]) -> Iterator[Document]:
    project = index.project
    for start in range(0, len(paths), _PAGES_AT_ONCE):
        yield from _page_documents(project, paths[start : start + _PAGES_AT_ONCE])
    if not pending_ids:
        return
    from gitkb.recall.indexing.documents import lesson_documents

    by_hand = [mention for mention in hand_added(index) if mention.id in pending_ids]
    yield from lesson_documents(project, [*history_mentions(project, pending_ids), *by_hand])


def _page_documents(project: Project, paths: Collection[str]) -> Iterator[Document]:
    from gitkb.lessons.pages.evidence import find_anchors
    from gitkb.recall.indexing.documents import page_document

    pages = list(_without_discarded(load_pages(project, paths), discards(project)))
    ids = {id_ for page in pages for id_ in page.lessons}
    all_mentions = history_mentions(project, ids)
    mentions_by_id: dict[str, list[Mention]] = {}
    for mention in all_mentions:
        mentions_by_id.setdefault(mention.id, []).append(mention)
    mentions_by_path = {
        page.path: [mention for id_ in page.lessons for mention in mentions_by_id.get(id_, ())] for page in pages
    }
    repeats = [mention for page in pages for mention in _repeats(page, mentions_by_path[page.path])]
    repeat_anchors = find_anchors(project, repeats) if repeats else {}
    for page in pages:
        mentions = mentions_by_path[page.path]
        more_anchors = [path for mention in _repeats(page, mentions) for path in repeat_anchors[mention]]
        yield page_document(page, mentions, more_anchors)


def _without_discarded(pages: Sequence["Page"], discarded: Collection[str]) -> Iterator["Page"]:
    """Takes discarded lessons off their pages, and leaves out a page that was discarded whole."""
    for page in pages:
        kept = [id_ for id_ in page.lessons if id_ not in discarded]
        lost_every_lesson = bool(page.lessons) and not kept
        if lost_every_lesson or page.stem.lower() in discarded:
            continue
        sources = [source for source in page.sources if source.id in kept]
        yield page._replace(lessons=kept, sources=sources)


def _repeats(page: "Page", mentions: Sequence[Mention]) -> list[Mention]:
    """A lesson that was repeated after its flush belongs to the files of that commit too, whatever a twin page says."""
    on_the_page = {(source.id, source.date) for source in page.sources}
    return [mention for mention in mentions if (mention.id, mention.date) not in on_the_page and not mention.listed]
