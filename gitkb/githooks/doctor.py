"""Finds what silently stops capture, and says how to mend it. It changes nothing."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.git.command import nul_joined
from gitkb.githooks.hook_checks import HOOK_RULES
from gitkb.store.config import CONFIG_PATH, DISCARDS_DIR, TYPES, ConfigError
from gitkb.store.lint import Finding, Problem, Rule, run_rules
from gitkb.store.meaning.choice import open_meaning
from gitkb.store.project import Project
from gitkb.store.undo import UndoRecord
from gitkb.text.plain import command_line

OLDEST_GIT = (2, 39)
_MEND_CONFIG = "correct that line, or delete it to get the default"


class _IgnoreRule(NamedTuple):
    """One answer of `git check-ignore --verbose`, in the order of its fields."""

    source: str
    line: str
    pattern: str
    path: str


def diagnose(project: Project, read_settings: Callable[[Project], None]) -> list[Finding]:
    """`read_settings` reads the config with every feature's table. If that fails, its paths are not checked."""
    config_findings = run_rules([Rule("config", "error", lambda _: _bad_config(project, read_settings))], project)
    rules = [*_CLONE_RULES, *HOOK_RULES]
    if not config_findings:
        rules += _PATH_RULES
    return config_findings + run_rules(rules, project)


def _bad_config(project: Project, read_settings: Callable[[Project], None]) -> Iterator[Problem]:
    try:
        read_settings(project)
    except ConfigError as error:
        yield Problem(CONFIG_PATH, error.problem, error.line, error.hint or _MEND_CONFIG)
    except GitkbError as error:
        yield Problem(CONFIG_PATH, error.message, 1, error.hint or _MEND_CONFIG)


def _old_git(project: Project) -> Iterator[Problem]:
    version = re.search(r"(?P<major>\d+)\.(?P<minor>\d+)\S*", project.repo.git.text("version"))
    if version and (int(version["major"]), int(version["minor"])) < OLDEST_GIT:
        yield Problem(".", f"git {version[0]} is too old", hint="install git {}.{} or newer".format(*OLDEST_GIT))


def _shallow(project: Project) -> Iterator[Problem]:
    if project.repo.is_shallow:
        yield Problem(".", "this clone is shallow, so older lessons are not seen", hint="run 'git fetch --unshallow'")


def _interrupted(project: Project) -> Iterator[Problem]:
    paths = UndoRecord(project.repo).paths()
    if paths:
        hint = "unless it is still running, run 'gitkb flush': every write first undoes an unfinished one"
        yield Problem(min(paths), "a write by gitkb did not finish, and its files do not count yet", hint=hint)


def _unusable_model(project: Project) -> Iterator[Problem]:
    """The prompt hook has nobody to warn, so it goes by words alone in silence."""
    try:
        open_meaning(project, may_download=False)
    except GitkbError as error:
        yield Problem(".", error.message, hint=error.hint or "")


def _ignored(project: Project) -> Iterator[Problem]:
    """Asks about files that gitkb would write, since a rule such as `*.md` spares the folder and not its pages."""
    config = project.config
    problem_if_ignored = {}
    for kind in TYPES:
        page = f"{config.pages_dir}/{kind}-api-example-00000000.md"
        problem_if_ignored[page] = Problem(config.pages_dir, "pages cannot be flushed")
    problem_if_ignored[f"{DISCARDS_DIR}/k000000000000.md"] = Problem(DISCARDS_DIR, "no lesson can be discarded")
    problem_if_ignored[CONFIG_PATH] = Problem(CONFIG_PATH, "the team does not get these settings", severity="warning")

    # By problem, so that the three kinds of page are reported once.
    rules = {problem_if_ignored[rule.path]: rule for rule in _rules_that_ignore(project, problem_if_ignored)}
    for problem, rule in rules.items():
        hint = f"remove or narrow the rule '{rule.pattern}' at {rule.source}:{rule.line}"
        yield problem._replace(message=f"git ignores it, so {problem.message}", hint=hint)


def _rules_that_ignore(project: Project, paths: Iterable[str]) -> Iterator[_IgnoreRule]:
    answer = project.repo.git.attempt("check-ignore", "-v", "-z", "--stdin", stdin=nul_joined(paths))
    fields = os.fsdecode(answer.stdout).split("\0")[:-1]
    width = len(_IgnoreRule._fields)
    for start in range(0, len(fields), width):
        rule = _IgnoreRule(*fields[start : start + width])
        if not rule.pattern.startswith("!"):
            yield rule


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
    buffer = project.config.buffer
    if project.repo.is_tracked(buffer):
        hint = f"run {command_line('git', 'rm', '--cached', buffer)}, and commit"
        yield Problem(buffer, "the buffer is tracked, so hooks never refresh it", hint=hint)


_CLONE_RULES: list[Rule[Project]] = [
    Rule("old-git", "error", _old_git),
    Rule("shallow", "error", _shallow),
    Rule("interrupted", "error", _interrupted),
    Rule("embeddings", "warning", _unusable_model),
]
_PATH_RULES: list[Rule[Project]] = [
    Rule("ignored", "error", _ignored),
    Rule("obstructed", "error", _obstructed),
    Rule("tracked-buffer", "error", _tracked_buffer),
]
