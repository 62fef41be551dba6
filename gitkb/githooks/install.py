"""Puts the shims where git looks for hooks, keeps the hooks that were there running, and undoes it all."""

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from gitkb.bundled import bundled
from gitkb.errors import GitkbError
from gitkb.git.memo import once_per_state
from gitkb.git.repository import Repository
from gitkb.githooks import managers
from gitkb.githooks.stages import STAGES
from gitkb.store.files import write_atomically

_MARK = "#!/bin/sh\n# Installed by gitkb."
# What the pre-commit framework and lefthook add to the name of a hook that they move aside.
_MOVED_ASIDE = (".legacy", ".old")

# manual: the file is not ours to edit, and lacks the line that calls gitkb. delegated: it has the line.
HookState = Literal["installed", "missing", "manual", "delegated"]


@dataclass(frozen=True)
class Hook:
    stage: str
    path: Path
    state: HookState
    chained: bool = False
    manager: managers.Manager | None = None


@once_per_state
def hooks_path_setting(repo: Repository) -> str | None:
    return repo.setting("core.hooksPath")


def hooks_folder(repo: Repository) -> Path:
    """Honours core.hooksPath."""
    if hooks_path_setting(repo) == "":  # Git then runs no hook.
        return Path(os.devnull)
    return Path(os.path.realpath(repo.git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks")))


def inspect_hooks(repo: Repository) -> list[Hook]:
    folder = hooks_folder(repo)
    return [_inspect(repo, folder, stage) for stage in STAGES]


def install_hooks(repo: Repository) -> list[Hook]:
    folder = hooks_folder(repo)
    if folder.exists() and not folder.is_dir():
        raise GitkbError(f"git runs no hooks here: {folder} is not a folder", "unset core.hooksPath, or add --no-hooks")
    for hook in inspect_hooks(repo):
        if hook.state in ("installed", "missing"):
            if hook.state == "missing" and os.path.lexists(hook.path):
                _move_to_chained(hook.path, _chained_folder(folder) / hook.stage)
            shim = _shim_text(repo, folder, hook.stage, sys.executable)
            write_atomically(hook.path, os.fsencode(shim), mode=0o755)
            _exclude_from_git(repo, hook.path)
        elif hook.state == "delegated" and hook.manager:
            _remove_shims(repo, folder, hook.stage, _MOVED_ASIDE)  # One that still runs would do the work twice.
    if _chained_folder(folder).exists():
        _link_neighbours(folder)
        _exclude_from_git(repo, _chained_folder(folder))
    return inspect_hooks(repo)


def uninstall_hooks(repo: Repository) -> list[str]:
    """Gives the stages whose shim was removed."""
    removed = []
    # Also git's default folder, in case core.hooksPath was set after the shims went there.
    for folder in {hooks_folder(repo), Path(os.path.realpath(repo.common_dir / "hooks"))}:
        for stage in STAGES:
            if _remove_shims(repo, folder, stage, ("", *_MOVED_ASIDE)):
                removed.append(stage)
        _unlink_neighbours(folder)
        with suppress(OSError):
            _chained_folder(folder).rmdir()
        _stop_excluding(repo, _chained_folder(folder))
    return removed


def is_shim(path: Path) -> bool:
    return managers.read_head(path).startswith(_MARK)


def interpreter_of(hook: Hook) -> str | None:
    """Gives the Python that an installed shim starts."""
    for line in managers.read_head(hook.path).split("\n"):
        if line.startswith("python="):
            try:
                assignment = shlex.split(line)[0]
            except ValueError:
                return None
            return assignment.removeprefix("python=")
    return None


def is_current(repo: Repository, hook: Hook) -> bool:
    """Tells whether an installed shim is what this gitkb would write, apart from its Python."""
    expected = _shim_text(repo, hook.path.parent, hook.stage, interpreter_of(hook) or "")
    return managers.read_head(hook.path) == expected


def is_shared(repo: Repository, folder: Path) -> bool:
    """Tells whether other repositories may use this folder. Shims there act only where gitkb has a config."""
    return not folder.is_relative_to(repo.common_dir) and not folder.is_relative_to(repo.root)


def _inspect(repo: Repository, folder: Path, stage: str) -> Hook:
    path = folder / stage
    husky_scripts = managers.husky_folder(folder)
    if husky_scripts:
        return _foreign_hook(stage, husky_scripts / stage, "husky")
    if not is_shim(path):
        lefthook_config = managers.lefthook_config(repo.root, stage, path)
        if lefthook_config:
            return _foreign_hook(stage, lefthook_config, "lefthook")
    is_framework = managers.is_framework_hook(path)
    if is_framework:
        framework_config = managers.framework_config(repo.root, stage)
        if framework_config:
            return Hook(stage, framework_config, "delegated", manager="pre-commit")
    name = _name_in_work_tree(repo, path)
    is_tracked = name is not None and repo.is_tracked(name)
    if is_tracked or managers.calls_gitkb(path, stage):
        return _foreign_hook(stage, path)
    if is_framework:
        path = folder / f"{stage}.legacy"  # The pre-commit framework runs this file first, and leaves it be.
    if not is_shim(path):
        return Hook(stage, path, "missing")
    return Hook(stage, path, "installed", chained=os.path.lexists(_chained_folder(folder) / stage))


def _foreign_hook(stage: str, file: Path, manager: managers.Manager | None = None) -> Hook:
    """Describes a stage whose file gitkb may not edit."""
    state: HookState = "delegated" if managers.calls_gitkb(file, stage) else "manual"
    return Hook(stage, file, state, manager=manager)


def _shim_text(repo: Repository, folder: Path, stage: str, python: str) -> str:
    header = [
        f"{_MARK} 'gitkb uninstall' puts back what was here.",
        f"stage={stage}",
        f"python={shlex.quote(python)}",
        f'chained="${{0%/*}}"/../{shlex.quote(_chained_folder(folder).name)}/{stage}',
        f"shared={'yes' if is_shared(repo, folder) else ''}",
    ]
    parts = (bundled(f"hooks/{name}").read_text(encoding="utf-8") for name in ("common.sh", stage))
    return "\n".join([*header, "", *parts])


def _remove_shims(repo: Repository, folder: Path, stage: str, suffixes: Sequence[str]) -> bool:
    """Puts the hook that a shim had chained in its place."""
    places = [folder / f"{stage}{suffix}" for suffix in suffixes]
    shims = [path for path in places if is_shim(path)]
    chained = _chained_folder(folder) / stage
    for path in shims:
        path.unlink()
        _stop_excluding(repo, path)
        if os.path.lexists(chained):
            os.rename(chained, path)
    return bool(shims)


def _chained_folder(folder: Path) -> Path:
    """Beside the hooks folder, so that a moved hook keeps its name and what `..` means to it. Many rely on both."""
    return folder.with_name(f"{folder.name}.gitkb")


def _move_to_chained(path: Path, place: Path) -> None:
    place.parent.mkdir(exist_ok=True)
    if os.path.lexists(place):  # Another tool wrote over our shim. Its hook takes over; the older one is not lost.
        backups = (place.with_name(f"{place.name}.replaced-{number}") for number in count(1))
        os.rename(place, next(backup for backup in backups if not os.path.lexists(backup)))
    os.rename(path, place)


def _link_neighbours(folder: Path) -> None:
    """A moved hook may look for helper files beside itself, and another hook may be a link to it."""
    chained = _chained_folder(folder)
    for path in folder.iterdir():
        if path.name in STAGES:
            continue
        if path.is_symlink():
            target = os.readlink(path)
            if target.removeprefix("./") in STAGES and is_shim(path) and (chained / target).exists():
                _relink(path, f"../{chained.name}/{target}")
        if path.suffix != ".sample" and not is_shim(path):
            with suppress(FileExistsError):
                (chained / path.name).symlink_to(f"../{folder.name}/{path.name}")


def _unlink_neighbours(folder: Path) -> None:
    moved = f"../{_chained_folder(folder).name}/"
    for path in folder.glob("*"):
        target = os.readlink(path) if path.is_symlink() else ""
        if target.startswith(moved):
            _relink(path, target.removeprefix(moved))
    for link in _chained_folder(folder).glob("*"):
        if link.is_symlink() and os.readlink(link) == f"../{folder.name}/{link.name}":
            link.unlink()


def _relink(link: Path, target: str) -> None:
    link.unlink()
    link.symlink_to(target)


def _exclude_from_git(repo: Repository, path: Path) -> None:
    """A shim names this machine's Python, so it must not be committed."""
    name = _name_in_work_tree(repo, path)
    if name:
        repo.exclude(name)


def _stop_excluding(repo: Repository, path: Path) -> None:
    """Or git would silently ignore the next hook that somebody writes there. All work trees share the rule."""
    name = _name_in_work_tree(repo, path)
    if name:
        copies = (tree.path / name for tree in repo.worktrees())
        if not any(is_shim(copy) or copy.is_dir() for copy in copies):
            repo.stop_excluding(name)


def _name_in_work_tree(repo: Repository, path: Path) -> str | None:
    inside = path.is_relative_to(repo.root) and not path.is_relative_to(repo.common_dir)
    return path.relative_to(repo.root).as_posix() if inside else None
