"""Lessons written in commit messages become pages and skills, and come back when they matter.

The names in `__all__` are the whole public API. Everything else may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gitkb.version import __version__

if TYPE_CHECKING:
    from gitkb.api import KnowledgeBase
    from gitkb.errors import GitkbError
    from gitkb.lessons.actions.flush import FlushResult
    from gitkb.lessons.records import Candidate, Lesson, Source
    from gitkb.recall.hits import Hit
    from gitkb.store.lint import Finding

__all__ = [
    "Candidate",
    "Finding",
    "FlushResult",
    "GitkbError",
    "Hit",
    "KnowledgeBase",
    "Lesson",
    "Source",
    "__version__",
]

# Every hook imports this package, so its names load on first use.
_HOMES = {
    "Candidate": "lessons.records",
    "Finding": "store.lint",
    "FlushResult": "lessons.actions.flush",
    "GitkbError": "errors",
    "Hit": "recall.hits",
    "KnowledgeBase": "api",
    "Lesson": "lessons.records",
    "Source": "lessons.records",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gitkb' has no attribute '{name}'")
    return getattr(import_module(f"gitkb.{_HOMES[name]}"), name)
