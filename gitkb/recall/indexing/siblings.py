"""What the other worktrees have committed and this one has not merged yet. It reads commits, never their files."""

from collections.abc import Iterator, Sequence, Set

from gitkb.git.command import GitError, literal
from gitkb.git.repository import Worktree
from gitkb.lessons.state.history import history_ids, scan
from gitkb.lessons.state.pending import added_by_hand, settled
from gitkb.recall.indexing.documents import lesson_documents, page_document
from gitkb.recall.model import ELSEWHERE, Document
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.pages import Page, is_page, read_page, stem_of
from gitkb.store.project import Project

# Past this, a branch has flushed in bulk, and its commit messages hold the same lessons.
MAX_PAGES_PER_WORKTREE = 200


def sibling_documents(project: Project, siblings: Sequence[Worktree]) -> Iterator[Document]:
    """What two worktrees both hold is credited to the first."""
    known = {*history_ids(project), *settled(project), *(mention.id for mention in added_by_hand(project))}
    for sibling in siblings:
        tip = sibling.head or ""
        try:
            documents = list(_documents(project, tip, known))
        except GitError as error:
            project.reporter.warn(f"left out the worktree at {sibling.path}: {error.message}")
            continue
        branch = (sibling.branch or tip[:7]).encode(errors="replace").decode()
        for document in documents:
            entry = document.entry
            names = [entry.key, *entry.lessons]
            if known.isdisjoint(names):
                known.update(names)
                labelled = entry._replace(key=f"{ELSEWHERE} {entry.key}", branch=branch, tip=tip)
                yield document._replace(entry=labelled)


def _documents(project: Project, tip: str, known: Set[str]) -> Iterator[Document]:
    """Gives pages before lessons, so that a lesson which was flushed there is known by its page."""
    head = project.repo.head
    added = _added_files(project, head, tip) if head else []
    discarded = set()
    page_paths = []
    for path in added:
        if path.startswith(f"{DISCARDS_DIR}/"):
            discarded.add(stem_of(path).lower())
        elif not (project.root / path).exists():
            page_paths.append(path)
    unmerged = scan(project, [tip, f"^{head}"] if head else [tip])
    mentions = [mention for mention in unmerged if mention.id not in known and mention.id not in discarded]
    for page in _pages_at(project, tip, page_paths):
        if discarded.isdisjoint(page.lessons):
            yield page_document(page, [mention for mention in mentions if mention.id in page.lessons])
    if mentions:
        yield from lesson_documents(project, mentions)


def _pages_at(project: Project, tip: str, paths: Sequence[str]) -> Iterator[Page]:
    if len(paths) > MAX_PAGES_PER_WORKTREE:
        return
    blobs = project.repo.read_blobs([f"{tip}:{path}" for path in paths], MAX_PAGE_BYTES)
    for path, data in zip(paths, blobs, strict=True):
        if data:
            yield read_page(path, data)


def _added_files(project: Project, head: str, tip: str) -> list[str]:
    """Lists the pages and discard files that `tip` has gained since it parted from `head`; none if they never met."""
    folders = [literal(project.config.pages_dir), literal(DISCARDS_DIR)]
    options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "--merge-base")
    listing = project.repo.git.attempt("diff-tree", *options, head, tip, "--", *folders)
    paths = listing.stdout.decode(errors="replace").split("\0")
    return [path for path in paths if is_page(path) and path.isprintable()]
