"""The doctor's rules for hooks: whether each stage really reaches a working gitkb."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gitkb.git.memo import once_per_state
from gitkb.githooks import managers
from gitkb.githooks.install import (
    Hook,
    HookState,
    hooks_folder,
    hooks_path_setting,
    inspect_hooks,
    interpreter_of,
    is_current,
    is_shared,
    is_shim,
)
from gitkb.store.config import CONFIG_PATH
from gitkb.store.lint import Problem, Rule, Severity
from gitkb.store.project import Project

# A team that wires the hooks by hand may leave the others out: they only refresh the buffer, or catch a mishap.
_ESSENTIAL_STAGES = ("pre-commit", "commit-msg", "post-commit")
_RUN_INIT = "run 'gitkb init'"
_IMPORT_SECONDS = 30


class _ManagerControls(NamedTuple):
    install_command: str
    off_variable: str
    off_values: tuple[str, ...]


_CONTROLS: dict[managers.Manager, _ManagerControls] = {
    "husky": _ManagerControls("npx husky", off_variable="HUSKY", off_values=("0",)),
    "lefthook": _ManagerControls("lefthook install", off_variable="LEFTHOOK", off_values=("0", "false")),
}


def _missing(project: Project) -> Iterator[Problem]:
    folder = hooks_folder(project.repo)
    if _is_switched_off(folder) or _hooks_path_missing_from(project, project.root):
        return  # Other rules name these causes.
    absent = [hook for hook in _hooks_in_state(project, "missing") if not _is_shadowed(project, hook)]
    if absent:
        message = f"gitkb is not installed for {_stages(absent)}"
        hint = _how_to_install(project, absent)
        yield Problem(_shown(project, folder), message, hint=hint, severity=_severity(project, absent))
    for hook in _hooks_in_state(project, "manual"):
        message = f"the {hook.stage} hook does not call gitkb"
        hint = _how_to_call_gitkb(hook)
        yield Problem(_shown(project, hook.path), message, hint=hint, severity=_severity(project, [hook]))


def _how_to_install(project: Project, absent: Sequence[Hook]) -> str:
    if not all(managers.framework_config(project.root, hook.stage) for hook in absent):
        return _RUN_INIT
    flags = " ".join(f"-t {hook.stage}" for hook in absent)
    return f"run 'pre-commit install {flags}'"


def _how_to_call_gitkb(hook: Hook) -> str:
    line = managers.line_to_add(hook.stage, hook.manager)
    if hook.manager == "lefthook":
        return f"add a {hook.stage} job that runs: {line}"
    return f"add this line before its first command: {line}"


def _shadowed(project: Project) -> Iterator[Problem]:
    folder = hooks_folder(project.repo)
    if _is_switched_off(folder):
        hint = "unset core.hooksPath; 'git config --show-origin core.hooksPath' says where it is set"
        yield Problem(_shown(project, folder), "git looks for hooks here, and this is not a folder", hint=hint)
        return
    shadowed = [hook for hook in _hooks_in_state(project, "missing") if _is_shadowed(project, hook)]
    if not shadowed:
        return
    if all(os.path.lexists(hook.path) for hook in shadowed):
        cause = "another hook took the place of gitkb's"
    else:
        cause = "core.hooksPath leads here, past gitkb's hooks"
    hint = f"{_RUN_INIT}; any hooks that are here will still run"
    yield Problem(_shown(project, folder), f"{cause}: {_stages(shadowed)}", hint=hint)


def _manager_not_installed(project: Project) -> Iterator[Problem]:
    folder = hooks_folder(project.repo)
    for manager, controls in _CONTROLS.items():
        wired = [hook for hook in _hooks_in_state(project, "delegated") if hook.manager == manager]
        is_installed = managers.is_lefthook_hook if manager == "lefthook" else os.path.exists
        idle = [hook for hook in wired if not is_installed(folder / hook.stage)]
        if idle:
            message = f"{manager} is set to call gitkb, but is not installed for {_stages(idle)}"
            yield Problem(_shown(project, folder), message, hint=f"run '{controls.install_command}' in this work tree")


def _manager_switched_off(project: Project) -> Iterator[Problem]:
    in_use = {hook.manager for hook in _hooks(project)}
    for manager, controls in _CONTROLS.items():
        variable = controls.off_variable
        value = os.environ.get(variable)
        if manager in in_use and value in controls.off_values:
            yield Problem(".", f"{variable}={value} switches {manager} off", hint=f"unset {variable}")


def _relative_hooks_path(project: Project) -> Iterator[Problem]:
    """Git looks for a relative core.hooksPath in each work tree, and a checkout brings no untracked file."""
    for worktree in project.repo.worktrees():
        setting = _hooks_path_missing_from(project, worktree.path)
        if not setting:
            continue
        is_here = worktree.path == project.root
        where = "this work tree" if is_here else f"the work tree {worktree.path}"
        is_husky = managers.husky_folder(project.root / setting)
        command = _CONTROLS["husky"].install_command if is_husky else "gitkb init"
        hint = f"run '{command}' in {where}, or make core.hooksPath absolute"
        message = f"core.hooksPath is relative, and {where} lacks the hooks"
        yield Problem(setting, message, hint=hint, severity="error" if is_here else "warning")


def _not_executable(project: Project) -> Iterator[Problem]:
    folder = hooks_folder(project.repo)
    wired = {folder / hook.stage for hook in _hooks_in_state(project, "installed", "delegated")}
    for path in wired | {hook.path for hook in _shims(project)}:
        if path.exists() and not os.access(path, os.X_OK):
            hint = f"run: chmod +x {shlex.quote(os.path.relpath(path))}"
            yield Problem(_shown(project, path), "it is not executable, so it never runs", hint=hint)


def _outdated(project: Project) -> Iterator[Problem]:
    stale = [hook for hook in _shims(project) if not is_current(project.repo, hook)]
    if stale and not any(map(_lacks_guard, stale)):  # Those of release 0.1 work, and have a rule of their own.
        message = f"the shim is from another version of gitkb, or was edited: {_stages(stale)}"
        yield Problem(_shown(project, stale[0].path.parent), message, hint=_RUN_INIT)


def _unguarded(project: Project) -> Iterator[Problem]:
    for hook in filter(_lacks_guard, _shims(project)):
        message = "this shim works, but does not check that a commit undoes no fix and matches no guard"
        yield Problem(_shown(project, hook.path), message, hint=f"{_RUN_INIT}, which adds that check")


def _lacks_guard(hook: Hook) -> bool:
    """Tells whether this is the commit-msg shim of release 0.1."""
    text = managers.read_head(hook.path)
    return "may_be_faulty" in text and "may_repeat_a_mistake" not in text


def _broken_interpreter(project: Project) -> Iterator[Problem]:
    folder = _shown(project, hooks_folder(project.repo))
    interpreters = {interpreter_of(hook) for hook in _shims(project)}
    for python in sorted(filter(None, interpreters)):
        fault = _fault_of(python)
        if fault:
            yield Problem(folder, f"the hooks start {python}, {fault}", hint=_RUN_INIT)


def _not_on_path(project: Project) -> Iterator[Problem]:
    called_by_name = [hook for hook in _hooks_in_state(project, "delegated") if hook.manager != "pre-commit"]
    guarded = [hook for hook in called_by_name if managers.skips_missing_gitkb(hook.path)]
    if guarded and not shutil.which("gitkb"):
        message = "gitkb is not on PATH, so the hooks skip it"
        yield Problem(_shown(project, guarded[0].path), message, hint="add the folder that holds gitkb to PATH")


def _fault_of(python: str) -> str | None:
    if not os.access(python, os.X_OK):
        return "which is gone"
    try:
        command = [python, "-P", "-c", "import gitkb.cli.shim"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_IMPORT_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return "which cannot import gitkb"
    return None


def can_start(hook: Hook) -> bool:
    """Judges an installed shim without starting anything."""
    return os.access(hook.path, os.X_OK) and os.access(interpreter_of(hook) or "", os.X_OK)


def _not_adopted(project: Project) -> Iterator[Problem]:
    shared = any(is_shared(project.repo, hook.path.parent) for hook in _shims(project))
    if shared and not (project.root / CONFIG_PATH).exists():
        yield Problem(CONFIG_PATH, "it is missing, and shared hooks act only where it exists", hint=_RUN_INIT)


@once_per_state
def _hooks(project: Project) -> list[Hook]:
    return inspect_hooks(project.repo)


@once_per_state
def _main_worktree(project: Project) -> Path:
    return project.repo.worktrees()[0].path


def _hooks_in_state(project: Project, *states: HookState) -> list[Hook]:
    return [hook for hook in _hooks(project) if hook.state in states]


def _shims(project: Project) -> list[Hook]:
    return _hooks_in_state(project, "installed")


def _is_switched_off(folder: Path) -> bool:
    return folder.exists() and not folder.is_dir()


def _is_shadowed(project: Project, hook: Hook) -> bool:
    """Tells whether gitkb was installed once, and something now runs in its place."""
    was_replaced = os.path.lexists(hook.path) and bool(_shims(project))
    return was_replaced or is_shim(project.repo.common_dir / "hooks" / hook.stage)


def _hooks_path_missing_from(project: Project, worktree: Path) -> str | None:
    """Gives the relative core.hooksPath, if the main work tree has a hook there that this one lacks."""
    setting = hooks_path_setting(project.repo)
    if not setting or os.path.isabs(os.path.expanduser(setting)):
        return None
    main = _main_worktree(project)
    for hook in _hooks(project):
        path = Path(setting, hook.stage)
        if (main / path).exists() and not (worktree / path).exists():
            return setting
    return None


def _severity(project: Project, absent: Sequence[Hook]) -> Severity:
    is_wired_by_hand = bool(_hooks_in_state(project, "delegated"))
    lacks_essential = any(hook.stage in _ESSENTIAL_STAGES for hook in absent)
    return "warning" if is_wired_by_hand and not lacks_essential else "error"


def _stages(hooks: Sequence[Hook]) -> str:
    return ", ".join(hook.stage for hook in hooks)


def _shown(project: Project, path: Path) -> str:
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else str(path)


HOOK_RULES: list[Rule[Project]] = [
    Rule("hooks-missing", "error", _missing),
    Rule("hooks-shadowed", "error", _shadowed),
    Rule("hook-manager", "error", _manager_not_installed),
    Rule("hook-manager", "error", _manager_switched_off),
    Rule("hooks-path", "error", _relative_hooks_path),
    Rule("hook-not-executable", "error", _not_executable),
    Rule("hook-outdated", "error", _outdated),
    Rule("hook-guard", "warning", _unguarded),
    Rule("interpreter", "error", _broken_interpreter),
    Rule("interpreter", "error", _not_on_path),
    Rule("config", "error", _not_adopted),
]
