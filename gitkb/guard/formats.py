"""Writes findings for CI: as GitHub's annotations, as SARIF, or as Markdown for a comment on a pull request."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from gitkb.guard.findings import GuardFinding
from gitkb.text.markdown import code, inline
from gitkb.text.plain import counted, printable
from gitkb.version import __version__

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULES = {
    "undoes-fix": "A change takes out what a lesson's commit added, or puts back what it removed.",
    "guard": "An added line matches the guard of a lesson.",
}
_MAX_IN_COMMENT = 50  # A forge takes about 65,000 characters.


def as_annotations(findings: Sequence[GuardFinding]) -> str:
    lines = []
    for finding in findings:
        place = f"file={_escaped(finding.path, ':,')},line={finding.line},title=gitkb {finding.check}"
        message = _escaped(printable(f"{finding.message}\n{finding.hint}"))
        lines.append(f"::{finding.severity} {place}::{message}\n")
    return "".join(lines)


def _escaped(text: str, separators: str = "") -> str:
    for character in f"%\r\n{separators}":
        text = text.replace(character, f"%{ord(character):02X}")
    return text


def as_sarif(findings: Sequence[GuardFinding]) -> str:
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    tool = {"driver": {"name": "gitkb", "version": __version__, "rules": rules}}
    run = {"tool": tool, "results": [_sarif_result(finding) for finding in findings]}
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_result(finding: GuardFinding) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": quote(finding.path)}, "region": {"startLine": finding.line}}
    # In SARIF's plain text, `[words](target)` is a link.
    text = finding.message.replace("](", "] (")
    return {
        "ruleId": finding.check,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "properties": {"lesson": finding.lesson, "commit": finding.commit},
    }


def as_markdown(findings: Sequence[GuardFinding]) -> str:
    """Gives no text when there is no finding, so that a script can skip the comment."""
    if not findings:
        return ""
    lines = [f"### gitkb: {counted(len(findings), 'recorded mistake')} coming back", ""]
    for finding in findings[:_MAX_IN_COMMENT]:
        place = code(f"{finding.path}:{finding.line}")
        # A zero-width space keeps `@name` from notifying anybody.
        message = inline(finding.message).replace("@", "@\u200b")
        lines.append(f"- **{finding.severity}** at {place}: {message}")
    if len(findings) > _MAX_IN_COMMENT:
        lines.append(f"- and {len(findings) - _MAX_IN_COMMENT:,} more")
    lines += ["", "If a line is right, put `gitkb: allow ID` on it. `Supersedes: ID` in a message retires a lesson."]
    return "\n".join(lines) + "\n"


FORMATS = {"github": as_annotations, "sarif": as_sarif, "markdown": as_markdown}
