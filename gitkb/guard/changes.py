"""The changes that can be checked: the staged one, a range of commits, all tracked files, or an edit in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from gitkb.git.patches import CONTEXT_LINES, Patch, Section, read_patches
from gitkb.git.repository import Repository
from gitkb.text.plain import decode

MAX_FILE_BYTES = 1 << 20


class Diff(NamedTuple):
    base: str  # The commit or tree that it starts from.
    patches: list[Patch]
    new_text: Callable[[str], str]  # Gives a whole file as the change leaves it.


class FileTexts(NamedTuple):
    """A file before and after an edit. None means that it does not exist."""

    path: str
    before: str | None
    after: str | None


def staged_diff(repo: Repository, base: str | None) -> Diff:
    base = base or _empty_tree(repo)
    return Diff(base, read_patches(repo, "diff-index", "--cached", base, "--"), partial(text_at, repo, ""))


def commits_diff(repo: Repository, base: str | None, tip: str) -> Diff:
    base = base or _empty_tree(repo)
    return Diff(base, read_patches(repo, "diff-tree", base, tip, "--"), partial(text_at, repo, tip))


def tracked_files_diff(repo: Repository, pathspecs: Sequence[str]) -> Diff:
    """Gives these files of the work tree as if each were new."""
    base = _empty_tree(repo)
    patches = read_patches(repo, "diff-index", base, "--", *pathspecs)
    texts = {patch.path: patch.sections[0].lines for patch in patches}
    return Diff(base, patches, lambda path: "\n".join(line[1:] for line in texts.get(path, ())))


def edit_diff(repo: Repository, files: Sequence[FileTexts]) -> Diff:
    patches = []
    for path, before, after in files:
        sections = list(_sections((before or "").split("\n"), (after or "").split("\n")))
        patches.append(Patch(None if before is None else path, None if after is None else path, sections))
    texts = {file.path: file.after or "" for file in files}
    return Diff(repo.head or "HEAD", patches, lambda path: texts[path])


def text_at(repo: Repository, commit: str, path: str) -> str:
    """Reads a file from a commit, or with "" from the index. One that is missing or too large has no text."""
    return decode(next(repo.read_blobs([f"{commit or ':0'}:{path}"], MAX_FILE_BYTES)) or b"")


def _sections(before: list[str], after: list[str]) -> Iterator[Section]:
    from difflib import SequenceMatcher

    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        section = Section(start=group[0][3] + 1, lines=[])
        for kind, old_start, old_end, new_start, new_end in group:
            if kind != "equal":
                section.lines.extend(f"-{line}" for line in before[old_start:old_end])
            sign = " " if kind == "equal" else "+"
            section.lines.extend(sign + line for line in after[new_start:new_end])
        yield section


def _empty_tree(repo: Repository) -> str:
    return repo.git.text("hash-object", "-t", "tree", "--stdin")
