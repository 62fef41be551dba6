"""Tells the lessons of the files that an agent changes."""

from collections.abc import Iterator

from gitkb.agents.behaviours.guarding import check_files
from gitkb.agents.behaviours.recalling import LESSONS_PER_FILE, MAX_FILES, remind
from gitkb.agents.events import Edit, FileEdit
from gitkb.agents.turn import Turn


def on_edit(turn: Turn, edit: Edit) -> Iterator[str]:
    files = edit.files[:MAX_FILES]
    turn = turn.in_worktree_of(files[0].path)
    yield check_files(turn, files, is_made=edit.is_made)
    yield _lessons(turn, files)


def _lessons(turn: Turn, files: list[FileEdit]) -> str:
    paths = turn.paths(file.path for file in files)
    if not paths:
        return ""
    from gitkb.agents.behaviours.places import near_edits

    return remind(turn, lambda index: near_edits(turn, index, files), LESSONS_PER_FILE)
