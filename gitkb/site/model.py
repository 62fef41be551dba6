"""What the site shows. Every text in here has had its secrets redacted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Link(NamedTuple):
    address: str  # From the top of the site.
    title: str
    type: str


class Source(NamedTuple):
    """One time that a lesson was learned."""

    commit: str
    url: str  # Of the commit, where the forge is known.
    subject: str
    credit: str  # Who, and during what work.
    day: str
    lost: bool  # Its commit is not in this history, as after a squash.


class Cited(NamedTuple):
    """A raw that a wiki page cites."""

    raw: str
    title: str
    url: str
    note: str


class Searched(NamedTuple):
    """What search ranks: a page, or one section of a document."""

    title: str
    text: str


class Article(NamedTuple):
    """One page of the site: a knowledge page, a pending lesson or a wiki page."""

    address: str
    id: str
    type: str
    category: str
    title: str
    summary: str
    markdown: str
    path: str | None  # None while it is pending.
    day: str  # When it was first learned, or last compiled; empty when nothing says.
    doubts: Mapping[str, str] = {}  # Each doubt with its reason.
    replaced_by: Sequence[Link] = ()
    guards: Sequence[str] = ()
    facts: Mapping[str, str] = {}
    files: Sequence[str] = ()  # A folder ends in a slash, and a glob holds a star.
    other_names: Sequence[str] = ()  # Search finds it by these too: its lessons' ids, and its files as they were named.
    sources: Sequence[Source] = ()
    cited: Sequence[Cited] = ()
    related: Sequence[Link] = ()
    candidate: str = ""  # The skill candidate that it is part of.

    @property
    def link(self) -> Link:
        return Link(self.address, self.title, self.type)
