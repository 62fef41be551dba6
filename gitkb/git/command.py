"""Runs the git executable. Bytes go in and out; callers decode."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gitkb.errors import GitkbError

# Git sets these for hooks. They would point a command meant for another repository at the hook's own.
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
# A user's setting would change what our pathspecs match.
_PATHSPEC_VARIABLES = ("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_CHUNK = 1 << 16


class GitError(GitkbError):
    """Git exited with an error; the message holds what it said."""

    def __init__(self, args: Iterable[str], stderr: bytes) -> None:
        command = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
        reason = stderr.decode(errors="replace").strip() or "it gave no reason"
        super().__init__(f"git {command} failed: {reason}")


class Git:
    def __init__(self, directory: Path, *, inherit_location: bool = False) -> None:
        self.directory = directory
        self.env = {key: value for key, value in os.environ.items() if key not in _PATHSPEC_VARIABLES}
        self.env["GIT_OPTIONAL_LOCKS"] = "0"
        for key in LOCATION_VARIABLES:
            value = self.env.pop(key, None)
            if value and inherit_location:
                self.env[key] = os.path.abspath(value)

    def start(self, *args: str, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                ["git", *args],
                cwd=self.directory,
                env={**self.env, **(env or {})},
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
            )
        except FileNotFoundError as error:
            if not self.directory.is_dir():
                raise GitkbError(f"{self.directory} is not a folder") from error
            raise GitkbError("git is not on PATH", hint="install git 2.39 or newer") from error

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a command whose exit status is the answer."""
        with self.start(*args, env=env) as process:
            output, stderr = process.communicate(stdin)
        return subprocess.CompletedProcess(args, process.returncode, output, stderr)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.returncode:
            raise GitError(args, done.stderr or done.stdout)
        return done.stdout

    def succeeds(self, *args: str) -> bool:
        return self.attempt(*args).returncode == 0

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """Splits the output of a command that was given -z."""
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\0")[:-1]

    def stream(
        self, *args: str, separator: bytes, limit: int, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> Iterator[bytes]:
        """Yields records as git writes them, each cut at `limit` bytes, so memory stays flat."""
        from threading import Thread

        stderr: list[bytes] = []
        # Git would write to a pipe after every commit, and this process would wake for each.
        with self.start(*args, env={"GIT_FLUSH": "0", **(env or {})}) as process:
            source, sink, errors = process.stdout, process.stdin, process.stderr
            assert source and sink and errors

            def feed() -> None:
                try:
                    with sink:
                        sink.write(stdin)
                except BrokenPipeError:
                    return  # Git stopped reading; its exit status says why.

            threads = [Thread(target=feed), Thread(target=lambda: stderr.append(errors.read()))]
            for thread in threads:
                thread.start()
            try:
                rest = b""
                while chunk := os.read(source.fileno(), _CHUNK):
                    *records, rest = (rest[:limit] + chunk).split(separator)
                    yield from (record[:limit] for record in records)
                if rest:
                    yield rest[:limit]
            finally:
                source.close()
                for thread in threads:
                    thread.join()
        if process.returncode:
            raise GitError(args, b"".join(stderr))


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


def line_joined(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\n" for item in items)


def literal(path: str) -> str:
    """Gives a pathspec that matches this path, whatever characters it holds."""
    return f":(literal){path}"
