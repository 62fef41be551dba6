"""Which patterns were approved as a skill or rejected. The files name lessons, since a candidate's name drifts."""

import re
from collections.abc import Callable

from gitkb.lessons.state.former_ids import former_ids
from gitkb.store.cache import uses_cache
from gitkb.store.config import DISCARDS_DIR
from gitkb.store.mirror import MIRROR_SCHEMA, mirror
from gitkb.store.project import Project
from gitkb.text.keys import ID_PATTERN
from gitkb.text.plain import decode

REJECTION_PREFIX = "candidate-"
MEMBERS_KEY = "gitkb-lessons"
"""In a rejection's front matter, and under `metadata` in a skill's."""

# Cached, because a hook cannot afford to import a YAML parser each time.
_SCHEMA = f"""{MIRROR_SCHEMA}
CREATE TABLE IF NOT EXISTS members (folder TEXT, name TEXT, member TEXT);
"""


@uses_cache
def decided_members(project: Project) -> set[str]:
    members = _members_in_folder(project, DISCARDS_DIR, _is_rejection)
    for folder in project.config.skill_dirs:
        members |= _members_in_folder(project, folder, _is_skill)
    former = former_ids(project) if members else {}
    return members | {former[member] for member in members & former.keys()}


def member_key(lesson_id: str) -> str:
    """Gives one word, although a hand-written page's id is its file's stem."""
    return re.sub(r"[^\w.-]", "-", lesson_id.lower())


def _is_rejection(name: str) -> bool:
    return name.lower().startswith(REJECTION_PREFIX)


def _is_skill(name: str) -> bool:
    return name.lower().endswith("/skill.md")


def _members_in_folder(project: Project, folder: str, is_decision: Callable[[str], bool]) -> set[str]:
    db = project.cache.database("decided", _SCHEMA)

    def forget(name: str) -> None:
        db.execute("DELETE FROM members WHERE folder = ? AND name = ?", (folder, name))

    def learn(name: str, data: bytes | None) -> None:
        if data and is_decision(name):
            rows = [(folder, name, member) for member in members_in(decode(data))]
            db.executemany("INSERT INTO members VALUES (?, ?, ?)", rows)

    mirror(project, db, folder, project.root / folder, forget=forget, learn=learn)
    return {member for (member,) in db.execute("SELECT member FROM members WHERE folder = ?", (folder,))}


def members_in(text: str) -> list[str]:
    """Reads the lesson ids in a skill or a rejection."""
    from gitkb.store import frontmatter

    text = text.lower()
    if MEMBERS_KEY not in text:
        return []
    meta = frontmatter.parse_leniently(text).meta
    if meta is None:  # A broken header does not take the decision back.
        return re.findall(rf"\b{ID_PATTERN}\b", text)
    nested = meta.get("metadata")
    fields = meta | nested if isinstance(nested, dict) else meta
    return re.findall(r"[\w.-]+", str(fields.get(MEMBERS_KEY) or ""))
