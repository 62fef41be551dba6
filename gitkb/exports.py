"""The records of the public API. Each loads on first use, so that naming one in an annotation costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitkb.guard.findings import GuardFinding
    from gitkb.lessons.actions.add import Added
    from gitkb.lessons.actions.capture import Captured
    from gitkb.lessons.actions.discard import Discarded
    from gitkb.lessons.actions.edit import Edited
    from gitkb.lessons.actions.flush import FlushResult
    from gitkb.lessons.actions.fold import Folded
    from gitkb.lessons.actions.recover import Recovered
    from gitkb.lessons.actions.review import Decision, Reviewed
    from gitkb.lessons.actions.skill_decisions import Approved, Rejected
    from gitkb.lessons.mining.deciding import Mined
    from gitkb.lessons.records import Buffer, Candidate, Lesson, Source, Wording
    from gitkb.recall.hits import Hit, Shown
    from gitkb.recall.impact.report import Impact, LessonImpact
    from gitkb.store.lint import Finding

__all__ = [
    "Added",
    "Approved",
    "Buffer",
    "Candidate",
    "Captured",
    "Decision",
    "Discarded",
    "Edited",
    "Finding",
    "FlushResult",
    "Folded",
    "GuardFinding",
    "Hit",
    "Impact",
    "Lesson",
    "LessonImpact",
    "Mined",
    "Recovered",
    "Rejected",
    "Reviewed",
    "Shown",
    "Source",
    "Wording",
]

_MODULE_OF = {
    "Added": "lessons.actions.add",
    "Approved": "lessons.actions.skill_decisions",
    "Buffer": "lessons.records",
    "Candidate": "lessons.records",
    "Captured": "lessons.actions.capture",
    "Decision": "lessons.actions.review",
    "Discarded": "lessons.actions.discard",
    "Edited": "lessons.actions.edit",
    "Finding": "store.lint",
    "FlushResult": "lessons.actions.flush",
    "Folded": "lessons.actions.fold",
    "GuardFinding": "guard.findings",
    "Hit": "recall.hits",
    "Impact": "recall.impact.report",
    "Lesson": "lessons.records",
    "LessonImpact": "recall.impact.report",
    "Mined": "lessons.mining.deciding",
    "Recovered": "lessons.actions.recover",
    "Rejected": "lessons.actions.skill_decisions",
    "Reviewed": "lessons.actions.review",
    "Shown": "recall.hits",
    "Source": "lessons.records",
    "Wording": "lessons.records",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gitkb.exports' has no attribute '{name}'")
    return getattr(import_module(f"gitkb.{_MODULE_OF[name]}"), name)
