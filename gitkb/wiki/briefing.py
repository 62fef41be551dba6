"""What an agent is told about the wiki when it starts. The start-up hook imports this."""

import re

from gitkb.errors import GitkbError
from gitkb.store.files import inside, read_limited
from gitkb.store.project import Project
from gitkb.text.plain import decode
from gitkb.wiki.location import BASELINE, find_vault

MAX_BASELINE_BYTES = 8 << 20


def baseline_summary(project: Project) -> str | None:
    """Only a version and a date are taken from the file, since its text would otherwise speak to the agent."""
    vault = find_vault(project)
    if vault is None:
        return None
    try:
        text = decode(read_limited(inside(vault, BASELINE), MAX_BASELINE_BYTES))
    except (GitkbError, OSError):
        text = ""
    summary = "This repository has a cited wiki of outside sources, which `gitkb wiki query QUESTION` answers from."
    if version := re.search(r"""(?m)^(?!schema)\w{0,40}version: *["']?(\d[\d.]{0,20})""", text):
        updated = re.search(r"""(?m)^updated: *["']?(\d{4}-\d\d-\d\d)""", text)
        summary += f" Its baseline is version {version[1]}" + (f", as of {updated[1]}." if updated else ".")
    return summary
