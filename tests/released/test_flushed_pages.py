"""Pins the name and bytes of what flush writes today, so that neither changes by accident.

To change them on purpose, run this file with UPDATE_PINNED_PAGES=1, and read the diff of `flushed-today/`.
"""

import os
import shutil
from pathlib import Path

import pytest

PINNED = Path(__file__).with_name("flushed-today")


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("release", [PINNED.with_name("format-1")], ids=["format-1"])
def test_flush_writes_exactly_the_pinned_pages(upgraded):
    (upgraded.path / ".gitkb/buffer.md").unlink()
    upgraded.git("switch", "-qc", "again", "before-flush")
    upgraded.gitkb("flush")
    if os.environ.get("UPDATE_PINNED_PAGES"):
        shutil.rmtree(PINNED)
        shutil.copytree(upgraded.path / "knowledge", PINNED)
    assert files_in(upgraded.path / "knowledge") == files_in(PINNED)
