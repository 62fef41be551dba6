"""`wiki init`. It overwrites nothing, so it is safe to repeat."""

import json
import os
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from gitkb.errors import GitkbError
from gitkb.git.command import Git
from gitkb.store import frontmatter
from gitkb.store.config import CONFIG_PATH, FORMAT, MAX_CONFIG_BYTES, parse_config
from gitkb.store.files import inside, read_limited, write_atomically
from gitkb.store.project import Project
from gitkb.store.templates import render_template
from gitkb.text.file_style import saved_like, with_lines
from gitkb.text.plain import decode
from gitkb.text.tokens import slug
from gitkb.version import __version__
from gitkb.wiki.approvals import Approvals
from gitkb.wiki.inbox import INBOX
from gitkb.wiki.location import BASELINE, POINTER, check_link, read_pointer, vault_folder
from gitkb.wiki.markup.language import FOLDERS
from gitkb.wiki.reading.versions import UNKNOWN, check_version, is_newer, parse_version, stated_version
from gitkb.wiki.settings import SCHEMA_VERSION
from gitkb.wiki.storage import baseline, index
from gitkb.wiki.storage.raws import RAW_FOLDERS
from gitkb.wiki.storage.vault import INDEX, LOCK, LOG, OVERVIEW, Vault
from gitkb.wiki.storage.views import refresh_views
from gitkb.wiki.writing.change import Change

_SCHEMA_SUMMARY = (
    "Every claim cites a raw snapshot, which never changes. A conflicting claim stands beside the old one."
)


@dataclass(frozen=True)
class Initialised:
    vault: str
    linked_to: str | None
    version: str
    schema_version: str
    created: list[str]
    commit: str | None


def init(
    project: Project, approvals: Approvals, *, link: str = "", profile: str = "", language: str = "", version: str = ""
) -> Initialised:
    check_version(version)
    folder = vault_folder(project)
    path = project.root / folder
    created = _link(project, folder, link) if link else []
    if path.is_symlink() and not path.is_dir():
        raise GitkbError(f"the link {folder} leads nowhere", hint="name the vault with --vault PATH")
    check_link(project, folder)
    created += _configure(project, {"profile": profile, "language": language})
    vault = Vault(project, path)
    for name in [*(f"raw/{each}" for each in RAW_FOLDERS), *(f"wiki/{each}" for each in FOLDERS.values())]:
        inside(path, name).mkdir(parents=True, exist_ok=True)
    is_separate = vault.repo.root != project.root
    change = Change(vault)
    _write_skeleton(change, keeps_views=not is_separate and vault.read(INDEX) is None)
    _write_baseline(change, approvals, version)
    created += _write_pointer(project, folder)
    commit = None
    if is_separate:
        commit = change.commit("init", "chore: llm-wiki init (schema v{schema})", schema=SCHEMA_VERSION)
    else:
        for name, contents in change.files().items():
            write_atomically(inside(path, name), contents)
            created.append(vault.shown(name))
        created += _keep_prettier_off_raws(project, folder)
    project.repo.exclude(INBOX)
    project.repo.forget()
    vault = Vault(project, path)
    refresh_views(vault)
    target = os.path.realpath(path) if is_separate else None
    return Initialised(folder, target, baseline.Baseline.read(vault).version, SCHEMA_VERSION, created, commit)


def _link(project: Project, folder: str, given: str) -> list[str]:
    target, path = Path(given).expanduser().resolve(), project.root / folder
    if target.is_relative_to(project.root) or project.root.is_relative_to(target):
        raise GitkbError(f"{given} overlaps this repository", hint="leave out --vault to keep the wiki here")
    if path.exists() and path.resolve() != target:
        raise GitkbError(f"{folder} exists already, and is not {given}", hint="move it away first")
    target.mkdir(parents=True, exist_ok=True)
    if not (target / ".git").exists():
        Git(target).run("init", "--quiet")
    if not path.exists():
        path.unlink(missing_ok=True)
        path.symlink_to(target, target_is_directory=True)
    return _add_lines(project, ".gitignore", [f"/{folder}", f"/{INBOX}"])


def _keep_prettier_off_raws(project: Project, folder: str) -> list[str]:
    has_settings = any(project.root.glob(".prettier*")) or any(project.root.glob("prettier.config.*"))
    manifest = project.root / "package.json"
    is_installed = manifest.is_file() and b'"prettier"' in manifest.read_bytes()
    return _add_lines(project, ".prettierignore", [f"{folder}/raw/"]) if has_settings or is_installed else []


def _add_lines(project: Project, name: str, lines: list[str]) -> list[str]:
    """Gives the file's name if it changed."""
    path = project.path(name)
    old = path.read_bytes() if path.exists() else b""
    new = with_lines(old, lines)
    if new == old:
        return []
    write_atomically(path, new)
    return [name]


def _configure(project: Project, settings: dict[str, str]) -> list[str]:
    """Sets keys of `[wiki]`, keeping the rest of the file as it is."""
    wanted = {key: value for key, value in settings.items() if value}
    if not wanted:
        return []
    from gitkb.store.config_editing import with_settings

    path = project.path(CONFIG_PATH)
    original = read_limited(path, MAX_CONFIG_BYTES) if path.exists() else f"format = {FORMAT}\n".encode()
    text = with_settings(decode(original, "surrogateescape"), "wiki", wanted)
    config = parse_config(text)
    if config.file.tables == project.config.file.tables:
        return []
    write_atomically(path, saved_like(original, text))
    project.config = config
    return [CONFIG_PATH]


def _write_skeleton(change: Change, *, keeps_views: bool) -> None:
    vault = change.vault
    vault.has_views = keeps_views = keeps_views or vault.has_views
    ignored = [f"/{LOCK}", "/.obsidian/workspace*.json", *([f"/{INDEX}", f"/{LOG}"] if keeps_views else [])]
    change.write(".gitignore", with_lines(vault.data(".gitignore") or b"", ignored))
    values = {**index.status([], None), "last-change": str(date.today())}
    status = [] if keeps_views else index.status_lines(values, vault.language)
    overview = render_template(
        vault.project,
        "wiki/overview.md",
        {"language": vault.settings.language, "heading": vault.language.heading("status"), "status": status},
    )
    texts = {OVERVIEW: overview}
    if not keeps_views:
        texts |= {INDEX: "# Index\n", LOG: "# Log\n"}
    for name, text in texts.items():
        if vault.data(name) is None:
            change.write(name, text.encode())


def _write_baseline(change: Change, approvals: Approvals, version: str) -> None:
    vault, settings = change.vault, change.vault.settings
    schema = {"schema_version": SCHEMA_VERSION, "schema_repo_commit": f"gitkb {__version__}"}
    schema["schema_summary"] = _SCHEMA_SUMMARY
    if vault.data(BASELINE) is not None:
        old = change.baseline.page.text("schema_version")
        if is_newer(SCHEMA_VERSION, old):
            change.baseline.changes |= schema
            change.log(f"schema v{old or '0'}→v{SCHEMA_VERSION}: {_SCHEMA_SUMMARY}")
        if version:
            change.baseline.changes |= {settings.version_field: version, "updated": date.today(), "stale": False}
        return
    raw = ""
    if settings.release_urls and not version:
        version, raw = _released_version(change)
    is_provisional = bool(settings.release_urls) and not raw
    if is_provisional and not version:
        version = approvals.text(f"Which version of {settings.product or 'the product'} do you use?")
    version = version if parse_version(version) else UNKNOWN
    meta = {
        "type": "concept",
        "title": "Current baseline",
        "tier": "A",
        settings.version_field: version,
        "updated": date.today() if version != UNKNOWN or is_provisional else UNKNOWN,
        "stale": is_provisional,
        "confidence": 0.7,
        "sources": [raw] if raw else [],
        "links": [],
        **schema,
        **dict.fromkeys(baseline.HEARTBEATS.values(), "never"),
        **{field: [] for field in (baseline.MIGRATIONS, baseline.TIER_A_QUEUE, baseline.FEED_QUEUE, baseline.REGISTRY)},
    }
    origin = vault.language.say("typed-by-hand", date.today()) if is_provisional else ""
    origin = f"{date.today()}: {version}{vault.language.say('citation', raw)}" if raw else origin
    body = render_template(vault.project, "wiki/current-baseline.md", {"language": settings.language, "origin": origin})
    change.write(BASELINE, frontmatter.render(meta, body).encode())
    change.log(f"init: schema v{SCHEMA_VERSION} ({date.today()})")


def _released_version(change: Change) -> tuple[str, str]:
    """Finds the newest version in the release notes, and the raw that shows it."""
    from gitkb.wiki.sources.snapshots import Sources
    from gitkb.wiki.web.errors import SourceError
    from gitkb.wiki.writing.compiler import store

    settings = change.vault.settings
    with Sources(change.vault) as sources:
        for url in settings.release_urls:
            try:
                snapshot = replace(sources.fetch(url), tier="A")
            except SourceError as error:
                change.vault.reporter.warn(error.message)
                continue
            version = stated_version(snapshot.text, settings.product, is_changelog=True)
            if version != UNKNOWN:
                return version, store(change, snapshot, slug(f"{settings.product} release"), "raw/docs").name
    return "", ""


def _write_pointer(project: Project, folder: str) -> list[str]:
    old = read_pointer(project)
    new = {"vault_relative": f"./{folder}", **old}
    if is_newer(SCHEMA_VERSION, str(old.get("schema_version"))):
        new["schema_version"] = SCHEMA_VERSION
    if new == old:
        return []
    write_atomically(project.path(POINTER), f"{json.dumps(new, indent=2, ensure_ascii=False)}\n".encode())
    return [POINTER]
