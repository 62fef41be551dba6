"""Brings the index in step with the pages, the history and the other worktrees, reading only what changed."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from gitkb.git.repository import Worktree
from gitkb.lessons.catalog import discards, lessons_by_page, load_pages, page_digests
from gitkb.lessons.history import commits_by_lesson, history_mentions
from gitkb.lessons.model import Mention
from gitkb.lessons.pending import added_by_hand, settled
from gitkb.recall.index import Document, Index
from gitkb.recall.moves import follow_moves
from gitkb.recall.verdicts import follow_verdicts
from gitkb.store.cache import get_state, set_state
from gitkb.store.project import Project

_BATCH = 400  # Pages held in memory at once.
_MAX_DEPARTED = 100


def update(index: Index, siblings: Sequence[Worktree]) -> None:
    """Call it inside `writing`."""
    project, db = index.project, index.db
    commits, discarded = commits_by_lesson(project), discards(project)
    pages = _page_digests(project, commits, discarded)
    pending = _pending_digests(project, commits)
    foreign: dict[str, Document] = {}
    if siblings:
        from gitkb.recall.siblings import sibling_documents

        foreign = sibling_documents(project, siblings, known={*commits, *pending, *settled(project), *pages})
    digests = pages | pending | {key: repr(document.entry) for key, document in foreign.items()}

    stored = dict(db.execute("SELECT key, digest FROM digests"))
    changed = [key for key, digest in digests.items() if stored.get(key) != digest]
    for key in (stored.keys() - digests.keys()) | stored.keys() & changed:
        index.remove(key)
    documents = _documents(project, changed, pages, foreign, discarded)
    for document in project.reporter.track(documents, "Indexing", len(changed)):
        index.add(document)
    db.executemany("INSERT INTO digests VALUES (?, ?)", [(key, digests[key]) for key in changed])

    since = _rewind(index)
    follow_verdicts(project.repo, db, since)
    follow_moves(project.repo, db, since)
    db.execute("DELETE FROM doubts")


def _page_digests(project: Project, commits: Mapping[str, str], discarded: Collection[str]) -> dict[str, str]:
    """For each page, a text that changes whenever its entry would."""
    digests = page_digests(project)
    for path, id_ in lessons_by_page(project):
        digests[path] += " discarded" if id_ in discarded else f" {commits.get(id_, '')}"
    if discarded:
        return {
            path: digest for path, digest in digests.items() if path.rpartition("/")[2][:-3].lower() not in discarded
        }
    return digests


def _pending_digests(project: Project, commits: Mapping[str, str]) -> dict[str, str]:
    done, categories = settled(project), " ".join(project.config.categories)
    digests = {id_: f"{categories} {commits[id_]}" for id_ in commits.keys() - done}
    for mention in added_by_hand(project):
        if mention.id not in done:
            digests[mention.id] = f"{digests.get(mention.id, categories)} {mention!a}"
    return digests


def _documents(
    project: Project,
    keys: Sequence[str],
    pages: Collection[str],
    foreign: Mapping[str, Document],
    discarded: Collection[str],
) -> Iterator[Document]:
    yield from (foreign[key] for key in keys if key in foreign)
    paths = [key for key in keys if key in pages]
    for start in range(0, len(paths), _BATCH):
        yield from _page_documents(project, paths[start : start + _BATCH], discarded)
    if ids := {key for key in keys if key not in pages and key not in foreign}:
        from gitkb.recall.documents import lesson_documents

        by_hand = [mention for mention in added_by_hand(project) if mention.id in ids]
        yield from lesson_documents(project, [*history_mentions(project, ids), *by_hand])


def _page_documents(project: Project, paths: Collection[str], discarded: Collection[str]) -> Iterator[Document]:
    from gitkb.lessons.evidence import find_anchors
    from gitkb.recall.documents import page_document

    pages = load_pages(project, paths)
    told: dict[str, list[Mention]] = {}
    for mention in history_mentions(project, {id_ for page in pages for id_ in page.lessons if id_ not in discarded}):
        told.setdefault(mention.id, []).append(mention)
    # A lesson that was repeated after its flush belongs to the files of that commit too.
    remembered = {(source.id, source.date) for page in pages for source in page.sources}
    repeats = [m for mentions in told.values() for m in mentions if (m.id, m.date) not in remembered and not m.listed]
    anchors = find_anchors(project, repeats) if repeats else {}
    for page in pages:
        kept = [id_ for id_ in page.lessons if id_ not in discarded]
        if kept or not page.lessons:
            mentions = [mention for id_ in kept for mention in told.get(id_, ())]
            page = page._replace(lessons=kept, sources=[source for source in page.sources if source.id in kept])
            yield page_document(page, mentions, (path for mention in mentions for path in anchors.get(mention, ())))


def _rewind(index: Index) -> str | None:
    """Forgets what commits that HEAD no longer reaches had said. Gives the tip to go on from, if there is one."""
    repo, db = index.project.repo, index.db
    head = repo.head or ""
    tip = get_state(db, "tip") if get_state(db, "shape") == repo.history_shape else None
    set_state(db, "tip", head)
    set_state(db, "shape", repo.history_shape)
    if tip == head:
        return tip
    if tip and head and (left := repo.git.attempt("rev-list", tip, f"^{head}", "--")).returncode == 0:
        recorded = {hash_ for (hash_,) in db.execute("SELECT hash FROM verdicts UNION SELECT hash FROM departures")}
        departed = recorded.intersection(left.stdout.decode().split())
        # A wrong clock can make git list a commit that is still here.
        if len(departed) <= _MAX_DEPARTED and not any(repo.is_ancestor(commit, head) for commit in departed):
            for table in ("verdicts", "departures"):
                db.executemany(f"DELETE FROM {table} WHERE hash = ?", [(commit,) for commit in departed])
            return tip
    db.execute("DELETE FROM verdicts")
    db.execute("DELETE FROM departures")
    return None
