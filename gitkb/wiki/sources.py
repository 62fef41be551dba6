"""Takes snapshots: of a web page, a file on GitHub, what an external fetcher prints, or a local file."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self
from urllib.parse import urlsplit

from gitkb.errors import GitkbError
from gitkb.store.files import read_limited
from gitkb.text.plain import one_line, printable, shorten
from gitkb.text.secrets import find_secret
from gitkb.wiki.raws import MAX_RAW_BYTES, Raw
from gitkb.wiki.reading.passages import first_heading
from gitkb.wiki.vault import Vault
from gitkb.wiki.web import external, github, urls
from gitkb.wiki.web.batch import fetch_all
from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.code import fenced
from gitkb.wiki.web.dates import Dated, Dates
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.extract import Article, from_html, looks_like_html
from gitkb.wiki.web.fetch import MIB, Fetcher, Limits, too_large
from gitkb.wiki.web.guard import is_private

TRUSTED_ORIGIN = "gitkb.trustedorigin"
_PROSE = (".md", ".markdown", ".mdx", ".txt", ".rst", "")
_LOCAL = (".md", ".markdown", ".txt", ".html", ".htm")
_TEXT_TYPES = ("text/", "application/xhtml", "application/xml", "application/json", "application/octet-stream")
_VIDEO_HOSTS = ("youtube.com", "*.youtube.com", "youtu.be", "vimeo.com")


@dataclass(frozen=True)
class Snapshot:
    title: str
    text: str
    dates: Dates
    via: str
    url: str = ""
    final_url: str = ""  # after redirects
    tier: str = "B"
    moved_to: str | None = None
    validators: Mapping[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        if self.via.startswith("gh api"):
            return "github"
        if urls.matches(self.url, _VIDEO_HOSTS):
            return "videos"
        return "notes" if not self.url else "docs" if self.tier == "A" else "articles"


class NotModified(SourceError):
    """The answer to a conditional request."""


class Sources:
    """Commands, the API's address and trusted origins come from git's config, since a vault is untrusted."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._settings = settings = vault.settings
        listed = vault.project.repo.git.attempt("config", "-z", "--get-regexp", r"^gitkb\.").stdout
        pairs = [entry.partition("\n")[::2] for entry in listed.decode(errors="replace").split("\0")]
        self._config = {key.lower(): value for key, value in pairs}
        self._trusted = {value for key, value in pairs if key == TRUSTED_ORIGIN}
        api = self._config.get("gitkb.githubapi", github.PUBLIC_API)
        size = int(settings.max_megabytes * MIB)
        limits = Limits(settings.timeout_seconds, size, interval=settings.host_interval_seconds)
        self.fetcher = Fetcher(limits, self._trusted | ({api} - {github.PUBLIC_API}))
        self.github = github.GitHub(self.fetcher, api)
        self._extracting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.fetcher.__exit__(*details)

    def remember(self, typed: str) -> None:
        """Lets later runs reach a private origin that the user has typed."""
        origin = urls.origin_of(typed)
        if origin not in self._trusted and is_private(typed):
            self._vault.project.repo.git.run("config", "--local", "--add", TRUSTED_ORIGIN, origin)
            self._trusted.add(origin)

    def command(self, subject: str, role: str) -> str | None:
        return self._config.get(f"gitkb.{subject}.{role}".lower()) or None

    def fetcher_for(self, url: str) -> str | None:
        """The external command for this URL's host, or for a domain above it."""
        labels = urls.host_of(url).split(".")
        commands = (self.command(".".join(labels[start:]), "fetcher") for start in range(len(labels)))
        return next(filter(None, commands), None)

    def is_external(self, url: str) -> bool:
        return urls.is_medium(url) or self.fetcher_for(url) is not None

    def fetch(self, url: str, *, discovered: bool = False, validators: Mapping[str, str] | None = None) -> Snapshot:
        if self.is_external(url):
            snapshot = self._external(url)
        elif github.readings(url):
            snapshot = self._github(url)
        else:
            snapshot = self._web(url, discovered, validators)
        stored = urls.without_password(url)
        final = snapshot.final_url or stored
        return replace(snapshot, url=stored, final_url=final, tier=self._settings.tier_of(final))

    def fetch_plain(self, wanted: Iterable[str], *, discovered: bool = False) -> dict[str, Snapshot | SourceError]:
        """Many at once, but none that needs an external fetcher: it may open a browser, which nobody has asked for."""
        plain = [url for url in dict.fromkeys(wanted) if not self.is_external(url)]
        answers = fetch_all(plain, lambda url: self.fetch(url, discovered=discovered))
        return dict(zip(plain, self._vault.reporter.track(answers, "Reading", len(plain)), strict=True))

    def _web(self, url: str, discovered: bool, validators: Mapping[str, str] | None) -> Snapshot:
        answer = self.fetcher.get(url, headers=validators, discovered=discovered)
        if answer.status == 304 and not answer.moved_to:
            raise NotModified(f"{answer.url} has not changed")
        if answer.status == 304:
            return self._web(url, discovered, None)
        content_type = answer.headers.get("content-type", "text/").lower()
        if not content_type.startswith(_TEXT_TYPES):
            kind = content_type.partition(";")[0]
            raise SourceError(
                f"{answer.url} is a binary file ({kind}), not text", "convert it to Markdown and ingest that"
            )
        text = decode(answer.body, content_type, answer.url)
        path, is_markdown = urlsplit(answer.url).path, "markdown" in content_type
        is_html = "html" in content_type or (looks_like_html(text) and not is_markdown)
        with self._extracting:  # lxml's parsers and trafilatura's caches are not made for sharing
            article = from_html(text, answer.url) if is_html else _from_text(text, path, is_markdown=is_markdown)
        snapshot = _snapshot(article, "http", answer.url)
        return replace(snapshot, final_url=answer.url, moved_to=answer.moved_to, validators=answer.validators)

    def _github(self, url: str) -> Snapshot:
        blob, data = self.github.read(url)
        article = _from_text(decode(data, "", url), blob.path)
        title = f"{blob.repository}: {blob.path}"
        dates = Dates(modified=self.github.last_changed(blob))
        return _snapshot(Article(title, article.text, dates), f"gh api {blob.endpoint} (verbatim)", url)

    def _external(self, url: str) -> Snapshot:
        command = self.fetcher_for(url)
        if command is None:
            raise SourceError(
                f"{url} needs an external fetcher, and none is set",
                hint="run 'git config gitkb.medium.com.fetcher COMMAND', or save the page and ingest that file",
            )
        printed = external.run(command, url, self.fetcher.limits.size)
        article = from_html(printed, url) if looks_like_html(printed) else _from_text(printed, "", "html-meta")
        return _snapshot(article, "external fetcher", url)


def read_local(vault: Vault, path: Path) -> Snapshot:
    if path.suffix.lower() not in _LOCAL:
        raise GitkbError(f"{path} is not a .md, .txt or .html file", hint="convert it to Markdown and ingest that")
    text = decode(read_limited(path, int(vault.settings.max_megabytes * MIB)), "", str(path))
    is_html = path.suffix.lower().startswith(".htm")
    snapshot = _snapshot(
        from_html(text, str(path)) if is_html else _from_text(text, path.name), "local file", str(path)
    )
    if secret := find_secret(text if not is_html else snapshot.text):
        raise GitkbError(f"{path}:{secret.line}: holds a secret ({secret.kind})", "remove it: a raw is kept for good")
    url = "" if is_html else urls.without_password(Raw.parse("", text, toml=True).url)
    return replace(snapshot, url=url, tier=vault.settings.tier_of(url))


def _from_text(text: str, path: str, origin: str = "manual", *, is_markdown: bool = False) -> Article:
    """Markdown or plain text, whose own front matter may give a title and dates. Anything else is code."""
    file = PurePosixPath(path)
    ends_in_a_version = file.suffix[1:].isdigit()
    if not (is_markdown or ends_in_a_version or file.suffix.lower() in _PROSE):
        return Article(file.name, fenced(text.strip("\n"), file.suffix[1:] if file.suffix[1:].isalnum() else ""))
    given = Raw.parse("", text, toml=True)
    title = given.meta.get("title")
    days = (given.dates.published, given.dates.modified)
    dates = Dates(*(day and Dated(day.day, origin) for day in days))
    return Article(title if isinstance(title, str) else first_heading(given.body) or file.stem, given.body, dates)


def _snapshot(article: Article, via: str, name: str) -> Snapshot:
    text = printable(article.text).strip("\n").rstrip()
    if not text:
        raise SourceError(f"{name} has no readable text: it is empty")
    if len(text.encode()) > MAX_RAW_BYTES - MIB // 16:
        raise too_large(f"the text of {name}", MAX_RAW_BYTES)
    return Snapshot(shorten(one_line(article.title), 200) or name, text, article.dates, via)
