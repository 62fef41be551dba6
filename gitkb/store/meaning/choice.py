"""Opens the model that `git config gitkb.embeddings` names. Tracked config has no say, as it could start a download."""

from typing import TYPE_CHECKING

from gitkb.errors import GitkbError
from gitkb.git.memo import once_per_state
from gitkb.store.project import Project

if TYPE_CHECKING:
    from gitkb.store.meaning.vectors import Meaning

SETTING = "gitkb.embeddings"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@once_per_state
def chosen_model(project: Project) -> str | None:
    """Gives a name on Hugging Face or a folder, or None if the option is off."""
    value = project.repo.own_settings().get(SETTING, [""])[-1]
    if value.lower() in ("", "false", "no", "off", "0"):
        return None
    return DEFAULT_MODEL if value.lower() in ("true", "yes", "on", "1") else value


def open_meaning(project: Project, *, may_download: bool) -> "Meaning | None":
    """Gives None if the option is off, and raises if the model cannot be used."""
    name = chosen_model(project)
    if not name:
        return None
    try:
        from gitkb.store.meaning.encoder import load_encoder
        from gitkb.store.meaning.files import model_files
        from gitkb.store.meaning.vectors import Meaning

        files = model_files(name, project.root, may_download=may_download)
    except ImportError as error:
        from gitkb.extras import install_command

        hint = f"run: {install_command('embeddings')}"
        raise GitkbError(f"{SETTING} needs the 'embeddings' extra", hint=hint) from error
    return Meaning(project, load_encoder(files))


@once_per_state
def meaning_if_usable(project: Project) -> "Meaning | None":
    """Warns instead of raising, so that an answer goes by words alone."""
    try:
        return open_meaning(project, may_download=project.reporter.may_download)
    except GitkbError as error:
        project.reporter.warn(f"going by words alone, as {error.message}; {error.hint}")
        return None
