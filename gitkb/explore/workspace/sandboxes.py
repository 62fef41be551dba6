"""A worker's sandbox: a detached git worktree of the PR head, under `tmp/`."""

import os
import re
import shutil
import sys
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.logs import new_log
from gitkb.explore.workspace.state import State
from gitkb.git.command import LOCATION_VARIABLES, Git
from gitkb.store.files import write_atomically
from gitkb.text.secrets import redact

# A hook path inside the work tree would run the PR's own scripts at checkout.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_NAME = r"iter(\d+)-(?:cat(\d+)|poc|recheck|roundtrip)"


def sandbox_name(iteration: int, category: int) -> str:
    return f"iter{iteration}-cat{category}"


def category_of(sandbox: str | None) -> int | None:
    named = re.fullmatch(_NAME, sandbox or "")
    return int(named[2]) if named and named[2] else None


def category_for(exploration: Exploration, given: int | None) -> int:
    """Gives the category that was given, else that of the sandbox we are in."""
    settings = exploration.settings
    category = given or category_of(exploration.here)
    if category is None or not settings.area(category):
        known = "; ".join(f"{number} {settings.area(number)}" for number in settings.category_numbers())
        problem = "outside a sandbox, --cat is needed" if category is None else f"there is no category {category}"
        raise GitkbError(problem, hint=f"the categories are: {known}")
    return category


def ensure_sandbox(exploration: Exploration, name: str, head: str) -> Path:
    """Makes the sandbox if it is missing or half made, and brings it to `head` if its edits allow."""
    path, marker = exploration.path(f"tmp/{name}"), _marker(exploration, name)
    with exploration.lock("sandboxes"):
        if not (marker.exists() and (path / ".git").exists()):
            if path.exists():
                _remove(exploration, name)
            # Twice forced, it takes over the entry of a sandbox that was deleted or that a kill left locked.
            exploration.repo.git.run(*NO_HOOKS, "worktree", "add", "-q", "-f", "-f", "--detach", str(path), head)
        elif marker.read_text() == head:
            return path
        elif not _move(Git(path), marker.read_text(), head):
            exploration.reporter.warn(f"the edits in {name} clash with the new PR head, so it stays at the old one")
            return path
        write_atomically(marker, head.encode())
    return path


def _move(git: Git, made_at: str, head: str) -> bool:
    """Turns the worker's own commits back into edits, which the checkout carries along."""
    is_ahead = git.succeeds("merge-base", "--is-ancestor", made_at, "HEAD")
    if is_ahead and not git.succeeds("merge-base", "--is-ancestor", "HEAD", head):
        git.attempt(*NO_HOOKS, "update-ref", "--no-deref", "HEAD", made_at)
    return git.succeeds(*NO_HOOKS, "checkout", "-q", "--detach", head)


def head_of(exploration: Exploration, name: str) -> str:
    """Gives the commit that a sandbox is at, or "" if there is no such sandbox."""
    marker = _marker(exploration, name)
    return marker.read_text() if marker.exists() else ""


def working_folder(exploration: Exploration, name: str) -> str:
    """Gives the folder of this sandbox that the user stands in, or "" for its top."""
    sandbox = exploration.path(f"tmp/{name}")
    if name == exploration.here and sandbox in Path.cwd().parents:
        return Path.cwd().relative_to(sandbox).as_posix()
    return ""


def publishable(exploration: Exploration, text: str) -> str:
    """Redacts secrets, and makes the paths into sandboxes relative, for readers on another machine."""
    sandbox = rf"{re.escape(str(exploration.path('tmp')))}/{_NAME}"
    return redact(re.sub(sandbox, ".", re.sub(f"{sandbox}/", "", text)))


def sandbox_environment(exploration: Exploration, name: str) -> dict[str, str]:
    """The cache folder outlives the sandbox, and no other category shares it."""
    category, path = category_of(name), exploration.path(f"tmp/{name}")
    cache = exploration.path(f"cache/{name.partition('-')[2]}")
    cache.mkdir(parents=True, exist_ok=True)
    env = {key: value for key, value in os.environ.items() if key not in LOCATION_VARIABLES}
    if not shutil.which("gitkb"):  # It was started by its path, and the briefs call it by name.
        env["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
    return env | {
        "PWD": str(path),
        "GITKB_EXPLORE_NAME": exploration.name,
        "GITKB_EXPLORE_ITERATION": name.partition("-")[0].removeprefix("iter"),
        "GITKB_EXPLORE_CATEGORY": str(category or ""),
        "GITKB_EXPLORE_CACHE": str(cache),
    }


def stray_changes(exploration: Exploration, state: State) -> list[str]:
    """Lists what `git status` shows in the user's work tree that it did not show at the start."""
    known = set(state.dirty_at_start)
    return [entry for entry in status_of(exploration.repo.git) if entry not in known]


def status_of(git: Git) -> list[str]:
    return git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")


def retire_sandboxes(exploration: Exploration, state: State, *, only: str | None = None) -> list[str]:
    """Removes the sandboxes. First it logs the status of each, and saves its edits as a patch, whose paths it gives."""
    patches = []
    with exploration.lock("sandboxes"):
        names = {path.name.removeprefix(".").removesuffix(".head") for path in exploration.path("tmp").glob("*")}
        names = {name for name in names if re.fullmatch(_NAME, name) and only in (None, name)}
        strays = stray_changes(exploration, state) if names else []
        for name in sorted(names):
            if _marker(exploration, name).exists() and (exploration.path(f"tmp/{name}") / ".git").exists():
                patches += _record(exploration, name, strays)
            _remove(exploration, name)
    if strays:
        exploration.reporter.warn(f"your work tree changed during the exploration: {', '.join(strays[:5])}")
    return patches


def _record(exploration: Exploration, name: str, strays: list[str]) -> list[str]:
    git, root = Git(exploration.path(f"tmp/{name}")), exploration.project.root
    made_at = _marker(exploration, name).read_text()
    done = git.attempt("status", "--porcelain")
    status = (done.stdout + done.stderr).decode(errors="replace") or "clean\n"
    own_tree = "\n".join(strays) or "clean"
    report = f"git status in the sandbox:\n{status}\nnew in git status of the user's work tree:\n{own_tree}\n"
    (root / new_log(exploration, name, "status")).write_text(report, encoding="utf-8", errors="replace")
    if done.stdout:
        git.attempt("add", "--intent-to-add", "--all")
    # Against the commit it was made at, so that the patch holds what the worker committed too.
    elif git.succeeds("diff-index", "--quiet", "--cached", made_at, "--"):
        return []
    patch = new_log(exploration, name, "edits", ".patch")
    git.attempt("-c", "core.bigFileThreshold=1m", "diff-index", "-p", f"--output={root / patch}", made_at, "--")
    return [patch]


def _remove(exploration: Exploration, name: str) -> None:
    path = exploration.path("tmp") / name
    _marker(exploration, name).unlink(missing_ok=True)
    remove_folder(path)
    # Not `worktree prune`: it would also forget the user's own worktrees on a disk that is not mounted.
    exploration.repo.git.attempt("worktree", "remove", "--force", "--force", str(path))


def remove_folder(path: Path) -> None:
    """Some build tools leave read-only folders behind."""
    if path.is_symlink():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):
            for folder in folders:
                child = os.path.join(parent, folder)
                if not os.path.islink(child):
                    os.chmod(child, 0o700)
        shutil.rmtree(path)


def _marker(exploration: Exploration, name: str) -> Path:
    """Holds the sandbox's commit, and is written only once the checkout is whole."""
    return exploration.path(f"tmp/.{name}.head")
