"""Takes snapshots: of a web page, a file on GitHub, what an external fetcher prints, or a local file."""

import threading
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from gitkb.errors import GitkbError
from gitkb.store.files import read_limited
from gitkb.text.plain import one_line, printable, shorten
from gitkb.text.secrets import find_secret
from gitkb.wiki.formats.documents import from_file, from_text, is_pdf
from gitkb.wiki.formats.extract import Article, Forwards, from_html, looks_like_html
from gitkb.wiki.storage.raws import MAX_RAW_BYTES, Raw
from gitkb.wiki.storage.vault import Vault
from gitkb.wiki.web import external, feeds, github, urls
from gitkb.wiki.web.batch import fetch_all
from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.dates import Dates
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.fetch import GZIP_MAGIC, MIB, Fetcher, Limits, Response, joined, too_large
from gitkb.wiki.web.guard import is_private

TRUSTED_ORIGIN = "gitkb.trustedorigin"
LOCAL_FILE, OUTSIDE = "local file", "outside:"  # Stored in raws.
LOCAL_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".rst", ".rest", ".html", ".htm", ".pdf")
LOCAL_KINDS = "a .md, .txt, .rst, .html or .pdf file"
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
    file: str = ""  # that a local source was read from
    pdf_pages: int = 0

    @property
    def folder(self) -> str:
        if self.via.startswith("gh api"):
            return "github"
        if urls.matches(self.url, _VIDEO_HOSTS):
            return "videos"
        if not self.url:
            return "notes"
        return "docs" if self.tier == "A" else "articles"


class NotModified(SourceError):
    """The answer to a conditional request."""


class Sources:
    """Commands, the API's address and trusted origins come from git's config, since a vault is untrusted."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._settings = settings = vault.settings
        own = vault.project.repo.own_settings()
        self._config = {key.lower(): values[-1] for key, values in own.items()}
        self._trusted = set(own.get(TRUSTED_ORIGIN, ()))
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
            self._vault.project.repo.forget()
            self._trusted.add(origin)

    def command(self, subject: str, role: str) -> str | None:
        return self._config.get(f"gitkb.{subject}.{role}".lower()) or None

    def fetcher_for(self, url: str) -> str | None:
        """Gives the external command for this URL's host, or for a domain above it."""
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
        """Fetches many at once, but none that needs an external fetcher, which may open a browser unasked."""
        plain = [url for url in dict.fromkeys(wanted) if not self.is_external(url)]
        answers = fetch_all(plain, lambda url: self.fetch(url, discovered=discovered))
        return dict(zip(plain, self._vault.reporter.track(answers, "Reading", len(plain)), strict=True))

    def _web(self, url: str, discovered: bool, validators: Mapping[str, str] | None, forwards: int = 0) -> Snapshot:
        answer = self.fetcher.get(url, headers=validators, discovered=discovered)
        if answer.status == 304 and not answer.moved_to:
            raise NotModified(f"{answer.url} has not changed")
        if answer.status == 304:
            return self._web(url, discovered, None)
        try:
            with self._extracting:  # Neither lxml's parsers, trafilatura's caches nor PDFium are made for sharing.
                article = _from_response(answer)
        except Forwards as page:
            if forwards == self.fetcher.limits.redirects:
                raise SourceError(f"{answer.url} forwards in a loop, or over {forwards} times") from page
            snapshot = self._web(joined(answer.url, page.target), discovered, None, forwards + 1)
            # The target's validators would be sent to the page that forwards.
            return replace(snapshot, moved_to=snapshot.moved_to or snapshot.final_url, validators={})
        snapshot = _snapshot(article, "http", answer.url)
        return replace(snapshot, final_url=answer.url, moved_to=answer.moved_to, validators=answer.validators)

    def _github(self, url: str) -> Snapshot:
        blob, data = self.github.read(url)
        with self._extracting:
            article = from_file(data, blob.path, url)
        dates = Dates(modified=self.github.last_changed(blob))
        article = replace(article, title=f"{blob.repository}: {blob.path}", dates=dates)
        return _snapshot(article, f"gh api {blob.endpoint} (verbatim)", url)

    def _external(self, url: str) -> Snapshot:
        command = self.fetcher_for(url)
        if command is None:
            raise SourceError(
                f"{url} needs an external fetcher, and none is set",
                hint="run 'git config gitkb.medium.com.fetcher COMMAND', or save the page and ingest that file",
            )
        printed = external.run(command, url, self.fetcher.limits.size)
        article = from_html(printed, url) if looks_like_html(printed) else from_text(printed, "", "html-meta")
        return _snapshot(article, "external fetcher", url)


def read_local(vault: Vault, path: Path) -> Snapshot:
    suffix = path.suffix.lower()
    if suffix not in LOCAL_SUFFIXES:
        raise GitkbError(f"{path} is not {LOCAL_KINDS}", hint="convert it to Markdown and ingest that")
    data = read_limited(path, int(vault.settings.max_megabytes * MIB))
    is_html = suffix.startswith(".htm")
    text = "" if is_pdf(data) else decode(data, "", str(path))
    article = from_html(text, str(path)) if is_html else from_file(data, path.name, str(path))
    snapshot = _snapshot(article, LOCAL_FILE, str(path))
    secret = find_secret(snapshot.text if is_html or is_pdf(data) else text)
    if secret:
        raise GitkbError(f"{path}:{secret.line}: holds a secret ({secret.kind})", "remove it: a raw is kept for good")
    url = "" if is_html else urls.without_password(Raw.parse("", text, toml=True).url)
    return replace(snapshot, url=url, file=_file_name(vault, path), tier=vault.settings.tier_of(url))


def _file_name(vault: Vault, path: Path) -> str:
    """Names a file from the project's root. Outside it, a hash stands for the folder, whose path is private."""
    real, root = path.resolve(), vault.project.root.resolve()
    if real.is_relative_to(root):
        return printable(real.relative_to(root).as_posix())
    return printable(f"{OUTSIDE}{zlib.crc32(bytes(real.parent)):08x}/{real.name}")


def _from_response(answer: Response) -> Article:
    content_type = answer.headers.get("content-type", "text/").lower()
    path = unquote(urlsplit(answer.url).path)
    if is_pdf(answer.body):
        return from_file(answer.body, path, answer.url)
    if answer.body.startswith(GZIP_MAGIC) and "sitemap" in path.lower():
        raise feeds.NotAPage(answer.url, feeds.SITEMAP)
    if not content_type.startswith(_TEXT_TYPES) and "+xml" not in content_type and "+json" not in content_type:
        kind = content_type.partition(";")[0]
        raise SourceError(f"{answer.url} is a binary file ({kind}), not text", "convert it to Markdown and ingest that")
    text = decode(answer.body, content_type, answer.url)
    listing = feeds.kind_of(text)
    if listing:
        raise feeds.NotAPage(answer.url, listing)
    if "html" in content_type or (looks_like_html(text) and "markdown" not in content_type):
        return from_html(text, answer.url)
    return from_file(answer.body, path, answer.url, content_type)


def _snapshot(article: Article, via: str, name: str) -> Snapshot:
    text = printable(article.text).strip("\n").rstrip()
    if not text:
        raise SourceError(f"{name} has no readable text: it is empty")
    if len(text.encode()) > MAX_RAW_BYTES - MIB // 16:
        raise too_large(f"the text of {name}", MAX_RAW_BYTES)
    title = shorten(one_line(article.title), 200) or name
    return Snapshot(title, text, article.dates, via, pdf_pages=article.pdf_pages)
