"""Tells a sandbox's untracked files apart: those of a patch, and what a build left behind."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from posixpath import basename

from gitkb.git.command import Git
from gitkb.store.files import write_atomically
from gitkb.text.code import is_source_file
from gitkb.text.file_kinds import is_test
from gitkb.text.quoting import is_named_like_a_key

MAX_NEW_FILE_BYTES = 1 << 20
_OUTPUT = (
    r"(?i)(?:^|/)(?:_?build|dist|out|output|target|htmlcov|node_modules|\.?venv|\.\w*cache|[^/]*\.egg-info)/"
    r"|\.(?:log|out|tmp|bak|orig|rej|patch|diff)$|[.-]lock(?:\.json|\.yaml)?$"
)
_DATA = r"(?i)\.(?:txt|json|xml|html)$"  # Reports are written in these as often as sources are.


class NewFiles:
    def __init__(self, sandbox: Path) -> None:
        self._git = Git(sandbox)
        # The sandbox's own git folder goes when the sandbox goes.
        self._record = Path(self._git.text("rev-parse", "--absolute-git-dir")) / "gitkb-output.json"

    def paths(self) -> list[str]:
        return self._git.fields("ls-files", "-z", "--others", "--exclude-standard")

    def of_patch(self, context: str) -> list[str]:
        """Picks the sources and tests, and any other text file whose name is in `context`."""
        output, chosen = self._recorded_output(), []
        for path in self.paths():
            if re.search(_OUTPUT, path) or is_named_like_a_key(path) or output.get(path) == self._stamp(path):
                continue
            is_source = is_source_file(path) and not re.search(_DATA, path)
            is_wanted = is_source or is_test(path) or names_file(context, path)
            if is_wanted and _is_small_text(self._git.directory / path):
                chosen.append(path)
        return chosen

    @contextmanager
    def recording_output(self) -> Iterator[None]:
        """Remembers the files that a command writes. One counts as output until somebody edits it."""
        output = self._recorded_output()
        edited = {path for path in self.paths() if output.get(path) != self._stamp(path)}
        try:
            yield
        finally:
            written = {path: self._stamp(path) for path in self.paths() if path not in edited}
            write_atomically(self._record, json.dumps(written).encode())

    def _recorded_output(self) -> dict[str, int]:
        return json.loads(self._record.read_bytes()) if self._record.exists() else {}

    def _stamp(self, path: str) -> int:
        return (self._git.directory / path).lstat().st_mtime_ns


def names_file(text: str, path: str) -> bool:
    return re.search(rf"(?<![\w.-]){re.escape(basename(path))}(?![\w-])", text) is not None


def _is_small_text(file: Path) -> bool:
    return file.is_file() and file.stat().st_size <= MAX_NEW_FILE_BYTES and b"\0" not in file.read_bytes()
