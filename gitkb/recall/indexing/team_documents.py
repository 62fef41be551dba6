"""Indexes the documents that `[recall] documents` names, an entry for each section."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitkb.lessons.pages.evidence import QUOTED_FILE
from gitkb.recall.documents.sections import Section, read_sections
from gitkb.recall.index import Index
from gitkb.recall.indexing.prose import plain_text
from gitkb.recall.model import DOCUMENT, Document, Entry
from gitkb.store.pages import read_page
from gitkb.store.project import Project

_MAX_ANCHORS = 50
_MAX_PATHS_IN_A_LIST = 15  # A document that names more is a survey, and its decision is not about each of them.
_MAX_PATHS_IN_A_FOLDER = 100  # To name a larger one, such as `src/`, says nothing about each file in it.
_WRAPPED_LINE_END = r"(?<=[\w,`])\n(?=[a-z`(])"
_URL = r"\w{2,12}://[^\s)>]+"
_WORD = QUOTED_FILE + r"|(?<![A-Za-z0-9_./*-])[A-Za-z0-9_./*-]{3,200}|(?<=`)[^`\s]{3,200}(?=`)"
_FILE_IN_A_FOLDER = r"\.?[\w-]+/(?:[\w.-]+/)*[\w.-]*\w\.[A-Za-z]\w{0,7}"
_GLOB_IN_A_FOLDER = r"\.?[\w-]+/[\w./*-]*\*[\w./*-]*"
_CONCLUSION = r"(?i)[\W\d]*(?:decisions?|decision outcome|lessons learn(?:ed|t)|決定(?:事項|内容)?|教訓|再発防止策?)\W*"


class _Indexed(NamedTuple):
    """What the entries of one file were made from."""

    stamp: int
    keys: list[str]
    paths_by_word: dict[str, str | None]


class _Tree:
    """Tells which file or folder of HEAD a word names."""

    def __init__(self, project: Project, documents: Collection[str]) -> None:
        repo = project.repo
        listed = repo.git.fields("ls-tree", "-rtz", "--name-only", repo.head) if repo.head else []
        self._paths = {path for path in listed if path.isprintable()}
        sizes = Counter(path[: slash.start()] for path in self._paths for slash in re.finditer("/", path))
        large_folders = [folder for folder, size in sizes.items() if size > _MAX_PATHS_IN_A_FOLDER]
        self._no_anchors = {*documents, *large_folders}
        self._by_name: dict[str, list[str]] = {}
        for path in self._paths:
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def paths_by_word(self, words: Iterable[str], document: str) -> dict[str, str | None]:
        """A link to another document anchors nothing, and nor does a large folder."""
        paths = {word: self._path(word, posixpath.dirname(document)) for word in words}
        return {word: None if path in self._no_anchors else path for word, path in paths.items()}

    def _path(self, word: str, folder: str) -> str | None:
        from_root = posixpath.normpath(word).lstrip("/")
        from_document = posixpath.normpath(posixpath.join(folder, word))
        for path in (from_root, from_document):
            if path in self._paths:
                return path
        namesakes = self._by_name.get(posixpath.basename(from_root), [])
        endings = [path for path in namesakes if path.endswith(f"/{from_root}")]
        if len(endings) == 1:
            return endings[0]
        # It may have been renamed since, or be yet to come.
        path = from_document if word.startswith("../") else from_root
        is_likely = re.fullmatch(_FILE_IN_A_FOLDER, path) or re.fullmatch(_GLOB_IN_A_FOLDER, path)
        return path if is_likely and not endings and not word.startswith("/") else None


def follow_documents(index: Index, stamps: Mapping[str, int], *, has_tree_changed: bool) -> bool:
    """Indexes the files that changed, or whose words name other paths than before. Tells whether there were any."""
    stored = json.loads(index.checkpoint("documents") or "{}")
    indexed = {path: _Indexed(**fields) for path, fields in stored.items()}
    if not has_tree_changed and stamps == {path: each.stamp for path, each in indexed.items()}:
        return False
    tree = _Tree(index.project, stamps)
    outdated = []
    for path, each in indexed.items():
        if each.stamp != stamps.get(path) or each.paths_by_word != tree.paths_by_word(each.paths_by_word, path):
            outdated.append(path)
    for path in outdated:
        for key in indexed.pop(path).keys:
            index.remove(key)
    missing = [path for path in stamps if path not in indexed]
    for path in index.project.reporter.track(missing, "Reading documents", len(missing)):
        indexed[path] = _add(index, tree, path, stamps[path])
    fields_by_path = {path: each._asdict() for path, each in indexed.items()}
    index.set_checkpoint("documents", json.dumps(fields_by_path) if indexed else "")
    return bool(outdated or missing)


def _add(index: Index, tree: _Tree, path: str, stamp: int) -> _Indexed:
    sections = read_sections(index.project, path).parts
    paths_by_word = tree.paths_by_word((word for section in sections for word in _words(section)), path)
    of_whole = _anchors(paths_by_word, paths_by_word)
    keys = []
    for section in sections:
        anchors = _anchors(_words(section), paths_by_word)
        # A record often names its files while it sets the scene, and not again where it says what to do.
        if re.fullmatch(_CONCLUSION, section.heading) and len(of_whole) <= _MAX_PATHS_IN_A_LIST:
            anchors = of_whole
        document = _document(path, section, anchors)
        index.add(document)
        keys.append(document.entry.key)
    return _Indexed(stamp, keys, paths_by_word)


def _words(section: Section) -> Iterator[str]:
    """Yields what may be a path. A name with neither a dot nor a slash is more often just a word."""
    text = re.sub(_URL, "", f"{section.title}\n{section.markdown}").replace("\\_", "_")
    for found in re.findall(_WORD, text):
        word = re.sub(r"^\*+|(?<!/)(?<!/\*)\*+$", "", found.rstrip(".")).rstrip(".")  # Less its emphasis.
        if re.search(r"\w[./]|\.\w", word):
            yield word


def _anchors(words: Iterable[str], paths_by_word: Mapping[str, str | None]) -> list[str]:
    paths = dict.fromkeys(paths_by_word[word] for word in words)
    return [path for path in paths if path][:_MAX_ANCHORS]


def _document(path: str, section: Section, anchors: Sequence[str]) -> Document:
    body, opening = plain_text(read_page(path, b"")._replace(title=section.title, body=section.markdown))
    entry = Entry(
        key=f"{DOCUMENT} {path} {section.line:06} {section.id}",
        id=section.id,
        type=DOCUMENT,
        category="",
        title=section.title,
        text=opening,
        path=path,
        source=f"{path}:{section.line}",
        date=section.date,
        severity=section.severity,
        anchors=anchors,
        retired_as=section.retired_as,
    )
    return Document(entry, re.sub(_WRAPPED_LINE_END, " ", body))
