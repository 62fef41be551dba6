"""`state.json`: what an exploration knows that its ticket files do not say."""

import json
from dataclasses import dataclass, field, is_dataclass
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

FORMAT = 1
SERIOUS = ("P0", "P1")


@dataclass
class Worker:
    category: int
    numbers: list[int]
    seconds: float
    outcome: str | None = None  # Set by `drive`: finished, crashed, timed out or stopped.


@dataclass
class Iteration:
    number: int
    mode: str
    started: datetime
    workers: list[Worker]
    ended: datetime | None = None


@dataclass
class Proof:
    """One trial of a fix. `fix` is a digest, so a proof says nothing about a proposal that was revised since.

    The first release recorded the first four fields alone.
    """

    ticket: int
    fix: str
    passed: bool
    log: str
    command: list[str] = field(default_factory=list)
    folder: str = ""  # Where in the sandbox it ran.
    head: str = ""
    patch: str = ""  # A file beside the logs.
    harness: list[str] = field(default_factory=list)  # The patch's tests, which stayed for the run without it.
    exit_without: int | None = None
    log_without: str = ""
    fails_without: bool = False


@dataclass
class Touch:
    """A push changed a ticket's lines or made its trial pass, and nobody has checked the ticket since."""

    ticket: int
    head: str
    commit: str | None = None  # The one that changed them, if that is known.


@dataclass
class Relocation:
    """A push moved a ticket's lines, and its file may not say so yet."""

    ticket: int
    before: list[str]
    moves: dict[str, str]


@dataclass
class Angle:
    """Something that a worker tried, whether or not it found anything."""

    category: int
    iteration: int
    text: str


@dataclass
class Claim:
    """What a comment said about a ticket. When that stops being true, a correction is owed."""

    ticket: int
    severity: str
    fix: str
    withdrawn: bool = False

    @property
    def is_serious(self) -> bool:
        return self.severity in SERIOUS


@dataclass
class Post:
    """Written before the comment is sent. Without a `url`, it is not known to have arrived."""

    token: str
    kind: str
    iteration: int
    claims: list[Claim]
    posted: datetime
    note: str = ""
    url: str | None = None
    latency: float | None = None


@dataclass
class Citation:
    """A commit of the PR that names a ticket."""

    ticket: int
    commit: str
    subject: str
    authored: int
    fixes: bool
    dismissed: bool = False


@dataclass
class CiRun:
    id: str
    workflow: str
    warnings: int
    log: str


@dataclass
class Sweep:
    check: str
    result: str  # ok, attention or skipped
    detail: str


@dataclass
class Theme:
    """A row of the lag table: feedback that says one thing, in one or more wordings."""

    theme: str
    wordings: list[str]
    times: int
    commit: str
    lag: str
    rating: str
    promote: bool


@dataclass
class State:
    started: datetime
    branch: str
    remote: str
    head: str
    format: int = FORMAT
    pr: int | None = None
    from_fork: bool = False  # The remote's own branch of that name is not the PR.
    base: str | None = None
    fork_point: str | None = None
    seen_heads: list[str] = field(default_factory=list)
    deadline: datetime | None = None
    max_tickets: int | None = None
    stopped: bool = False
    stop_workers: bool = False
    closed: datetime | None = None
    closed_because: str = ""
    dirty_at_start: list[str] = field(default_factory=list)
    dirty_at_close: list[str] = field(default_factory=list)
    iterations: list[Iteration] = field(default_factory=list)
    # By ticket number, and kept when a ticket is deleted: its file's name, the iteration in which it was first seen,
    # and the one in which it was first seen as P0 or P1.
    file_names: dict[int, str] = field(default_factory=dict)
    filed_in: dict[int, int] = field(default_factory=dict)
    serious_in: dict[int, int] = field(default_factory=dict)
    deleted: list[int] = field(default_factory=list)
    merged: dict[int, int] = field(default_factory=dict)  # Where each merged ticket went.
    # The commit that a ticket's line numbers count in, where that is not `head`: its sandbox was behind.
    located_at: dict[int, str] = field(default_factory=dict)
    relocations: list[Relocation] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    angles: list[Angle] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    ci_runs: list[CiRun] = field(default_factory=list)
    sweeps: list[Sweep] = field(default_factory=list)
    themes: list[Theme] = field(default_factory=list)
    review: dict[str, list[str]] = field(default_factory=dict)

    @property
    def iteration(self) -> int:
        """Is 0 before the first `next`."""
        return len(self.iterations)

    @property
    def open_iteration(self) -> Iteration | None:
        is_open = self.iterations and self.iterations[-1].ended is None
        return self.iterations[-1] if is_open else None

    @property
    def delivered(self) -> list[Post]:
        return [post for post in self.posts if post.url is not None]


def dump_state(state: State) -> bytes:
    def plain(value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime) else vars(value)

    return json.dumps(state, default=plain).encode() + b"\n"


def load_state(text: str) -> State:
    """Raises ValueError, which says what is wrong."""
    try:
        data = json.loads(text)
        if isinstance(data, dict) and data.get("format", FORMAT) > FORMAT:
            raise ValueError("a newer gitkb wrote it")
        state: State = _loaded(State, data)
    except (TypeError, RecursionError) as error:
        raise ValueError(str(error)) from error
    return state


_hints = cache(get_type_hints)


def _loaded(kind: Any, value: Any) -> Any:
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else _loaded(parts[0], value)
    if origin is list and isinstance(value, list):
        return [_loaded(parts[0], item) for item in value]
    if origin is dict and isinstance(value, dict):
        return {parts[0](key): _loaded(parts[1], item) for key, item in value.items()}
    if kind is datetime:
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.astimezone()
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return kind(**{name: _loaded(hint, value[name]) for name, hint in _hints(kind).items() if name in value})
    raise ValueError(f"{str(value)[:40]!r} is not of type {kind.__name__}")
