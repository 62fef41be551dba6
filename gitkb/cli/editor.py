"""Lets a person edit text in the editor that git would open."""

import subprocess
import tempfile
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.store.files import read_limited
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.text.plain import decode


def edit_text(repo: Repository, text: str, file_name: str) -> str:
    editor = repo.git.text("var", "GIT_EDITOR")
    with tempfile.TemporaryDirectory(prefix="gitkb-") as folder:
        path = Path(folder, file_name)
        path.write_text(text, encoding="utf-8")
        # As in git, the setting is a shell command, and may hold arguments.
        status = subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path], check=False).returncode
        if status:
            raise GitkbError(f"the editor ({editor}) ended with status {status}", hint="the edit was not used")
        return decode(read_limited(path, MAX_PAGE_BYTES))
