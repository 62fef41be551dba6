"""Brings the index in step with the pages, the history and the other worktrees, reading only what changed."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from gitkb.git.repository import Worktree
from gitkb.lessons.model import Mention
from gitkb.lessons.state.catalog import (
    catalog_version,
    discards,
    lessons_by_page,
    load_pages,
    page_digests,
    pages_holding,
)
from gitkb.lessons.state.history import commits_by_lesson, history_mentions, scan
from gitkb.lessons.state.pending import added_by_hand
from gitkb.recall.index import Index
from gitkb.recall.indexing.moves import follow_moves
from gitkb.recall.model import ELSEWHERE, Document
from gitkb.recall.verdicts import follow_verdicts
from gitkb.store.cache import get_state, set_state
from gitkb.store.project import Project

_BATCH = 400  # Pages held in memory at once.
_MAX_DEPARTED = 100


def update(index: Index, siblings: Sequence[Worktree]) -> None:
    """Call it inside `writing`."""
    project, db = index.project, index.db
    since, is_forward = _rewind(index)
    files = ascii((catalog_version(project), project.config.file.text, added_by_hand(project)))
    if since and get_state(db, "files") == files:
        has_news = _after_commits(index, since)
    else:
        has_news = _after_anything(index)
        set_state(db, "files", files)
    _follow_siblings(index, siblings)
    follow_verdicts(project.repo, db, since)
    follow_moves(project.repo, db, since, only_commits=is_forward and not has_news)
    db.execute("DELETE FROM doubts")


def _after_commits(index: Index, since: str) -> bool:
    """When only HEAD has moved, only the lessons of the commits between can differ. Gives whether there were any."""
    project = index.project
    ids = {mention.id for mention in scan(project, [f"{since}...{project.repo.head}"])}
    if ids:
        holders = pages_holding(project, ids)
        paths = {path for held in holders.values() for path in held}
        # With no digest, they are read once more when the pages next change.
        _replace(index, dict.fromkeys(paths, ""), dict.fromkeys(ids - holders.keys() - discards(project).keys(), ""))
    return bool(ids)


def _after_anything(index: Index) -> bool:
    """Compares a digest of every page and pending lesson with the one that it was indexed by."""
    commits = commits_by_lesson(index.project)
    pages, pending = _page_digests(index.project, commits), _pending_digests(index.project, commits)
    stored = dict(index.db.execute("SELECT key, digest FROM digests"))
    for key in stored.keys() - pages.keys() - pending.keys():
        index.remove(key)
    changed = [{key: digest for key, digest in each.items() if stored.get(key) != digest} for each in (pages, pending)]
    _replace(index, *changed)
    return any(changed)


def _page_digests(project: Project, commits: Mapping[str, str]) -> dict[str, str]:
    digests, discarded = page_digests(project), discards(project)
    for path, id_ in lessons_by_page(project):
        digests[path] += " discarded" if id_ in discarded else f" {commits.get(id_, '')}"
    for path in digests if discarded else ():
        digests[path] += " discarded" * (path.rpartition("/")[2][:-3].lower() in discarded)
    return digests


def _pending_digests(project: Project, commits: Mapping[str, str]) -> dict[str, str]:
    # A flush that is under way counts already, since its commit will change no file.
    done = {*(id_ for _, id_ in lessons_by_page(project)), *discards(project)}
    categories = " ".join(project.config.categories)
    digests = {id_: f"{categories} {commits[id_]}" for id_ in commits.keys() - done}
    for mention in added_by_hand(project):
        if mention.id not in done:
            digests[mention.id] = f"{digests.get(mention.id, categories)} {mention!a}"
    return digests


def _replace(index: Index, pages: Mapping[str, str], pending: Mapping[str, str]) -> None:
    """Takes digests by path and by id."""
    digests = {**pages, **pending}
    for key in digests:
        index.remove(key)
    documents = _documents(index.project, list(pages), pending)
    for document in index.project.reporter.track(documents, "Indexing", len(digests)):
        index.add(document)
    index.db.executemany("INSERT INTO digests VALUES (?, ?)", digests.items())


def _documents(project: Project, paths: Sequence[str], ids: Collection[str]) -> Iterator[Document]:
    for start in range(0, len(paths), _BATCH):
        yield from _page_documents(project, paths[start : start + _BATCH], discards(project))
    if ids:
        from gitkb.recall.indexing.documents import lesson_documents

        by_hand = [mention for mention in added_by_hand(project) if mention.id in ids]
        yield from lesson_documents(project, [*history_mentions(project, ids), *by_hand])


def _page_documents(project: Project, paths: Collection[str], discarded: Collection[str]) -> Iterator[Document]:
    from gitkb.lessons.pages.evidence import find_anchors
    from gitkb.recall.indexing.documents import page_document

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
        if (kept or not page.lessons) and page.stem.lower() not in discarded:
            mentions = [mention for id_ in kept for mention in told.get(id_, ())]
            page = page._replace(lessons=kept, sources=[source for source in page.sources if source.id in kept])
            yield page_document(page, mentions, (path for mention in mentions for path in anchors.get(mention, ())))


def _follow_siblings(index: Index, siblings: Sequence[Worktree]) -> None:
    """Their entries are few, and are read afresh."""
    for (key,) in index.db.execute("SELECT key FROM entries WHERE key GLOB ?", (f"{ELSEWHERE} *",)).fetchall():
        index.remove(key)
    if siblings:
        from gitkb.recall.indexing.siblings import sibling_documents

        for document in sibling_documents(index.project, siblings):
            index.add(document)


def _rewind(index: Index) -> tuple[str | None, bool]:
    """Forgets what commits that HEAD no longer reaches had said.

    Gives the tip to go on from, if there is one, and whether HEAD still reaches it.
    """
    repo, db = index.project.repo, index.db
    head = repo.head or ""
    tip = get_state(db, "tip") if get_state(db, "shape") == repo.history_shape else None
    set_state(db, "tip", head)
    set_state(db, "shape", repo.history_shape)
    if tip and tip == head:
        return tip, True
    if tip and head and (left := repo.git.attempt("rev-list", tip, f"^{head}", "--")).returncode == 0:
        recorded = {hash_ for (hash_,) in db.execute("SELECT hash FROM verdicts UNION SELECT hash FROM departures")}
        departed = recorded.intersection(left.stdout.decode().split())
        # A wrong clock can make git list a commit that is still here.
        if len(departed) <= _MAX_DEPARTED and not any(repo.is_ancestor(commit, head) for commit in departed):
            for table in ("verdicts", "departures"):
                db.executemany(f"DELETE FROM {table} WHERE hash = ?", [(commit,) for commit in departed])
            return tip, not left.stdout
    db.execute("DELETE FROM verdicts")
    db.execute("DELETE FROM departures")
    return None, False
