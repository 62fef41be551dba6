"""Everything that the command line prints. Results go to stdout; all else goes to stderr."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TextIO, TypeVar

from gitkb.errors import GitkbError
from gitkb.reporter import Reporter
from gitkb.text.plain import printable

T = TypeVar("T")

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_PROGRESS_AFTER_SECONDS = 0.4


class Styled(str):
    """Text to be shown in a style where the terminal allows. A line is a string or a list of them."""

    style: str


Line = str | list[str]


def styled(text: str, style: str) -> Styled:
    piece = Styled(text)
    piece.style = style
    return piece


class Output(Reporter):
    may_download = True

    def __init__(self) -> None:
        super().__init__()
        self.json = False
        self._showing_progress = False

    @property
    def interactive(self) -> bool:
        """Whether a person can answer a prompt."""
        return not self.json and os.isatty(0) and os.isatty(1)

    def show(self, result: T, render: Callable[[T], Iterable[Line]]) -> None:
        """Prints a dataclass or dict as JSON, or the lines that `render` makes of it."""
        if self.json:
            import json

            print(json.dumps(result, default=_jsonable))
        else:
            _write(sys.stdout, render(result))

    def say(self, *lines: Line) -> None:
        """Prints lines for a person. With --json they go to stderr, which keeps stdout to the one object."""
        _write(sys.stderr if self.json else sys.stdout, lines)

    def note(self, *lines: Line) -> None:
        """Prints lines that are no part of the result, to stderr."""
        _write(sys.stderr, lines)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self.note([styled("warning: ", "yellow"), message])

    def fail(self, error: GitkbError) -> None:
        self.note([styled("error: ", "red"), error.message])
        if error.hint:
            self.note([styled("hint: ", "cyan"), error.hint])
        if self.json:
            self.show({"error": error.message, "hint": error.hint}, lambda _: ())

    def track(self, items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
        return self._with_progress(iter(items), label, total) if os.isatty(2) else items

    def _with_progress(self, items: Iterator[T], label: str, total: int | None) -> Iterator[T]:
        """Quick work shows nothing, and does not pay for importing rich."""
        show_at = time.monotonic() + _PROGRESS_AFTER_SECONDS
        for done, item in enumerate(items):
            if time.monotonic() < show_at or self._showing_progress:
                yield item
                continue
            from rich.console import Console
            from rich.progress import Progress

            self._showing_progress = True
            try:
                with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
                    task = progress.add_task(label, total=total, completed=done)
                    for later in chain([item], items):
                        yield later
                        progress.advance(task)
            finally:
                self._showing_progress = False


def use_utf8() -> None:
    """Lessons are Unicode whatever the locale says."""
    # A stream that was closed, as by `>&-`, is None.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _write(stream: TextIO, lines: Iterable[Line]) -> None:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for line in lines:
        pieces = [line] if isinstance(line, str) else line
        stream.write("".join(_for_terminal(piece, colour=colour) for piece in pieces) + "\n")
    stream.flush()


def _for_terminal(piece: str, *, colour: bool) -> str:
    text = printable(piece)
    if colour and isinstance(piece, Styled):
        return f"\x1b[{_STYLES[piece.style]}m{text}\x1b[0m"
    return text


def _jsonable(value: Any) -> Any:
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.isoformat() if hasattr(value, "isoformat") else os.fspath(value)
