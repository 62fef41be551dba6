"""Tells a patch's fix from its tests and scripts. A command that fails for want of those shows nothing."""

import posixpath
import re
from collections.abc import Sequence

from gitkb.explore.tickets.ticket_format import Ticket
from gitkb.explore.workspace.changes import Changes
from gitkb.explore.workspace.new_files import names_file
from gitkb.text.file_kinds import is_test

_REPRODUCTION = r"(?i)(?:^|/)(?:repro(?:duce|duction)?|poc)(?![a-z])"
_RUNNER = r"python[\d.]*|pytest|unittest|node|deno|bun|tsx|ruby|perl|php|lua|java|Rscript|(?:ba|da|z)?sh|source|run"
_BEFORE_A_SCRIPT = rf"(?:^\S+ |^|[;&|(]\s*|\b(?:{_RUNNER})\s+(?:-\S+\s+)*)(?:\./)?"


def fix_among(changes: Changes, ticket: Ticket, argv: Sequence[str], folder: str) -> list[str]:
    """Gives the changed files that are taken out for the run without the patch."""
    command = " ".join(argv)
    edited = [path for path in changes.paths if path not in changes.added]
    edited_code = [path for path in edited if not is_test(path)]
    new_code = []
    for path in changes.added:
        if is_test(path) or re.search(_REPRODUCTION, path):
            continue
        is_proposed = any(place.path == path for place in ticket.places) or names_file(ticket.fix, path)
        is_input = bool(edited_code) and names_file(command, path)
        is_run = _runs(command, posixpath.relpath(path, folder or "."))
        if is_proposed or not (is_input or is_run):
            new_code.append(path)
    # With no other change, an edit to an existing test is itself the fix.
    return [*edited_code, *new_code] or edited


def _runs(command: str, path: str) -> bool:
    stem, suffix = map(re.escape, posixpath.splitext(path))
    return re.search(rf"{_BEFORE_A_SCRIPT}{stem}(?:{suffix})?(?![\w./-])", command) is not None
