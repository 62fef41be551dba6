"""Reads the comment that exempts a line from a lesson."""

import re

from gitkb.guard.model import CitedLesson
from gitkb.store.project import Project

_ALLOW = r"(?i)gitkb: *allow +([\w-]+(?:[ ,]+[\w-]+)*)"
_SHORTEST_PREFIX = 5


def is_allowed(project: Project, lesson: CitedLesson, code: str) -> bool:
    """Tells whether this code says `gitkb: allow ID`, with an id that its page has or had, or the start of one."""
    names = [name for listed in re.findall(_ALLOW, code) for name in re.split(r"[ ,]+", listed.lower())]
    prefixes = tuple(name for name in names if len(name) >= _SHORTEST_PREFIX)
    if not prefixes:
        return False
    from gitkb.lessons.state.former_ids import with_former_ids

    ids = with_former_ids(project, [lesson.id.lower(), *lesson.page_ids.split()])
    return any(id_.startswith(prefixes) for id_ in ids)
