"""Sets a repository up for gitkb. It commits nothing, and is safe to repeat."""

from collections.abc import Callable
from dataclasses import dataclass

from gitkb.bundled import bundled
from gitkb.githooks.install import Hook, install_hooks
from gitkb.githooks.offers import add_documents, offered_documents
from gitkb.githooks.watched import update_watched
from gitkb.guard.watching import update_guarded
from gitkb.lessons.actions.refresh import refresh_buffer
from gitkb.lessons.state.pending import pending, report_gaps
from gitkb.recall.documents.files import SDD_KNOWLEDGE
from gitkb.store.config import CONFIG_PATH, MAX_CONFIG_BYTES, SDD_FOLDERS
from gitkb.store.files import write_atomically
from gitkb.store.project import Project

_SDD_PLACES = {
    "pages_dir": "project/knowledge",
    "buffer": "handover/buffer.md",
    "templates_dir": "settings/templates/knowledge",
}


@dataclass(frozen=True)
class Setup:
    config: str
    created: bool
    sdd_folder: str | None
    hooks: list[Hook]
    pending: int
    documents: list[str]  # The places that it added to `[recall] documents`.
    offered: list[str]  # Those that it found and did not add.


def set_up(project: Project, *, hooks: bool = True, choose: Callable[[list[str]], list[str]] | None = None) -> Setup:
    """`choose` picks from the places that hold the team's own documents."""
    created = project.read_text(CONFIG_PATH, MAX_CONFIG_BYTES) is None
    sdd_folder = _find_sdd_folder(project) if created else None
    if created:
        write_atomically(project.path(CONFIG_PATH), _first_config(sdd_folder).encode())
    update_watched(project)
    buffer = project.config.buffer
    project.repo.exclude(buffer)
    installed = install_hooks(project.repo) if hooks else []
    if hooks:
        update_guarded(project)
    report_gaps(project)
    if project.repo.is_tracked(buffer):
        project.reporter.warn(f"{buffer} is tracked, so hooks leave it alone; untrack it: git rm --cached {buffer}")
    else:
        refresh_buffer(project)
    count = len(pending(project))
    found = offered_documents(project)
    taken = [place for place in found if created and place in SDD_KNOWLEDGE]
    if choose and found != taken:
        taken += choose([place for place in found if place not in taken])
    if taken:
        add_documents(project, taken)
    offered = [place for place in found if place not in taken]
    return Setup(CONFIG_PATH, created, sdd_folder, installed, count, documents=taken, offered=offered)


def _find_sdd_folder(project: Project) -> str | None:
    for folder in SDD_FOLDERS:
        if (project.root / folder).is_dir():
            return folder
    return None


def _first_config(sdd_folder: str | None) -> str:
    text = bundled("templates/config.toml").read_text(encoding="utf-8")
    if not sdd_folder:
        return text
    from gitkb.store.config_editing import with_defaults_replaced

    places = {key: f"{sdd_folder}/{place}" for key, place in _SDD_PLACES.items()}
    return with_defaults_replaced(text, places)
