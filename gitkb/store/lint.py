"""The lint engine. A rule is a function that yields problems; each feature lists its own rules."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from gitkb.errors import GitkbError

Severity = Literal["error", "warning", "info"]
Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Finding:
    check: str
    severity: Severity
    path: str
    line: int
    message: str
    hint: str | None = None


class Problem(NamedTuple):
    path: str
    message: str
    line: int = 1
    hint: str | None = None
    severity: Severity | None = None  # When it differs from the rule's.


class Rule(NamedTuple, Generic[Subject]):
    name: str
    severity: Severity
    check: Callable[[Subject], Iterable[Problem]]


def run_rules(rules: Sequence[Rule[Subject]], subject: Subject, only: Collection[str] | None = None) -> list[Finding]:
    findings = []
    for rule in rules:
        if only is not None and rule.name not in only:
            continue
        for problem in rule.check(subject):
            severity = problem.severity or rule.severity
            findings.append(Finding(rule.name, severity, problem.path, problem.line, problem.message, problem.hint))
    return sorted(findings, key=lambda finding: (finding.path, finding.line))


def chosen_checks(names: Iterable[str] | None, known: Collection[str]) -> set[str] | None:
    """Gives the checks that the user asked for, or None for all of them."""
    if names is None:
        return None
    chosen = {name.strip().lower() for name in names} - {""}
    unknown = sorted(chosen - set(known))
    if unknown:
        raise GitkbError(f"there is no check named '{unknown[0]}'", hint=f"the checks are: {', '.join(known)}")
    return chosen or None


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)
