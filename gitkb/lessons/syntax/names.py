"""Works out which lesson or page somebody means by a name."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from gitkb.errors import GitkbError

_MATCHES_SHOWN = 5


class Named(NamedTuple):
    """A lesson or a page that a name fits."""

    key: str  # The lesson's id, or the page's path.
    is_page: bool
    is_exact: bool  # False when the name is only its start.


def find_named(name: str, ids: Collection[str], paths: Collection[str] = ()) -> list[Named]:
    """Gives what the name fits best: a path, else a whole id or stem, else the start of one. Case is ignored."""
    typed = name.strip().removeprefix("./")
    wanted = typed.lower()
    if not wanted:
        return []

    same_path = [path for path in paths if path == typed] or [path for path in paths if path.lower() == wanted]
    if same_path:
        return _matches([], same_path, is_exact=True)

    same_id = [id_ for id_ in ids if id_.lower() == wanted]
    if same_id and "/" in wanted:  # A wiki page's id names its folder, so it is as exact as a path.
        return _matches(same_id, [], is_exact=True)

    stem = bare_name(wanted)
    same_stem = [path for path in paths if bare_name(path) == stem]
    if same_id or same_stem:
        return _matches(same_id, same_stem, is_exact=True)

    longer_ids = [id_ for id_ in ids if id_.lower().startswith(wanted)]
    longer_stems = [path for path in paths if bare_name(path).startswith(wanted)]
    return _matches(longer_ids, longer_stems, is_exact=False)


def resolve_name(name: str, ids: Collection[str], paths: Collection[str], what: str) -> Named:
    """Gives the one lesson or page that the name fits. `what` says in an error what was looked for."""
    matches = {match.key: match for match in find_named(name, ids, paths)}
    return matches[only_match(name, matches, what)]


def resolve_id(name: str, ids: Collection[str], what: str, listed_by: str = "list") -> str:
    """Gives the one id that the name fits, among lessons that have no page."""
    return only_match(name, (match.key for match in find_named(name, ids)), what, listed_by)


def only_match(name: str, keys: Iterable[str], what: str, listed_by: str = "list") -> str:
    """Refuses a name that fits nothing, or several things. `listed_by` is the command that shows the choices."""
    distinct = sorted(set(keys))
    if not distinct:
        raise GitkbError(f"no {what} has the id '{name}'", hint=f"'gitkb {listed_by}' shows the ids")
    if len(distinct) > 1:
        shown = ", ".join(distinct[:_MATCHES_SHOWN])
        raise GitkbError(f"'{name}' could be any of: {shown}", hint="give one of those in full")
    return distinct[0]


def bare_name(name: str) -> str:
    """Drops the folder and the `.md` from a name, and lower-cases it."""
    return name.lower().rpartition("/")[2].removesuffix(".md")


def _matches(ids: list[str], paths: list[str], *, is_exact: bool) -> list[Named]:
    lessons = [Named(id_, False, is_exact) for id_ in ids]
    # A hand-written page's stem is also its id, and must not match twice.
    taken = {id_.lower() for id_ in ids}
    pages = [Named(path, True, is_exact) for path in paths if bare_name(path) not in taken]
    return lessons + pages
