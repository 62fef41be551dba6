"""Guesses a page's phases, severity and source from its lesson alone when nobody stated them."""

import re
from typing import Any

from gitkb.lessons.model import Mention
from gitkb.text.urls import find_urls

_HIGH_SEVERITY = (
    r"\b(?:data loss|los[te]|corrupt|leak|outage|crash|deadlock|breach|vulnerab|inject|billed|charged|expos|went down)"
    r"|消失|破損|漏洩|漏えい|障害|停止|二重|脆弱|クラッシュ|デッドロック"
)
_LOW_SEVERITY = r"\b(?:typo|cosmetic|warning|flaky|lint|noisy)|誤字|警告|表記"
_CLUES_BY_PHASE = {
    "specifications": r"\b(?:requirement|specification|unspecified|acceptance criteria)|仕様|要件",
    "design": r"\b(?:design|architect|schema|race|concurren|idempoten|contract|circular|deadlock)|設計|競合|冪等|循環",
    "tasks": r"\b(?:task order|planning|estimate)|タスク分割|計画",
}


def guess_details(mention: Mention) -> dict[str, Any]:
    if mention.type == "pattern":
        return {"phases": ["design", "impl"]}
    if mention.type == "incident":
        text = mention.text.lower()
        return {"discovered_phase": "impl", "should_detect_at": _earliest_phase(text), "severity": _severity(text)}
    urls = find_urls(f"{mention.text}\n{mention.explanation}")
    return {
        "last_verified": mention.date[:10] if mention.date else None,
        "source": urls[0] if urls else None,
    }


def _earliest_phase(text: str) -> str:
    for phase, clues in _CLUES_BY_PHASE.items():
        if re.search(clues, text):
            return phase
    return "impl"


def _severity(text: str) -> str:
    if re.search(_HIGH_SEVERITY, text):
        return "high"
    if re.search(_LOW_SEVERITY, text):
        return "low"
    return "medium"
