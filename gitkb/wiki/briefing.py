"""What an agent is told about the wiki when it starts. The start-up hook imports this."""

from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.store.files import inside, read_limited
from gitkb.store.project import Project
from gitkb.text.plain import decode
from gitkb.wiki.location import BASELINE, find_vault

MAX_BASELINE_BYTES = 8 << 20
_ABOUT = "This repository has a cited wiki of outside sources, which `gitkb wiki query QUESTION` answers from."


def baseline_summary(project: Project) -> str | None:
    vault = find_vault(project)
    if vault is None:
        return None
    try:
        return _ABOUT + _version_and_date(vault)
    except (GitkbError, OSError):
        return _ABOUT


def _version_and_date(vault: Path) -> str:
    """Takes only numbers from the file, since its text would otherwise speak to the agent."""
    from gitkb.wiki.reading.versions import parse_version
    from gitkb.wiki.storage.pages import Page

    page = Page.parse(BASELINE, decode(read_limited(inside(vault, BASELINE), MAX_BASELINE_BYTES)))
    fields = (key for key in page.meta if key.endswith("version") and key != "schema_version")
    version = parse_version(page.text(next(fields, "")))
    if version is None:
        return ""
    as_of = f", as of {page.updated}" if page.updated else ""
    return f" Its baseline is version {'.'.join(map(str, version))}{as_of}."
