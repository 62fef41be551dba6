"""Lessons written in commit messages become pages and skills, and come back when they matter.

The names in `__all__` are the whole public API. Everything else may change in any release.
"""

from gitkb.version import __version__

TYPE_CHECKING = False  # Type checkers take it for true. Importing `typing` is left until `main` has tuned the process.
if TYPE_CHECKING:
    from gitkb.api import KnowledgeBase
    from gitkb.errors import GitkbError
    from gitkb.exports import (
        Added,
        Approved,
        Buffer,
        Candidate,
        Captured,
        Decision,
        Discarded,
        Edited,
        Finding,
        FlushResult,
        Folded,
        GuardFinding,
        Hit,
        Impact,
        Lesson,
        LessonImpact,
        Mined,
        Recovered,
        Rejected,
        Reviewed,
        Shown,
        Source,
        Wording,
    )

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
    "GitkbError",
    "GuardFinding",
    "Hit",
    "Impact",
    "KnowledgeBase",
    "Lesson",
    "LessonImpact",
    "Mined",
    "Recovered",
    "Rejected",
    "Reviewed",
    "Shown",
    "Source",
    "Wording",
    "__version__",
]

# Every hook imports this package, so its names load on first use. All but these two come from `exports`.
_MODULE_OF = {"GitkbError": "errors", "KnowledgeBase": "api"}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'gitkb' has no attribute '{name}'")
    module = _MODULE_OF.get(name, "exports")
    return getattr(import_module(f"gitkb.{module}"), name)
