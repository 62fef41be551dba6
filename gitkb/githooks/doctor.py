"""Finds what silently stops capture, and says how to mend it. It changes nothing."""

import os
import re
import shlex
from collections.abc import Callable, Iterator

from gitkb.errors import GitkbError
from gitkb.git.command import nul_joined
from gitkb.githooks.hook_checks import HOOK_RULES
from gitkb.store.config import CONFIG_PATH, DISCARDS_DIR, TYPES
from gitkb.store.lint import Finding, Problem, Rule, run_rules
from gitkb.store.project import Project
from gitkb.store.undo import UndoRecord

OLDEST_GIT = (2, 39)


def diagnose(project: Project, read_settings: Callable[[Project], None]) -> list[Finding]:
    """`read_settings` reads the config with every feature's table. If that fails, its paths are not checked."""
    config = run_rules([Rule("config", "error", lambda _: _bad_config(project, read_settings))], project)
    return [*config, *run_rules([*_CLONE_RULES, *HOOK_RULES, *(() if config else _PATH_RULES)], project)]


def _bad_config(project: Project, read_settings: Callable[[Project], None]) -> Iterator[Problem]:
    try:
        read_settings(project)
    except GitkbError as error:
        placed = re.fullmatch(rf"(?s){re.escape(CONFIG_PATH)}:(\d+): (.*)", error.message)
        line, message = (int(placed[1]), placed[2]) if placed else (1, error.message)
        yield Problem(CONFIG_PATH, message, line, error.hint or "correct that line, or delete it to get the default")


def _old_git(project: Project) -> Iterator[Problem]:
    version = re.search(r"(\d+)\.(\d+)\S*", project.repo.git.text("version"))
    if version and (int(version[1]), int(version[2])) < OLDEST_GIT:
        yield Problem(".", f"git {version[0]} is too old", hint="install git {}.{} or newer".format(*OLDEST_GIT))


def _shallow(project: Project) -> Iterator[Problem]:
    if project.repo.is_shallow:
        yield Problem(".", "this clone is shallow, so older lessons are not seen", hint="run 'git fetch --unshallow'")


def _interrupted(project: Project) -> Iterator[Problem]:
    if paths := UndoRecord(project.repo).paths():
        hint = "unless it is still running, run 'gitkb flush': every write first undoes an unfinished one"
        yield Problem(min(paths), "a write by gitkb did not finish, and its files do not count yet", hint=hint)


def _ignored(project: Project) -> Iterator[Problem]:
    """Asks about files that gitkb would write, since a rule such as `*.md` spares the folder and not its pages."""
    config = project.config
    pages = (f"{config.pages_dir}/{kind}-api-example-00000000.md" for kind in TYPES)
    places = {
        **dict.fromkeys(pages, Problem(config.pages_dir, "pages cannot be flushed")),
        f"{DISCARDS_DIR}/k000000000000.md": Problem(DISCARDS_DIR, "no lesson can be discarded"),
        CONFIG_PATH: Problem(CONFIG_PATH, "the team does not get these settings", severity="warning"),
    }
    answer = project.repo.git.attempt("check-ignore", "-v", "-z", "--stdin", stdin=nul_joined(places))
    fields = os.fsdecode(answer.stdout).split("\0")
    hints = {
        places[path]: f"remove or narrow the rule '{pattern}' at {source}:{line}"
        for source, line, pattern, path in zip(*[iter(fields)] * 4, strict=False)
        if not pattern.startswith("!")
    }
    for problem, hint in hints.items():
        yield problem._replace(message=f"git ignores it, so {problem.message}", hint=hint)


def _obstructed(project: Project) -> Iterator[Problem]:
    config = project.config
    for name, kind in {config.pages_dir: "folder", DISCARDS_DIR: "folder", config.buffer: "file"}.items():
        try:
            path = project.path(name)
        except GitkbError as error:
            yield Problem(name, "it leads outside the work tree, where gitkb never writes", hint=error.hint)
        else:
            if os.path.lexists(path) and path.is_dir() != (kind == "folder"):
                yield Problem(name, f"gitkb needs a {kind} here, and this is not one", hint="move it away")


def _tracked_buffer(project: Project) -> Iterator[Problem]:
    if project.repo.is_tracked(buffer := project.config.buffer):
        hint = f"run 'git rm --cached {shlex.quote(buffer)}', and commit"
        yield Problem(buffer, "the buffer is tracked, so hooks never refresh it", hint=hint)


_CLONE_RULES: list[Rule[Project]] = [
    Rule("old-git", "error", _old_git),
    Rule("shallow", "error", _shallow),
    Rule("interrupted", "error", _interrupted),
]
_PATH_RULES: list[Rule[Project]] = [
    Rule("ignored", "error", _ignored),
    Rule("obstructed", "error", _obstructed),
    Rule("tracked-buffer", "error", _tracked_buffer),
]
