"""Tells the lessons of the files that an agent reads."""

from collections.abc import Iterator

from gitkb.agents.behaviours.recalling import CONSIDERED_PER_FILE, LESSONS_PER_FILE, MAX_FILES, remind
from gitkb.agents.events import Read
from gitkb.agents.turn import Turn
from gitkb.recall.anchors import anchored_to


def on_read(turn: Turn, read: Read) -> Iterator[str]:
    files = read.files[:MAX_FILES]
    turn = turn.in_worktree_of(files[0].path)
    paths = turn.paths(file.path for file in files)
    if paths and any(file.lines for file in files):
        from gitkb.agents.behaviours.places import near_reads

        yield remind(turn, lambda index: near_reads(turn, index, files), LESSONS_PER_FILE)
    elif paths:
        yield remind(turn, lambda index: anchored_to(index, paths, CONSIDERED_PER_FILE), LESSONS_PER_FILE)
