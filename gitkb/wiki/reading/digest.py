"""What a reader made of a source. Whoever the reader was, it passes through `verified` before it is written."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from gitkb.errors import GitkbError
from gitkb.text.plain import decode, one_line
from gitkb.wiki.markup.language import OUTSIDE
from gitkb.wiki.reading.versions import parse_version

MAX_DIGEST_SIZE = 1024 * 1024
MAX_ITEMS = 500
MAX_TEXT = 2000
MAX_CODE = 10_000
_KEYS = frozenset(["summary", "claims", "pages", "contradictions", "links", "version", "gaps", "retract", "supersede"])
TOPIC_TYPES = ("concept", "entity", "comparison", "feature", "practice")


@dataclass(frozen=True)
class Claim:
    text: str  # empty when the quote speaks for itself
    quote: str
    raw: str = ""  # filled in by the check
    section: str = ""
    subject: str = ""  # with `aspect`, a cell of a comparison
    aspect: str = ""
    code: str = ""  # lines of a code block in the source; the check puts them in a fence
    replaces: str = ""  # words of an earlier claim
    links: tuple[str, ...] = ()  # the slugs to which its text may link
    is_outside: bool = False  # from outside the wiki, and so without a quote


@dataclass(frozen=True)
class Topic:
    """A page about something that the source speaks of."""

    type: str
    title: str
    claims: tuple[Claim, ...]
    summary: str = ""
    slug: str = ""
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dispute:
    """The reader's finding that `quote`, from the source, contradicts `other_quote`, from a raw of `page`."""

    quote: str
    page: str
    other_quote: str


@dataclass(frozen=True)
class Digest:
    summary: str = ""
    claims: tuple[Claim, ...] = ()
    pages: tuple[Topic, ...] = ()
    contradictions: tuple[Dispute, ...] = ()
    links: tuple[str, ...] = ()
    version: str = ""
    gaps: tuple[str, ...] = ()
    retract: tuple[str, ...] = ()  # words of earlier claims
    supersede: bool = False  # whether the source page's bare quotes go
    dropped: tuple[str, ...] = field(default=(), compare=False)
    unknown_keys: tuple[str, ...] = field(default=(), compare=False)  # of its claims, pages and contradictions


def verified(
    digest: Digest, check: Callable[[Claim], Claim | None], exists: Callable[[Topic], bool] = lambda _: False
) -> Digest:
    """Keeps the claims that `check` gives back, and the pages that still have one or that exist and were sent none."""
    dropped = list(digest.dropped)

    def kept(claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
        checked = [(claim, check(claim)) for claim in dict.fromkeys(claims)]
        dropped.extend(claim.text or claim.quote for claim, passed in checked if not passed)
        return tuple(passed for _, passed in checked if passed)

    claims = kept(digest.claims)
    pages = []
    for topic in digest.pages:
        passed = kept(topic.claims)
        if passed or (not topic.claims and exists(topic)):
            pages.append(replace(topic, claims=passed))
        else:
            dropped.append(f"the page '{topic.title}', which has no claim left")
    return replace(digest, claims=claims, pages=tuple(pages), dropped=tuple(dropped))


def parse_digest(written: bytes, name: str) -> Digest:
    if len(written) > MAX_DIGEST_SIZE:
        raise GitkbError(f"{name} is too large: the limit is 1 MiB")
    try:
        data = json.loads(decode(written))
    except (ValueError, RecursionError) as error:
        raise GitkbError(f"{name} is not valid JSON: {error}") from error
    return digest_from(data, name)


def digest_from(data: object, name: str) -> Digest:
    top = _Fields(data, name)
    unknown = top.keys - _KEYS
    if unknown:
        raise top.error(f"'{min(unknown)[:40]}' is not one of {', '.join(sorted(_KEYS))}")
    version = top.text("version").lower().removeprefix("v")
    if version not in ("", "unknown") and not parse_version(version):
        raise top.error("'version' must look like 2.1.0")
    return Digest(
        summary=top.text("summary"),
        claims=_claims(top),
        pages=tuple(_topic(page) for page in top.objects("pages")),
        contradictions=tuple(
            Dispute(each.text("quote"), each.text("page"), each.text("other_quote"))
            for each in top.objects("contradictions")
        ),
        links=top.texts("links"),
        version=version,
        gaps=top.texts("gaps"),
        retract=top.texts("retract"),
        supersede=top.flag("supersede"),
        unknown_keys=tuple(dict.fromkeys(top.unread_keys())),  # Last, when all else has been read.
    )


class _Fields:
    """One JSON object, with errors that say where in the document it is."""

    def __init__(self, data: object, place: str) -> None:
        self._place = place
        if not isinstance(data, dict):
            raise self.error("expected an object")
        self._data: dict[str, Any] = {str(key).lower(): value for key, value in data.items()}
        self.keys = set(self._data)
        self._read: set[str] = set()
        self._inner: list[_Fields] = []

    def unread_keys(self) -> Iterator[str]:
        yield from sorted(self.keys - self._read)
        for inner in self._inner:
            yield from inner.unread_keys()

    def error(self, problem: str) -> GitkbError:
        shape = '{"summary": "...", "claims": [{"text": "...", "quote": "..."}]}'
        return GitkbError(f"{self._place}: {problem}", hint=f"claims look like {shape}")

    def text(self, key: str) -> str:
        return self._line(self._value(key) or "", key)

    def code(self, key: str) -> str:
        value = self._value(key) or ""
        if not isinstance(value, str) or len(value) > MAX_CODE:
            raise self.error(f"'{key}' must be text of at most {MAX_CODE:,} characters")
        return value

    def flag(self, key: str) -> bool:
        value = self._value(key) or False
        if not isinstance(value, bool):
            raise self.error(f"'{key}' must be true or false")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self._line(item, key) for item in self._list(key))

    def objects(self, key: str) -> list["_Fields"]:
        found = [_Fields(item, f"{self._place}, {key}[{index}]") for index, item in enumerate(self._list(key))]
        self._inner += found
        return found

    def _value(self, key: str) -> Any:
        self._read.add(key)
        return self._data.get(key)

    def _line(self, value: object, key: str) -> str:
        if not isinstance(value, str) or len(value) > MAX_TEXT:
            raise self.error(f"'{key}' must be text of at most {MAX_TEXT:,} characters")
        return one_line(value)

    def _list(self, key: str) -> list[object]:
        items = self._value(key) or []
        if not isinstance(items, list) or len(items) > MAX_ITEMS:
            raise self.error(f"'{key}' must be a list of at most {MAX_ITEMS} items")
        return items


def _claims(holder: _Fields) -> tuple[Claim, ...]:
    return tuple(map(_claim, holder.objects("claims")))


def _claim(fields: _Fields) -> Claim:
    text, section, code = fields.text("text"), fields.text("section"), fields.code("code")
    is_outside = fields.flag("outside") or bool(OUTSIDE.search(f"{text} {section}"))
    lines = [line for line in code.split("\n") if not line.lstrip().startswith("```")]
    return Claim(
        OUTSIDE.sub("", text).strip(),
        fields.text("quote") or one_line(max(lines, key=len, default="")),
        section=OUTSIDE.sub("", section).strip(),
        subject=fields.text("subject"),
        aspect=fields.text("aspect"),
        code=code,
        replaces=fields.text("replaces"),
        is_outside=is_outside,
    )


def _topic(page: _Fields) -> Topic:
    kind = page.text("type").lower()
    if kind not in TOPIC_TYPES:
        raise page.error(f"'type' must be one of {', '.join(TOPIC_TYPES)}")
    if not page.text("title"):
        raise page.error("'title' is missing")
    return Topic(kind, page.text("title"), _claims(page), page.text("summary"), page.text("slug"), page.texts("links"))
