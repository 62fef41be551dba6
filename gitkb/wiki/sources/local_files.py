"""Local sources: the documents in a folder, and the page that a file already has."""

import os
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.command import Git, nul_joined
from gitkb.wiki.sources.snapshots import LOCAL_FILE, LOCAL_KINDS, LOCAL_SUFFIXES, OUTSIDE, Snapshot
from gitkb.wiki.storage.catalog import Catalog, Listing
from gitkb.wiki.storage.raws import Raw
from gitkb.wiki.storage.vault import Vault

MAX_FILES = 2000


def documents_in(vault: Vault, folder: Path) -> list[Path]:
    """Lists them at any depth, leaving out the vault, links, and what is hidden or ignored by git."""
    found = []
    own = vault.path.resolve()
    if folder.resolve() == own:
        raise GitkbError(f"{folder} is the wiki itself", hint="name a folder of sources")
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if _is_visible(name) and Path(parent, name).resolve() != own]
        paths = (Path(parent, name) for name in files if _is_visible(name) and name.lower().endswith(LOCAL_SUFFIXES))
        found += [path for path in paths if path.is_file() and not path.is_symlink()]
    found = sorted(_not_ignored(folder, found))
    if not found:
        raise GitkbError(f"nothing in {folder} is {LOCAL_KINDS}")
    if len(found) > MAX_FILES:
        raise GitkbError(f"{folder} holds {len(found):,} documents: the limit is {MAX_FILES:,}", "name its subfolders")
    return found


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules"


def _not_ignored(folder: Path, paths: list[Path]) -> list[Path]:
    """An ignored folder that the user names, such as built docs, is wanted whole."""
    by_name = {path.relative_to(folder).as_posix(): path for path in paths}
    answer = Git(folder).attempt("check-ignore", "-z", "--stdin", stdin=nul_joined(f"./{name}" for name in by_name))
    ignored = {name.removeprefix("./") for name in os.fsdecode(answer.stdout).split("\0")}
    return [path for name, path in by_name.items() if name not in ignored] or paths


def same_file(vault: Vault, snapshot: Snapshot) -> Listing | None:
    """Finds the page of a local file by its path or, if it has moved or its raw names none, by its title and text."""
    catalog = Catalog(vault)
    known = catalog.source_in(snapshot.file) if snapshot.file else None
    if known:
        return known
    for page in catalog.sources_titled(snapshot.title):
        raw = vault.raw(page.current)
        if raw and _has_lost_its_file(vault, raw) and _is_mostly_kept(raw.body, snapshot.text):
            return page
    return None


def _has_lost_its_file(vault: Vault, raw: Raw) -> bool:
    if raw.url or raw.file.startswith(OUTSIDE) or raw.meta.get("fetched_via") != LOCAL_FILE:
        return False
    return not os.path.isfile(vault.project.root / raw.file)


def _is_mostly_kept(old: str, new: str) -> bool:
    lines = {line for line in old.split("\n") if line.strip() and not line.startswith("#")}
    return 2 * len(lines.intersection(new.split("\n"))) > len(lines)
