"""Where one exploration lives, `.local/<name>/`, and how a command finds it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.explore.workspace.settings import Settings, read_settings
from gitkb.explore.workspace.state import State, dump_state, load_state
from gitkb.reporter import Reporter
from gitkb.store.files import read_limited, write_atomically
from gitkb.store.project import Project
from gitkb.text.plain import decode

LOCAL = ".local"
MAX_STATE_BYTES = 32 << 20
_STATE = "state.json"
_LOCK_SECONDS = 600.0


class Exploration:
    def __init__(self, project: Project, name: str, *, here: str | None = None) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name) or ".." in name or name.endswith((".", ".lock")):
            raise GitkbError(f"'{name[:80]}' cannot name an exploration", "use up to 64 letters, digits, - _ and .")
        self.project = project
        self.repo = project.repo
        self.reporter = project.reporter
        self.name = name
        self.here = here  # The sandbox that the command was given in.
        self.folder = project.path(self.relative(""))

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.project.config)

    def relative(self, name: str) -> str:
        """Names a file of this exploration, relative to the root of the user's work tree."""
        return f"{LOCAL}/{self.name}/{name}".rstrip("/")

    def path(self, name: str) -> Path:
        return self.project.path(self.relative(name))

    def exists(self) -> bool:
        return (self.folder / _STATE).exists()

    def refuse_if_tracked(self) -> None:
        """A ledger that came with somebody's commits could aim a comment or a fetch anywhere."""
        if self.repo.is_tracked(self.relative("")):
            raise GitkbError(f"git tracks files in {self.relative('')}", hint="use another name, or untrack them")

    def read_state(self) -> State:
        """Is safe without the lock, since the file is replaced whole."""
        try:
            return load_state(decode(read_limited(self.path(_STATE), MAX_STATE_BYTES)))
        except ValueError as error:
            hint = "mend it, or delete it and run 'gitkb explore start' again: the tickets stay"
            raise GitkbError(f"cannot read {self.relative(_STATE)}: {error}", hint) from error

    def write_state(self, state: State) -> None:
        write_atomically(self.path(_STATE), dump_state(state))

    @contextmanager
    def lock(self, name: str, *, refusal: GitkbError | None = None) -> Iterator[None]:
        """Waits for the lock, or with `refusal` raises that at once. The kernel frees it when its holder dies."""
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self.path(f".{name}.lock"), timeout=0 if refusal else _LOCK_SECONDS).acquire()
        except Timeout as error:
            busy = GitkbError(f"another gitkb still holds the {name} lock of {self.name}", hint="wait for it to end")
            raise refusal or busy from error
        with held:
            yield


def find_exploration(name: str | None = None, start: Path | None = None, *, reporter: Reporter) -> Exploration:
    """Gives the named exploration, else the one whose folder we are in, else the latest."""
    project, enclosing, sandbox = find_home(start, reporter)
    name = name or enclosing or _latest(project)
    found = Exploration(project, name, here=sandbox if name == enclosing else None)
    if not found.exists():
        known = ", ".join(_names(project)) or "none"
        raise GitkbError(f"there is no exploration named '{name}'", hint=f"those here: {known}")
    found.refuse_if_tracked()
    return found


def find_home(start: Path | None, reporter: Reporter) -> tuple[Project, str | None, str | None]:
    """Opens the user's own work tree, also from a sandbox, and names the exploration and sandbox around `start`.

    It goes by path and from the top down: a sandbox may hold repositories of its own, and a PR's `.local` folder.
    """
    try:
        place = (start or Path()).resolve()
    except FileNotFoundError as error:
        hint = "'next' and 'close' remove the sandboxes; go back to your work tree, or to the new sandbox"
        raise GitkbError("the current folder no longer exists", hint) from error
    for folder in reversed([place, *place.parents]):
        if folder.parent.name == LOCAL and (folder / _STATE).is_file() and (folder.parents[1] / ".git").exists():
            area, sandbox = (*place.relative_to(folder).parts, None, None)[:2]
            return Project.open(folder.parents[1], reporter=reporter), folder.name, sandbox if area == "tmp" else None
    return Project.open(start, reporter=reporter), None, None


def _names(project: Project) -> list[str]:
    """Other programs keep a state.json under `.local` too."""
    folders = (path.parent for path in project.path(LOCAL).glob(f"*/{_STATE}"))
    return sorted(folder.name for folder in folders if (folder / "problems").is_dir())


def _latest(project: Project) -> str:
    def started(name: str) -> float:
        with suppress(GitkbError):
            return Exploration(project, name).read_state().started.timestamp()
        # A damaged ledger that was in use must be reported, not passed over for an older one.
        return (project.root / LOCAL / name / _STATE).stat().st_mtime

    names = _names(project)
    if not names:
        raise GitkbError("no exploration was started here", hint="run 'gitkb explore start NAME --branch BRANCH'")
    if len(names) == 1:
        return names[0]
    newest_first = sorted(names, key=started, reverse=True)
    return next((name for name in newest_first if not project.repo.is_tracked(f"{LOCAL}/{name}")), names[0])
