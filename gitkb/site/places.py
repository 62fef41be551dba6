"""Settles which files, folders and globs each article is about."""

from collections.abc import Iterator, Mapping, Sequence

from gitkb.recall.index import Index
from gitkb.recall.index.anchors import named_anchors
from gitkb.recall.model import Found
from gitkb.site.model import Article
from gitkb.text.secrets import redact


def with_places(index: Index, articles: Sequence[Article], found: Mapping[str, Found]) -> Iterator[Article]:
    """Adds the paths that an article's text names, as `context` counts them, and ends each folder with a slash."""
    repo = index.project.repo
    files = set(repo.git.fields("ls-files", "-z"))
    folders = set(repo.git.fields("ls-tree", "-rdz", "--name-only", repo.head)) if repo.head else set()
    named: dict[str, list[str]] = {}
    for anchor in named_anchors(index):
        if anchor.path in files or anchor.path in folders:
            named.setdefault(anchor.key, []).append(redact(anchor.path))
    for article in articles:
        paths = dict.fromkeys([*article.files, *named.get(found[article.address].entry.key, ())])
        yield article._replace(files=[f"{path}/" if path in folders else path for path in paths])


def is_file(place: str) -> bool:
    return not place.endswith("/") and "*" not in place
