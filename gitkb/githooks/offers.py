"""Offers to recall the documents that a team has written already."""

from collections.abc import Sequence

from gitkb.recall.documents.files import usual_places
from gitkb.recall.settings import recall_settings
from gitkb.store.config import CONFIG_PATH, MAX_CONFIG_BYTES
from gitkb.store.files import read_limited, write_atomically
from gitkb.store.project import Project
from gitkb.text.file_style import saved_like
from gitkb.text.plain import decode


def offered_documents(project: Project) -> list[str]:
    """Lists the usual places that the config does not name yet."""
    return usual_places(project, recall_settings(project).documents)


def add_documents(project: Project, places: Sequence[str]) -> None:
    """Adds to `[recall] documents`, and commits nothing."""
    from gitkb.store.config_editing import with_settings

    file = project.path(CONFIG_PATH)
    original = read_limited(file, MAX_CONFIG_BYTES)
    documents = [*recall_settings(project).documents, *places]
    write_atomically(file, saved_like(original, with_settings(decode(original), "recall", {"documents": documents})))
