"""Gathers the metadata of a lesson's type. A page states only what somebody gave."""

import re
from collections.abc import Iterable, Sequence

from gitkb.lessons.model import Mention
from gitkb.text.urls import find_urls

_CLUES_BY_PHASE = {
    "specifications": r"\b(?:requirement|specification|unspecified|acceptance criteria)|仕様|要件",
    "design": r"\b(?:design|architect|schema|race|concurren|idempoten|contract|circular|deadlock)|設計|競合|冪等|循環",
    "tasks": r"\b(?:task order|planning|estimate)|タスク分割|計画",
}


def stated_details(mentions: Sequence[Mention]) -> dict[str, str | None]:
    """Takes each value from the latest mention that gives it. A reference's source is a URL in the lesson itself."""
    first = mentions[0]
    if first.type == "incident":
        return {
            "discovered_phase": _last(mention.discovered_at for mention in mentions),
            "should_detect_at": _last(mention.detect_at for mention in mentions),
            "severity": _last(mention.severity for mention in mentions),
        }
    if first.type == "reference":
        return {"source": next(iter(find_urls(first.text)), None)}
    return {}


def guess_phase(text: str) -> str:
    """Guesses when an incident could first have been caught. That may select it, and is never printed."""
    for phase, clues in _CLUES_BY_PHASE.items():
        if re.search(clues, text.lower()):
            return phase
    return "impl"


def _last(values: Iterable[str]) -> str | None:
    given = [value for value in values if value]
    return given[-1] if given else None
