"""Reads the `apply_patch` format, in which OpenAI's models write their edits."""

import os
import re

from gitkb.agents.events import FileEdit, Replacement

_FILE_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_HUNK_HEADER = re.compile(r"^@@.*\n?", re.MULTILINE)
_CHANGE_OF_FOLDER = re.compile(r"""cd (['"]?)(.+?)\1 *&&""")  # The shell's form may start with one.


def patch_edits(patch: str) -> list[FileEdit]:
    body = patch.replace("\r\n", "\n").partition("\n*** End Patch")[0]
    _, *parts = _FILE_HEADER.split(body)
    moved = _CHANGE_OF_FOLDER.match(patch)
    folder = moved[2] if moved else ""
    edits = []
    for action, path, changes in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        if action == "Update":
            replacements = [_replacement(hunk) for hunk in _HUNK_HEADER.split(changes)]
            replacements = [each for each in replacements if each.old != each.new]
        else:
            replacements = [Replacement(None, _replacement(changes).new)]
        edits.append(FileEdit(os.path.join(folder, path.strip()), replacements))
    return edits


def _replacement(hunk: str) -> Replacement:
    """Gives a hunk with its context on both sides. With no context, `old` is empty and the lines go at the end."""
    if not hunk:
        return Replacement("", "")
    old, new = [], []
    for line in hunk.removesuffix("\n").split("\n"):
        mark, text = line[:1], line[1:] + "\n"
        if mark in ("-", " ", ""):
            old.append(text)
        if mark in ("+", " ", ""):
            new.append(text)
    return Replacement("".join(old), "".join(new))
