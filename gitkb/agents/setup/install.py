"""Puts gitkb into a project's agent files, and takes it out again. It commits nothing.

Taking out is the reverse of putting in, so it works in any clone.
"""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from gitkb.agents.setup import files
from gitkb.agents.setup.layouts import LAYOUTS, LOCAL_SETTINGS, SHARED_SETTINGS, Entry, Layout
from gitkb.agents.setup.paragraph import Paragraph
from gitkb.agents.setup.record import Record
from gitkb.agents.setup.server_entries import MCP_KEY, NoServer, Server
from gitkb.bundled import bundled
from gitkb.errors import GitkbError
from gitkb.store.project import Project
from gitkb.text.plain import unix_lines


@dataclass(frozen=True)
class Changes:
    changed: list[str]
    kept: list[str]  # Where somebody has edited a skill or the server's entry, which is left as it is.
    removed: list[str] = field(default_factory=list)  # By install.


def install(project: Project, agent: str = "claude", *, local: bool = False, mcp: bool = True) -> Changes:
    """With `local`, the hooks go into this user's own settings. Nothing is written unless every file can be."""
    if local and agent != "claude":
        raise GitkbError("--local is for Claude Code alone", hint="leave it out; the hooks are silent without gitkb")
    layout, record = LAYOUTS[agent], Record(project)
    planned: dict[str, str | None] = {}
    removed = ["AGENTS.md"] if _hides_instructions(project, layout) else []
    for path, entries in _entries(project, layout, local, leaving=removed).items():
        old = files.read(project, path)
        new = _with_gitkb(record, path, old, entries if mcp else _without_server(entries))
        if new == old:
            continue
        if new is None:
            removed.append(path)
        else:
            planned[path] = new
    kept = []
    for path, shipped in _own_files(_skill_folders(project, layout), [layout]).items():
        old = files.read(project, path)
        if old is not None and not _is_as_written(record, path, old, shipped):
            kept.append(path)
        elif old is None or unix_lines(old) != shipped:
            planned[path] = shipped
            record.note(path, shipped)
        else:
            record.note(path, old)
    if local:
        _keep_out_of_commits(project, record)
    record.save()
    files.write(project, planned | dict.fromkeys(removed))
    _warn_of_missing_parts(project, layout, mcp)
    return Changes(list(planned), kept, removed)


def uninstall(project: Project) -> Changes:
    """Takes gitkb out of every agent's files."""
    record = Record(project)
    planned: dict[str, str | None] = {}
    kept = []
    for path, entries in _all_entries().items():
        old = files.read_if_inside(project, path)
        new = _without_gitkb(record, path, old, entries)
        if new != old:
            planned[path] = new
        if MCP_KEY in (new or "") and any(isinstance(entry, Server) for entry in entries):
            kept.append(path)
    folders = [*project.config.skill_dirs, *(folder for each in LAYOUTS.values() for folder in each.skill_folders)]
    for path, shipped in _own_files(folders, LAYOUTS.values()).items():
        old = files.read_if_inside(project, path)
        if old is not None and _is_as_written(record, path, old, shipped):
            planned[path] = None
        elif old is not None:
            kept.append(path)
    files.write(project, planned)
    if record.has_exclusion:
        project.repo.stop_excluding(LOCAL_SETTINGS)
    record.delete()
    return Changes(list(planned), kept)


def _entries(project: Project, layout: Layout, local: bool, leaving: Iterable[str]) -> dict[str, Sequence[Entry]]:
    entries = dict(layout.entries)
    if local:
        entries[LOCAL_SETTINGS] = entries.pop(SHARED_SETTINGS)
    present = [path for path in layout.instructions if (project.root / path).exists() and path not in leaving]
    if not present:
        instructions = "AGENTS.md" if "AGENTS.md" in layout.instructions else layout.instructions[0]
    elif "AGENTS.md" in present and "@AGENTS.md" in (files.read(project, present[0]) or ""):
        instructions = "AGENTS.md"
    else:
        instructions = present[0]
    return entries | {instructions: [Paragraph()]}


def _all_entries() -> dict[str, Sequence[Entry]]:
    entries: dict[str, Sequence[Entry]] = {}
    for layout in LAYOUTS.values():
        entries |= layout.entries
        entries |= {path: [Paragraph()] for path in layout.instructions}
    return entries | {LOCAL_SETTINGS: entries[SHARED_SETTINGS]}


def _hides_instructions(project: Project, layout: Layout) -> bool:
    """Finds an AGENTS.md that holds only our paragraph, and so keeps the team's CLAUDE.md from OpenCode."""
    if "CLAUDE.md" not in layout.instructions or os.path.islink(project.root / "CLAUDE.md"):
        return False
    theirs, ours = files.read(project, "CLAUDE.md"), files.read(project, "AGENTS.md")
    if not theirs or not ours or "@AGENTS.md" in theirs or os.path.islink(project.root / "AGENTS.md"):
        return False
    return not Paragraph().remove(ours)


def _without_server(entries: Sequence[Entry]) -> list[Entry]:
    return [NoServer(entry) if isinstance(entry, Server) else entry for entry in entries]


def _with_gitkb(record: Record, path: str, old: str | None, entries: Sequence[Entry]) -> str | None:
    """Gives the file's new text, and notes the old one if taking gitkb out would not bring it back."""
    new = files.edited(path, old, [entry.add for entry in entries])
    if old and new is None:  # It held the server alone, but may have been there before that.
        new = record.original(path, old)
    if new is not None and new != old:
        original = _without_gitkb(record, path, old, entries)
        is_reversible = files.edited(path, new, [entry.remove for entry in entries]) == original
        record.note(path, new, None if is_reversible else original)
    return new


def _without_gitkb(record: Record, path: str, text: str | None, entries: Sequence[Entry]) -> str | None:
    if text is None or "gitkb" not in text:  # Other files need not even be well formed.
        return text
    original = record.original(path, text)
    return files.edited(path, text, [entry.remove for entry in entries]) if original is None else original


def _skill_folders(project: Project, layout: Layout) -> Sequence[str]:
    return project.config.skill_dirs if _reads_approved_skills(project, layout) else layout.skill_folders[:1]


def _reads_approved_skills(project: Project, layout: Layout) -> bool:
    ours = {os.path.realpath(project.root / folder) for folder in project.config.skill_dirs}
    return any(os.path.realpath(project.root / folder) in ours for folder in layout.skill_folders)


def _own_files(skill_folders: Sequence[str], layouts: Iterable[Layout]) -> Mapping[str, str]:
    """Gives the text of each file that is wholly gitkb's, by the path where it goes."""
    templates = {path: bundled(name) for layout in layouts for path, name in layout.own_files.items()}
    skills = bundled("templates/skills")
    for file in sorted(path for path in skills.rglob("*") if path.is_file()):
        for folder in skill_folders:
            templates[f"{folder}/{file.relative_to(skills).as_posix()}"] = file
    return {path: file.read_text(encoding="utf-8") for path, file in templates.items()}


def _is_as_written(record: Record, path: str, text: str, shipped: str) -> bool:
    return unix_lines(text) == shipped or record.wrote(path, text)


def _keep_out_of_commits(project: Project, record: Record) -> None:
    repo = project.repo
    if repo.is_tracked(LOCAL_SETTINGS):
        project.reporter.warn(f"{LOCAL_SETTINGS} is tracked; to keep it to yourself, run 'git rm --cached' on it")
    if repo.git.attempt("check-ignore", "--quiet", "--no-index", LOCAL_SETTINGS).returncode:
        repo.exclude(LOCAL_SETTINGS)
        record.note_exclusion()


def _warn_of_missing_parts(project: Project, layout: Layout, mcp: bool) -> None:
    from importlib.util import find_spec

    if not shutil.which("gitkb"):
        project.reporter.warn("'gitkb' is not on PATH, where the agent will look for it")
    if mcp and not find_spec("mcp"):
        from gitkb.extras import install_command

        project.reporter.warn(f"the MCP server needs an extra; run: {install_command('mcp')}")
    if not _reads_approved_skills(project, layout):
        project.reporter.warn(
            f"{layout.title} will not see the skills that you approve "
            f"until skill_dirs in .gitkb/config.toml lists {layout.skill_folders[0]}"
        )
