"""What can be told from a URL's text alone."""

from collections.abc import Collection, Iterable, Mapping
from urllib.parse import urlsplit, urlunsplit

MAX_URL_LENGTH = 4096
TRACKING_KEYS = (
    *("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"),
    *("fbclid", "gclid", "ref", "ref_src", "mc_cid", "mc_eid", "source"),
)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_web_url(text: object) -> bool:
    """Tells whether this is one whole http or https URL with a host."""
    if not isinstance(text, str) or len(text) > MAX_URL_LENGTH or not text.isprintable() or " " in text:
        return False
    try:
        parts = urlsplit(text)
        return parts.scheme in _DEFAULT_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "") if is_web_url(url) else ""


def origin_of(url: str) -> str:
    """Gives scheme, host and port, spelt one way: the unit of both trust and politeness."""
    parts, host = urlsplit(url), host_of(url)
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"


def without_password(url: str) -> str:
    """Gives the URL as it may be stored or shown."""
    parts = urlsplit(url)
    return url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)


def normalise(url: str, dropped_keys: Collection[str] = TRACKING_KEYS, moved: Mapping[str, str] | None = None) -> str:
    """Gives the spelling under which two URLs of one source are equal.

    `moved` maps old prefixes to new, without a scheme.
    """
    if not is_web_url(url):
        return url
    parts = urlsplit(without_password(url))
    # All trailing slashes go, so that normalising twice changes nothing more.
    place = parts.netloc.lower() + (parts.path.rstrip("/") or "/")
    for old, new in (moved or {}).items():
        if _is_under(place, old):
            place = new.rstrip("/") + place[len(old.rstrip("/")) :]
            break
    host, _, path = place.partition("/")
    query = "&".join(pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] not in dropped_keys)
    return urlunsplit((parts.scheme, host, f"/{path}", query, ""))


def matches(url: str, places: Iterable[str]) -> bool:
    """Tells whether the URL lies at one of `places`: `host`, `host/folder` or `*.host`."""
    host = host_of(url)
    if not host or {".", ".."} & set(urlsplit(url.lower().replace("%2e", ".")).path.split("/")):
        return False
    here = host + urlsplit(url).path.lower()
    places = (place.lower().split("://")[-1] for place in places)
    return any(host.endswith(place[1:]) if place.startswith("*.") else _is_under(here, place) for place in places)


def is_medium(url: str) -> bool:
    return matches(url, ("medium.com", "*.medium.com"))


def _is_under(place: str, folder: str) -> bool:
    return f"{place}/".startswith(folder.rstrip("/") + "/")
