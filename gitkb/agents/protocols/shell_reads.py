"""Finds the files that a shell command prints, and which of their lines."""

import os
import re

from gitkb.agents.events import FileRead
from gitkb.agents.shell import git_action, simple_commands

_PRINTERS = {"cat", "head", "tail", "nl", "less", "more", "bat", "tac", "Get-Content"}
_FILTERS = {"sed", "awk", "grep", "egrep", "rg"}  # These take a script or a pattern before their files.


def files_read(command: str, folder: str = "") -> list[FileRead]:
    """Gives every word that may be such a file. Those that name no file, such as an option's value, do no harm."""
    reads: list[FileRead] = []
    previous = ""
    for program, *arguments in simple_commands(command):
        operands = [word for word in arguments if not word.startswith("-")]
        if program == "cd" and operands:
            folder = os.path.join(folder, operands[0])
        elif program == "git":
            reads += [FileRead(os.path.join(folder, name)) for name in _printed_by_git(arguments)]
        elif program in _PRINTERS or program in _FILTERS:
            lines = _lines(program, " ".join(arguments))
            names = operands[1:] if program in _FILTERS else operands
            names = [name for name in names if not name.isdigit()]
            reads += [FileRead(os.path.join(folder, name), lines) for name in names]
            if reads and not names and previous in ("cat", "nl"):  # As in `nl a.py | sed -n 5,9p`.
                reads[-1] = reads[-1]._replace(lines=lines)
        previous = program
    return reads


def _printed_by_git(arguments: list[str]) -> list[str]:
    match git_action(["git", *arguments]):
        case ["show", *names]:
            return [name.partition(":")[2] for name in names if ":" in name and not name.startswith("-")]
        case ["blame", *_, name]:
            return [name]
    return []


def _lines(program: str, arguments: str) -> range | None:
    if program == "sed":
        span = re.search(r"(?:^| )(\d{1,9})(?:,(\d{1,9}))?p\b", arguments)
        if span:
            return range(int(span[1]), int(span[2] or span[1]) + 1)
    if program == "head":
        count = re.search(r"(?:^| )(?:-n ?|--lines=|-)(\d{1,9})\b", arguments)
        return range(1, int(count[1] if count else 10) + 1)
    return None
