"""Opens the index, up to date. When nothing has changed, that costs one look at the pages and one at git."""

import zlib
from collections.abc import Iterable, Sequence

from gitkb.git.memo import once_per_state
from gitkb.git.repository import Worktree
from gitkb.lessons.state.catalog import catalog_version
from gitkb.recall.index import Index
from gitkb.recall.model import WIKI
from gitkb.recall.settings import recall_settings
from gitkb.store.mirror import forget_folder, mirror
from gitkb.store.project import Project
from gitkb.store.stamps import fingerprint_of, path_stamp
from gitkb.wiki.location import find_vault


@once_per_state
def open_index(project: Project) -> Index:
    """Call it from a function marked with `uses_cache`."""
    index = Index(project, current=True)
    settings = recall_settings(project)
    siblings = _siblings(project) if settings.worktrees else []
    documents = _document_stamps(project, settings.documents)
    stamp = _stamp(project, siblings, documents)
    if index.checkpoint("stamp") != stamp:
        from gitkb.recall.indexing.update import update

        with index.writing():
            if index.checkpoint("stamp") != stamp:  # Another process may have done it while this one waited.
                update(index, siblings, documents)
                index.set_checkpoint("stamp", stamp)
    _follow_wiki(index, wanted=settings.wiki)
    return index


def _stamp(project: Project, siblings: Iterable[Worktree], documents: dict[str, int]) -> str:
    """Changes whenever an answer about lessons may have."""
    buffer = path_stamp(project.root / project.config.buffer)
    config = zlib.crc32(project.config.file.text.encode())
    tips = [(sibling.head, sibling.branch) for sibling in siblings]
    files = (catalog_version(project), buffer, config, fingerprint_of(documents))
    return ascii((project.repo.head, project.repo.history_shape, files, tips))


def _document_stamps(project: Project, patterns: Sequence[str]) -> dict[str, int]:
    if not patterns:
        return {}
    from gitkb.recall.documents.files import document_stamps

    return document_stamps(project, patterns)


def _siblings(project: Project) -> list[Worktree]:
    """Lists the other worktrees that may hold lessons of their own. An exploration's sandboxes hold nobody's."""
    if not (project.repo.common_dir / "worktrees").is_dir():
        return []
    siblings = []
    for worktree in project.repo.worktrees():
        is_sandbox = worktree.path.match(".local/*/tmp/iter*")
        if worktree.head not in (None, project.repo.head) and not is_sandbox:
            siblings.append(worktree)
    return siblings


def _follow_wiki(index: Index, *, wanted: bool) -> None:
    project = index.project
    vault = find_vault(project) if wanted else None
    folder = (vault / "wiki").relative_to(project.root).as_posix() if vault else ""
    if (index.checkpoint("wiki") or "") != folder:
        _switch_wiki_folder(index, folder)

    def learn(name: str, data: bytes | None) -> None:
        from gitkb.recall.indexing.documents import wiki_document

        document = wiki_document(folder, name, data) if data else None
        if document:
            index.add(document)

    def forget(name: str) -> None:
        index.remove(f"{WIKI} {name}")

    if vault:
        mirror(project, index.db, folder, vault / "wiki", forget=forget, learn=learn)


def _switch_wiki_folder(index: Index, folder: str) -> None:
    """Drops the pages of the folder that was indexed before."""
    with index.writing():
        for key in index.entry_keys(f"{WIKI} "):
            index.remove(key)
        forget_folder(index.db, index.checkpoint("wiki") or "")
        index.set_checkpoint("wiki", folder)
