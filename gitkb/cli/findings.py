"""Shows lint findings, in the `path:line:` form that editors can follow."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gitkb.cli.output import Line, Output, styled
from gitkb.store.lint import Finding, has_errors
from gitkb.text.plain import counted

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_NOUNS = {"error": "error", "warning": "warning", "info": "note"}


def show_findings(findings: Sequence[Finding], out: Output) -> int:
    """Prints the findings and their totals, and gives the exit status."""
    out.show({"findings": findings}, lambda _: finding_lines(findings))
    if findings and not out.json:
        totals = Counter(finding.severity for finding in findings)
        out.note(", ".join(counted(total, _NOUNS[severity]) for severity, total in sorted(totals.items())))
    return int(has_errors(findings))


def finding_lines(findings: Sequence[Finding]) -> Iterator[Line]:
    for finding in findings:
        severity = styled(f"{finding.severity}: ", _COLOURS[finding.severity])
        yield [f"{finding.path}:{finding.line}: ", severity, finding.message, styled(f" [{finding.check}]", "dim")]
        if finding.hint:
            yield styled(f"  hint: {finding.hint}", "dim")
