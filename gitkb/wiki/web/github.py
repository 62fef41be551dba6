"""Files on GitHub, through its REST API: the web page of a blob holds little of it."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode, urlsplit

from gitkb.wiki.web.dates import Dated, dated
from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.fetch import Fetcher, Response
from gitkb.wiki.web.urls import host_of

PUBLIC_API = "https://api.github.com"
_MAX_REF_PARTS = 3
T = TypeVar("T")


@dataclass(frozen=True)
class Blob:
    repository: str
    ref: str
    path: str

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}/blob/{quote(self.ref)}/{quote(self.path)}"

    @property
    def endpoint(self) -> str:
        return f"repos/{quote(self.repository)}/contents/{quote(self.path)}?{urlencode({'ref': self.ref})}"


def readings(url: str) -> list[Blob]:
    """Lists what a blob URL may mean, likeliest first: a branch's name can hold slashes. Empty for any other URL."""
    if host_of(url) not in ("github.com", "www.github.com"):
        return []
    parts = unquote(urlsplit(url).path).strip("/").split("/")
    if len(parts) < 5 or parts[2] != "blob" or {"", ".", ".."} & set(parts):
        return []
    cuts = range(4, min(len(parts), 4 + _MAX_REF_PARTS))
    return [Blob("/".join(parts[:2]), "/".join(parts[3:cut]), "/".join(parts[cut:])) for cut in cuts]


@dataclass(frozen=True)
class GitHub:
    fetcher: Fetcher
    api: str = PUBLIC_API

    def read(self, url: str) -> tuple[Blob, bytes]:
        return _first_found(url, lambda blob: self._get(blob.endpoint, "application/vnd.github.raw+json").body)

    def last_changed(self, blob: Blob) -> Dated | None:
        query = urlencode({"path": blob.path, "sha": blob.ref, "per_page": 1})
        try:
            commits = self._json(f"repos/{quote(blob.repository)}/commits?{query}")
            return dated(commits[0]["commit"]["committer"]["date"], "gh-commit")
        except (SourceError, LookupError, TypeError):
            return None

    def find(self, pattern: str) -> Iterator[str]:
        """Yields the URLs that a blob URL with wildcards stands for, then raises if some may be missing."""
        if not readings(pattern):
            raise SourceError(f"{pattern} is not of the form https://github.com/OWNER/REPO/blob/REF/PATH")
        wanted, listing = _first_found(pattern, self._tree)
        try:
            paths = [str(item["path"]) for item in listing["tree"] if item["type"] == "blob"]
        except (LookupError, TypeError) as error:
            raise SourceError(f"GitHub's listing of {wanted.repository} is not a tree") from error
        for path in paths:
            if _matches(path.split("/"), wanted.path.split("/")):
                yield Blob(wanted.repository, wanted.ref, path).url
        if listing.get("truncated"):
            raise SourceError(
                f"GitHub truncated its listing of {wanted.repository}, so files may be missing",
                hint="ingest the missing ones by their URLs",
            )

    def _tree(self, wanted: Blob) -> Any:
        depth = "?recursive=1" if "/" in wanted.path or "**" in wanted.path else ""
        return self._json(f"repos/{quote(wanted.repository)}/git/trees/{quote(wanted.ref)}{depth}")

    def _json(self, endpoint: str) -> Any:
        try:
            return json.loads(self._get(endpoint, "application/vnd.github+json").body)
        except ValueError as error:
            raise SourceError(f"GitHub's answer to {endpoint} is not JSON") from error

    def _get(self, endpoint: str, media_type: str) -> Response:
        headers = {"Accept": media_type}
        token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
        if token:
            headers["Authorization"] = f"Bearer {token.strip()}"
        try:
            return self.fetcher.get(f"{self.api.rstrip('/')}/{endpoint}", headers=headers)
        except SourceError as error:
            if error.status in (401, 403, 429):
                error.hint = "set GITHUB_TOKEN to a valid token: GitHub limits anonymous calls"
            raise


def _first_found(url: str, ask: Callable[[Blob], T]) -> tuple[Blob, T]:
    """Asks for each reading of the URL, until GitHub knows one."""
    blobs = readings(url)
    for blob in blobs:
        try:
            return blob, ask(blob)
        except SourceError as error:
            if error.status != 404:
                raise
    raise SourceError(
        f"GitHub answered 404 for {blobs[0].ref}/{blobs[0].path} in {blobs[0].repository}",
        hint="for a private repository, set GITHUB_TOKEN",
        status=404,
    )


def _matches(path: list[str], pattern: list[str]) -> bool:
    """`*` stays in its folder, and `**` stands for any number of folders, or none."""
    depths = {0}  # How many parts of the path the pattern so far can have taken.
    for part in pattern:
        if part == "**" and depths:
            depths = set(range(min(depths), len(path) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(path) and fnmatchcase(path[depth], part)}
    return len(path) in depths
