"""Runs a command in a process group of its own, with all its output going straight to a file."""

import os
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

TIMED_OUT, NOT_EXECUTABLE, NOT_FOUND = 124, 126, 127
_GRACE_SECONDS = 3
# Reads a pipe that only we hold. If we are killed, the read returns, and it ends the group in our place.
_WATCHDOG = 'read -r _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"'


class Job:
    def __init__(
        self, argv: Sequence[str], folder: Path, env: Mapping[str, str], log: Path, stdin: Path | None = None
    ) -> None:
        """Raises OSError when the command cannot start."""
        self._started = time.monotonic()
        with open(log, "ab") as sink, open(stdin or os.devnull, "rb") as source:
            self._process = subprocess.Popen(
                argv, cwd=folder, env=env, stdin=source, stdout=sink, stderr=sink, start_new_session=True
            )
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, str(self._process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def wait(self, seconds: float) -> int | None:
        """Gives the exit status as a shell gives it, or None if the command is still running."""
        try:
            status = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        return 128 - status if status < 0 else status

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self._process.wait()
        self._watchdog.kill()
        self._watchdog.communicate()


def end_jobs(jobs: Iterable[Job]) -> None:
    """Ends each job's whole group, asking first. A finished command may have left children there."""
    jobs, until = list(jobs), time.monotonic() + _GRACE_SECONDS
    try:
        for job in jobs:
            job.signal(signal.SIGTERM)
        for job in jobs:
            job.wait(max(until - time.monotonic(), 0))
    finally:
        for job in jobs:
            job.kill()


def run_to_end(argv: Sequence[str], folder: Path, env: Mapping[str, str], log: Path, seconds: float) -> int | None:
    """Gives the exit status, or None if the time ran out."""
    try:
        job = Job(argv, folder, env, log)
    except OSError as error:
        log.write_bytes(os.fsencode(f"cannot run {argv[0]}: {error.strerror}\n"))
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
    try:
        return job.wait(seconds)
    finally:
        end_jobs([job])


def in_shell(command: str) -> list[str]:
    return ["/bin/sh", "-c", command]
