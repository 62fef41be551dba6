"""URLs that came up in an agent's prompts, waiting for `gitkb wiki review`. The prompt hook imports this."""

import contextlib
import json
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.store.files import write_atomically
from gitkb.store.project import Project
from gitkb.text.secrets import find_secret
from gitkb.text.urls import find_urls
from gitkb.wiki.location import find_vault
from gitkb.wiki.web.urls import host_of, is_web_url, without_password

INBOX = ".llm-wiki-inbox.jsonl"
MAX_INBOX_BYTES = 4 << 20
MAX_URLS_PER_PROMPT = 50
_MAX_WARNINGS = 10
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "::1")


class Mention(NamedTuple):
    detected_on: str
    url: str


def note_urls(project: Project, prompt: str) -> None:
    """Stays silent whatever happens: a hook must never get in the way of a prompt."""
    if "://" not in prompt or find_vault(project) is None:
        return
    with contextlib.suppress(GitkbError, OSError):
        text = _text(project)
        known = {mention.url for mention in map(_parse, text.split("\n")) if mention}
        found = [url for url in find_urls(prompt) if is_web_url(url)]
        urls = dict.fromkeys(map(without_password, found[:MAX_URLS_PER_PROMPT]))
        new = [url for url in urls if url not in known and host_of(url) not in _LOCAL_HOSTS and not find_secret(url)]
        lines = "".join(json.dumps({"url": url, "detected_on": str(date.today())}) + "\n" for url in new)
        if lines and len(text) + len(lines) < MAX_INBOX_BYTES and not (project.root / INBOX).is_symlink():
            project.repo.exclude(INBOX)
            with (project.root / INBOX).open("a", encoding="utf-8") as file:
                file.write(lines if text.endswith("\n") or not text else f"\n{lines}")


def read_inbox(project: Project) -> list[Mention]:
    """Lists them oldest first."""
    mentions, malformed = [], []
    for number, line in enumerate(_text(project).split("\n"), 1):
        mention = _parse(line)
        if mention:
            mentions.append(mention)
        elif line.strip():
            malformed.append(number)
    for number in malformed[:_MAX_WARNINGS]:
        project.reporter.warn(f"review: malformed inbox line skipped ({INBOX}:{number})")
    return sorted(mentions)


def remove_from_inbox(project: Project, is_done: Callable[[str], bool]) -> None:
    """Reads the file again, because the hook may have added to it meanwhile."""
    lines = [line for line in _text(project).split("\n") if line.strip()]
    kept = []
    for line in lines:
        mention = _parse(line)
        if not mention or not is_done(mention.url):
            kept.append(line)
    if kept != lines:
        write_atomically(project.path(INBOX), "".join(f"{line}\n" for line in kept).encode())


def _text(project: Project) -> str:
    return project.read_text(INBOX, MAX_INBOX_BYTES) or ""


def _parse(line: str) -> Mention | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    fields = {key.lower(): str(value).strip() for key, value in entry.items()} if isinstance(entry, dict) else {}
    return Mention(fields.get("detected_on", ""), fields["url"]) if is_web_url(fields.get("url")) else None
