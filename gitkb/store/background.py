"""Runs a task in another thread: to wait for it only so long, or to work on while it waits for git."""

from collections.abc import Callable
from threading import Thread
from typing import Generic, TypeVar

T = TypeVar("T")


class Background(Generic[T]):
    """The task starts at once. It must share no database with work that goes on meanwhile."""

    def __init__(self, task: Callable[[], T]) -> None:
        self._outcome: T | Exception
        self._thread = Thread(target=self._run, args=[task], daemon=True)
        self._thread.start()

    def ends_within(self, seconds: float) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def result(self) -> T:
        """Waits for the task, and raises what it raised."""
        self._thread.join()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _run(self, task: Callable[[], T]) -> None:
        try:
            self._outcome = task()
        except Exception as error:
            self._outcome = error
