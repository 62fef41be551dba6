"""Keeps in the git folder what the installed files cannot tell: that one was there but empty, and who wrote a skill."""

import hashlib
import json
import os
from contextlib import suppress

from gitkb.store.files import write_atomically
from gitkb.store.project import Project
from gitkb.text.plain import unix_lines

# The skills as the first release shipped them, for a clone that has no record.
_RELEASED_DIGESTS = (
    "6843da70c03247fc5762110123481d448e3505f99682a27b2dd26c8d19c4adb2",
    "93ee34289597f423d9a3acff875e19f77b602e9b4fe5368499a109ed2ef5c8d0",
    "67d028539a8a8c4941461d16f5d8e2f9d485dcc2ac6057e1828b57e4fb70acef",
)
_EXCLUDED = ".git/info/exclude"


class Record:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._path = project.repo.git_dir / "gitkb-agent.json"
        self._files: dict[str, dict[str, str | None]] = {}
        with suppress(OSError, ValueError, TypeError, AttributeError):  # A damaged record is as good as none.
            saved = json.loads(self._path.read_bytes())
            self._files = {self._key(path): dict(notes) for path, notes in saved.items()}

    def note(self, path: str, written: str, original: str | None = None) -> None:
        self._files[self._key(path)] = {"written": _digest(written), "original": original}

    def wrote(self, path: str, text: str) -> bool:
        is_released = _digest(unix_lines(text)) in _RELEASED_DIGESTS
        return is_released or self._notes(path).get("written") == _digest(text)

    def original(self, path: str, text: str) -> str | None:
        """Gives what the file held before, if taking gitkb out of `text` would not bring that back."""
        return self._notes(path).get("original") if self.wrote(path, text) else None

    def note_exclusion(self) -> None:
        self._files[self._key(_EXCLUDED)] = {}

    @property
    def has_exclusion(self) -> bool:
        return self._key(_EXCLUDED) in self._files

    def save(self) -> None:
        write_atomically(self._path, json.dumps(self._files).encode(), mode=0o600)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _notes(self, path: str) -> dict[str, str | None]:
        return self._files.get(self._key(path), {})

    def _key(self, path: str) -> str:
        """Gives one name to a file and the links to it, such as AGENTS.md and CLAUDE.md."""
        return os.path.relpath(os.path.realpath(self._root / path), os.path.realpath(self._root))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
