"""One HTTP client with limits on time, size and redirects, that is polite to every host."""

import gzip
import io
import threading
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Self

import httpx
from protego import Protego

from gitkb.version import __version__
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.guard import Guard
from gitkb.wiki.web.urls import is_web_url, origin_of, without_password

MIB = 1024 * 1024
GZIP_MAGIC = b"\x1f\x8b"
_AGENT = "gitkb"
_REDIRECTS = (301, 302, 303, 307, 308)
_PERMANENT = (301, 308)


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    size: int = 10 * MIB
    redirects: int = 10
    interval: float = 0.2  # between the starts of two requests to one host
    patience: float = 30  # the longest Retry-After or Crawl-delay that is waited out


@dataclass(frozen=True)
class Response:
    url: str  # after redirects
    status: int
    headers: Mapping[str, str]
    body: bytes
    moved_to: str | None = None  # where the leading run of permanent redirects ended

    @property
    def validators(self) -> dict[str, str]:
        """Gives the headers that ask for this resource only if it has changed."""
        names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
        values = {ask: self.headers.get(told, "") for told, ask in names.items()}
        return {name: value for name, value in values.items() if value and value.isascii()}


@dataclass
class _Host:
    turn: threading.Lock = field(default_factory=threading.Lock)
    free_at: float = 0
    crawl_delay: float = 0
    robots: Protego | None = None


class Fetcher:
    """Safe to share between threads. A host gets one request at a time."""

    def __init__(self, limits: Limits | None = None, trusted: Iterable[str] = ()) -> None:
        self.limits = limits or Limits()
        self._trusted = {origin_of(url) for url in trusted if is_web_url(url)}
        self._hosts: dict[str, _Host] = {}
        self._client = httpx.Client(
            headers={"User-Agent": f"{_AGENT}/{__version__}", "Accept-Encoding": "gzip"},
            timeout=self.limits.seconds,
            # The guard must see every connection being opened.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def trust(self, url: str) -> None:
        """Lets requests reach this URL's origin even if it is private."""
        self._trusted.add(origin_of(url))

    def get(
        self, url: str, *, headers: Mapping[str, str] | None = None, size: int | None = None, discovered: bool = False
    ) -> Response:
        """Follows redirects to a 2xx or 304 answer. robots.txt binds a URL that was `discovered`."""
        headers, moved_to, permanent, first = dict(headers or {}), None, True, url
        for _ in range(self.limits.redirects + 1):
            if not is_web_url(url):
                raise SourceError(f"refused {url[:200]!r}: only http and https URLs are fetched")
            if origin_of(url) != origin_of(first):
                headers.pop("Authorization", None)
            if discovered:
                self._obey_robots(url)
            answer = self._ask_politely(url, headers, size or self.limits.size)
            if answer.status not in _REDIRECTS or "location" not in answer.headers:
                return _accepted(answer, moved_to, conditional=any(name.startswith("If-") for name in headers))
            url = joined(url, answer.headers["location"])
            permanent = permanent and answer.status in _PERMANENT
            if permanent:
                moved_to = url
        raise SourceError(f"{without_password(first)} redirects in a loop, or over {self.limits.redirects} times")

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(origin_of(url), _Host())

    def _ask_politely(self, url: str, headers: Mapping[str, str], size: int) -> Response:
        host = self._host(url)
        with host.turn:
            for _ in range(2):
                wait = host.free_at - time.monotonic()
                if wait > self.limits.patience:
                    raise SourceError(f"{origin_of(url)} asks not to be called for {wait:.0f} s (Retry-After)")
                time.sleep(max(wait, 0))
                host.free_at = time.monotonic() + max(self.limits.interval, host.crawl_delay)
                answer = self._ask(url, headers, size)
                pause = _retry_after(answer)
                if pause is None:
                    break
                host.free_at = max(host.free_at, time.monotonic() + pause)
        return answer

    def _ask(self, url: str, headers: Mapping[str, str], size: int) -> Response:
        shown = without_password(url)
        guard = Guard(shown, trusted=origin_of(url) in self._trusted, seconds=self.limits.seconds)
        timed_out = SourceError(f"{shown} timed out after {self.limits.seconds:g} s")
        try:
            with guard, self._client.stream("GET", url, headers=headers, extensions={"trace": guard.trace}) as reply:
                body = _read(reply, size, shown) if reply.is_success else b""
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            if guard.expired or isinstance(error, httpx.TimeoutException):
                raise timed_out from error
            raise SourceError(f"cannot fetch {shown}: {error or type(error).__name__}") from error
        if guard.expired:
            raise timed_out
        return Response(shown, reply.status_code, reply.headers, body)

    def _obey_robots(self, url: str) -> None:
        host = self._host(url)
        if host.robots is None:
            try:
                rules = self.get(joined(url, "/robots.txt"), size=MIB).body.decode("utf-8-sig", "replace")
            except SourceError as error:
                # RFC 9309: a missing file allows everything, and an unreachable one nothing.
                if error.status is None or error.status >= 500:
                    raise
                rules = ""
            host.robots = Protego.parse(rules)
            host.crawl_delay = min(host.robots.crawl_delay(_AGENT) or 0, self.limits.patience)
        if not host.robots.can_fetch(url, _AGENT):
            raise SourceError(f"robots.txt forbids {url}", hint="name the URL to 'gitkb wiki ingest' yourself")


def gunzip(data: bytes, size: int, name: str) -> bytes:
    """Unpacks gzip or zlib data without ever holding more than `size` bytes of it."""
    try:
        if data.startswith(GZIP_MAGIC):
            unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(size + 1)
        else:
            unpacked = zlib.decompressobj().decompress(data, size + 1)
    except (zlib.error, OSError, EOFError) as error:
        raise SourceError(f"{name} has a broken compressed body") from error
    if len(unpacked) > size:
        raise too_large(name, size)
    return unpacked


def too_large(name: str, size: int) -> SourceError:
    return SourceError(f"{name} is too large: the limit is {size / MIB:g} MiB")


def _read(reply: httpx.Response, size: int, url: str) -> bytes:
    declared = reply.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > size:
        raise too_large(url, size)
    body = bytearray()
    # httpx would unpack each chunk whole, however large it becomes.
    for chunk in reply.iter_raw():
        body += chunk
        if len(body) > size:
            raise too_large(url, size)
    packing = reply.headers.get("content-encoding", "").lower()
    if packing in ("gzip", "x-gzip", "deflate"):
        return gunzip(bytes(body), size, url)
    if packing in ("br", "zstd", "compress") or "," in packing:
        raise SourceError(f"{url} is compressed with '{packing}', which was not asked for")
    return bytes(body)


def _accepted(answer: Response, moved_to: str | None, *, conditional: bool) -> Response:
    if 200 <= answer.status < 300 or (answer.status == 304 and conditional):
        return Response(answer.url, answer.status, answer.headers, answer.body, moved_to and without_password(moved_to))
    status = f"{answer.status} {httpx.codes.get_reason_phrase(answer.status)}".strip()
    raise SourceError(f"{answer.url} answered HTTP {status}", status=answer.status)


def joined(url: str, location: str) -> str:
    try:
        return str(httpx.URL(url).join(location))
    except (httpx.InvalidURL, ValueError):
        return location


def _retry_after(answer: Response) -> float | None:
    value = answer.headers.get("retry-after", "").strip()
    if answer.status not in (429, 503) or not value:
        return None
    try:
        return float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
