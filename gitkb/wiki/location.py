"""Where a project's vault is. Search and the agent's hooks import this, so it stays light."""

import json
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.store.files import inside
from gitkb.store.project import Project

POINTER = ".llm-wiki.json"
DEFAULT_FOLDER = "wiki-vault"
BASELINE = "wiki/current-baseline.md"
_MAX_POINTER_BYTES = 64 << 10


def find_vault(project: Project) -> Path | None:
    """Gives the vault as the project sees it, which may be a link. Its pages are `wiki/<folder>/*.md`."""
    try:
        return require_vault(project)
    except (GitkbError, OSError):
        return None


def require_vault(project: Project) -> Path:
    folder = vault_folder(project)
    path = project.root / folder
    if not (path / "wiki").is_dir():
        problem = f"the link {folder} leads to no vault" if path.is_symlink() else "this repository has no wiki"
        raise GitkbError(problem, hint="run 'gitkb wiki init'")
    check_link(project, folder)
    inside(path, "wiki")
    inside(path, "raw")
    return path


def check_link(project: Project, folder: str) -> None:
    """A link may lead out of the repository only if the user made it, and so not if it came with a clone."""
    path = project.root / folder
    if not path.is_symlink() or project.repo.is_tracked(folder):
        project.path(folder)


def vault_folder(project: Project) -> str:
    named = read_pointer(project).get("vault_relative", DEFAULT_FOLDER)
    folder = Path(str(named))
    if not isinstance(named, str) or not named.isprintable() or folder.is_absolute() or folder.name in ("", ".."):
        raise GitkbError(f"{POINTER}: 'vault_relative' must be a folder inside the repository")
    if ".." in folder.parts:
        raise GitkbError(
            f"{POINTER}: 'vault_relative' leaves the repository", hint="run 'gitkb wiki init --vault PATH'"
        )
    project.path(str(folder.parent))
    return folder.as_posix()


def read_pointer(project: Project) -> dict[str, object]:
    text = project.read_text(POINTER, _MAX_POINTER_BYTES)
    try:
        pointer = {} if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"{POINTER} is not valid JSON: {error}") from error
    if not isinstance(pointer, dict):
        raise GitkbError(f"{POINTER} is not a JSON object")
    return pointer
