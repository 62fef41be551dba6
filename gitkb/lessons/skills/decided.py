"""Which patterns were approved as a skill or rejected. The files name lessons, since a candidate's name drifts."""

import re

from gitkb.lessons.state.catalog import discards
from gitkb.store.mirror import Folder
from gitkb.store.project import Project
from gitkb.text.plain import decode

REJECTION_PREFIX = "candidate-"
REWORDED_AS = "reworded as "
"""In a discard file, before the id that the lesson goes by since a review edited it."""
MEMBERS_KEY = "gitkb-lessons"
"""In a rejection's front matter, and under `metadata` in a skill's."""


def decided_members(project: Project) -> set[str]:
    gone = discards(project)
    texts = [text for stem, text in gone.items() if stem.startswith(REJECTION_PREFIX)]
    for name in project.config.skill_dirs:
        folder = Folder(project, project.root / name)
        skills = [path for path in folder.stamps if path.lower().endswith("/skill.md")]
        texts += [decode(data) for _, data in folder.read(skills) if data]
    members = {member for text in texts for member in _members(text)}
    return members | {new for old in members & gone.keys() for new in re.findall(rf"{REWORDED_AS}(\w+)", gone[old])}


def member_key(lesson_id: str) -> str:
    """One word, although a hand-written page's id is its file's stem."""
    return re.sub(r"[^\w.-]", "-", lesson_id.lower())


def _members(text: str) -> list[str]:
    """Read without a YAML parser, which a hook cannot afford to import. A formatter may have wrapped the value."""
    value = text.lower().partition(f"{MEMBERS_KEY}:")[2]
    return re.findall(r"[\w.-]+", re.split(r"\n(?:---|[^\n:]*:)", value, maxsplit=1)[0])
