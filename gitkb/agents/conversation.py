"""Remembers what a conversation has been told, in small files that hooks running at once can claim."""

import os
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress

from gitkb.git.repository import Repository

_KEPT_SECONDS = 30 * 24 * 3600


class Conversation:
    def __init__(self, repo: Repository, session: str, agent: str = "") -> None:
        """A subagent shares its parent's session, but has heard nothing that the parent has."""
        # In the common folder, since an agent may move to another worktree in mid-conversation.
        self._all = repo.common_dir / "gitkb" / "conversations"
        self.name = _file_name(f"{session} {agent}")
        self._folder = self._all / self.name
        self._notes = self._folder.with_suffix(".notes")  # These outlast a compaction.
        self._is_named = bool(session)
        self.main: Conversation = Conversation(repo, session) if agent else self

    def claim(self, ids: Sequence[str]) -> bool:
        """Tells whether none of these was told before, and notes them as told."""
        if not self._is_named:  # Or all conversations without a name would count as one.
            return True
        paths = [self._folder / _file_name(id_) for id_ in ids]
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if any(map(os.path.exists, paths)):
                return False
            for path in paths:
                path.touch(exist_ok=False)
        except FileExistsError:
            return False
        except OSError:  # In a read-only repository, a lesson told twice is better than none.
            return True
        return True

    def claim_note(self, name: str, text: str = "") -> bool:
        """Writes a note unless it is there, and says whether it did. Where nothing can be kept, it never does."""
        return self._write_note(name, text, "x")

    def add_note(self, name: str, text: str) -> None:
        self._write_note(name, text, "a")

    def note(self, name: str) -> str:
        try:
            return (self._notes / _file_name(name)).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""

    def drop_note(self, name: str) -> None:
        with suppress(OSError):
            (self._notes / _file_name(name)).unlink()

    def _write_note(self, name: str, text: str, mode: str) -> bool:
        if not self._is_named:
            return False
        try:
            self._notes.mkdir(parents=True, exist_ok=True)
            with open(self._notes / _file_name(name), mode, encoding="utf-8", errors="replace") as file:
                file.write(text)
        except OSError:
            return False
        return True

    def forget(self) -> None:
        import shutil

        shutil.rmtree(self._folder, ignore_errors=True)

    def forget_old_ones(self) -> None:
        import shutil

        with suppress(OSError):
            for folder in self._all.iterdir():
                if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)


def _file_name(text: str) -> str:
    readable = "".join(character for character in text[:60] if character.isascii() and character.isalnum())
    return f"{readable}-{zlib.crc32(text.encode(errors='replace')):08x}"
