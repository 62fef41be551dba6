"""What an installed shim runs, as `python -m gitkb.cli.shim STAGE ARGS`. Shims outlive upgrades: keep this name."""

import gc
import os
import sys
from collections.abc import Sequence

from gitkb.cli.output import Output, use_utf8
from gitkb.errors import GitkbError
from gitkb.git.repository import Repository
from gitkb.githooks.stages import run_stage
from gitkb.store.cache import CacheBusy
from gitkb.store.project import Project

# Python itself exits 1 when gitkb is gone, so a finding needs a status of its own.
_FINDING_STATUS = 86


def run_hook(stage: str, arguments: Sequence[str], out: Output) -> bool:
    """Tells whether the commit may go on. A fault of gitkb's own only warns."""
    findings = []
    try:
        if not os.environ.get("GITKB_OWN_COMMIT"):
            project = Project(Repository.discover(read_head=True), out, wait=False)
            findings = run_stage(project, stage, arguments, _read_stdin)
    except CacheBusy:
        pass  # The next hook or command catches up.
    except Exception as error:
        cause = error.message if isinstance(error, GitkbError) else f"{type(error).__name__}: {error}"
        out.warn(f"gitkb skipped its {stage} hook: {cause}")
    if out.json:
        out.show({"findings": findings}, lambda _: ())
    elif findings:
        from gitkb.cli.findings import finding_lines

        out.note(*finding_lines(findings))
    return not any(finding.severity == "error" for finding in findings)


def _read_stdin() -> str:
    return "" if os.isatty(0) else sys.stdin.read()


if __name__ == "__main__":
    gc.disable()
    use_utf8()
    passed = run_hook(sys.argv[1], sys.argv[2:], Output())
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0 if passed else _FINDING_STATUS)  # Freeing every module would cost half a Python start.
