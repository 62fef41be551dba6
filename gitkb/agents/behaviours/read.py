"""Tells the lessons of the files that an agent reads."""

from collections.abc import Iterator
from itertools import islice

from gitkb.agents.behaviours.recalling import CONSIDERED_PER_FILE, LESSONS_PER_FILE, MAX_FILES, remind
from gitkb.agents.events import FileRead, Read
from gitkb.agents.turn import Turn
from gitkb.recall.code.anchors import anchored_to


def on_read(turn: Turn, read: Read) -> Iterator[str]:
    files = list(islice(_expanded(turn.cwd, read.files), MAX_FILES))
    turn = turn.in_worktree_of(files[0].path)
    paths = turn.paths(file.path for file in files)
    if paths and any(file.lines for file in files):
        from gitkb.agents.behaviours.places import near_reads

        yield remind(turn, lambda index: near_reads(turn, index, files), LESSONS_PER_FILE)
    elif paths:
        yield remind(turn, lambda index: anchored_to(index, paths, CONSIDERED_PER_FILE), LESSONS_PER_FILE)


def _expanded(cwd: str, files: list[FileRead]) -> Iterator[FileRead]:
    """Puts the files that a pattern such as `src/*.py` matches in its place."""
    for file in files:
        names = []
        if "*" in file.path and "\0" not in file.path:
            from glob import iglob

            names = sorted(islice(iglob(file.path, root_dir=cwd), MAX_FILES))
        yield from (file._replace(path=name) for name in names or [file.path])
