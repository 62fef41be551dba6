"""Fetches the PR's head and base into refs of our own, which also keep every head that was seen from being pruned."""

import re
import subprocess
from contextlib import suppress
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.explore.workspace import clock
from gitkb.explore.workspace.exploration import Exploration
from gitkb.explore.workspace.state import State
from gitkb.git.repository import Repository

THIS_REPOSITORY = "."
_USUAL_BASES = ("main", "master", "trunk", "develop")
# An unattended run must fail, not wait for a password or for a server that has gone silent.
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "300"}
_SSH_LIMITS = "-o ConnectTimeout=60 -o ServerAliveInterval=60 -o ServerAliveCountMax=5"
_NO_SUCH_REF = 2


class NoSuchBranch(GitkbError):
    """The remote answered, and does not have it."""


class Fetched(NamedTuple):
    head: str
    fork_point: str | None


def default_remote(repo: Repository, branch: str) -> str:
    remotes = repo.git.text("remote").split()
    usual = (repo.setting(f"branch.{branch}.remote"), "origin", *remotes)
    return next((remote for remote in usual if remote in remotes), THIS_REPOSITORY)


def default_base(repo: Repository, remote: str, branch: str) -> str | None:
    """Gives the remote's default branch, else the first of the usual names that exists."""
    prefix = "refs/heads/" if remote == THIS_REPOSITORY else f"refs/remotes/{remote}/"
    default = repo.git.attempt("symbolic-ref", "--quiet", f"{prefix}HEAD").stdout.decode(errors="replace").strip()
    names = [name for name in (default.removeprefix(prefix), *_USUAL_BASES) if name not in ("", branch)]
    return next((name for name in names if repo.resolve(prefix + name) or repo.resolve(f"refs/heads/{name}")), None)


def fetch_pr(exploration: Exploration, state: State) -> Fetched:
    """With a PR number, the forge's own ref stands in for a branch that is in a fork or was deleted."""
    try:
        head = _fetch(exploration, state.remote, _pull_ref(state) if state.from_fork else state.branch, "head")
    except NoSuchBranch:
        found = pull_head(exploration, state)
        if not found:
            raise
        head = found
    keep_commit(exploration, head)
    return Fetched(head, _fork_point(exploration, state, head))


def keep_commit(exploration: Exploration, commit: str) -> None:
    exploration.repo.git.run("update-ref", f"{_refs(exploration)}/seen/{commit}", commit)


def pull_head(exploration: Exploration, state: State) -> str | None:
    with suppress(NoSuchBranch):
        return _fetch(exploration, state.remote, _pull_ref(state), "head") if state.pr else None
    return None


def _fork_point(exploration: Exploration, state: State, head: str) -> str | None:
    if state.base is None:
        return None
    try:
        base = _fetch(exploration, state.remote, state.base, "base")
    except NoSuchBranch as missing:
        exploration.reporter.warn(f"{missing.message}, so the PR's diff is not brought up to date")
        return state.fork_point
    found = exploration.repo.git.attempt("merge-base", base, head).stdout.decode().strip()
    # Once the PR is merged its head is in the base, and the diff would be empty.
    return state.fork_point if found in ("", head) else found


def _fetch(exploration: Exploration, remote: str, branch: str, role: str) -> str:
    git, target = exploration.repo.git, f"{_refs(exploration)}/{role}"
    source = branch if branch.startswith("refs/") else f"refs/heads/{branch}"
    if not git.succeeds("check-ref-format", source):
        raise GitkbError(f"'{branch}' is not a branch name")
    # Only one fetch of an exploration runs at a time, so a lock on our own ref was left by a kill.
    with suppress(OSError):
        (exploration.repo.common_dir / f"{target}.lock").unlink()
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance")
    done = _ask_remote(exploration, "fetch", *options, "--", remote, f"+{source}:{target}")
    if done.returncode == 0:
        return git.text("rev-parse", f"{target}^{{commit}}")
    where = "this repository" if remote == THIS_REPOSITORY else re.sub("//[^/]*@", "//", remote)
    if _ask_remote(exploration, "ls-remote", "--exit-code", "--", remote, source).returncode == _NO_SUCH_REF:
        raise NoSuchBranch(f"{where} has no branch '{branch}'", hint="check the name; for a fork's PR, add --pr N")
    said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
    raise GitkbError(f"cannot fetch '{branch}' from {where}: {said}", hint="check the remote and the connection")


def _ask_remote(exploration: Exploration, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Has a limit of its own, since not every transport can be given one."""
    repo, seconds = exploration.repo, exploration.settings.fetch_minutes * 60
    with repo.git.start(*arguments, env=_UNATTENDED | _ssh_limits(repo)) as process:
        try:
            output, said = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired as error:
            process.terminate()
            hint = "check the connection, or raise fetch_minutes under [explore]"
            raise GitkbError(f"the fetch did not finish within {clock.span(seconds)}", hint) from error
    return subprocess.CompletedProcess(arguments, process.returncode, output, said)


def _ssh_limits(repo: Repository) -> dict[str, str]:
    """Adds the limits to the user's own OpenSSH command. Another program might refuse them."""
    command = repo.git.env.get("GIT_SSH_COMMAND") or repo.setting("core.sshCommand")
    if not command and "GIT_SSH" not in repo.git.env:
        command = "ssh"
    if command and re.match(r"(?:\S*/)?ssh(?:\s|$)", command):
        return {"GIT_SSH_COMMAND": f"{command} {_SSH_LIMITS}"}
    return {}


def _pull_ref(state: State) -> str:
    return f"refs/pull/{state.pr}/head"


def _refs(exploration: Exploration) -> str:
    return f"refs/gitkb/explore/{exploration.name}"
