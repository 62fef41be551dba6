"""How logic tells its caller about warnings and progress without printing."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Reporter:
    """Keeps warnings and ignores progress. The command line overrides both."""

    may_download = False  # Only a command that somebody runs, and that can show progress, fetches a model.

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def track(self, items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
        """Passes `items` through, for a loop that may take long."""
        return items
