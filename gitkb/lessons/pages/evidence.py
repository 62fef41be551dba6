"""Finds the files that a lesson is anchored to: those that its text names, and those that its commit changed."""

import re
from collections.abc import Collection, Sequence
from functools import reduce

from gitkb.git.command import GitError, literal
from gitkb.git.diffs import changed_paths
from gitkb.lessons.fixes.ownership import own_files
from gitkb.lessons.model import Mention
from gitkb.store.project import Project
from gitkb.text.keys import join_lines

# A commit that changes more files is a sweep, and says little about any one of them.
MAX_ANCHORS = 30
_RECENT_COMMITS = 1000
# In backticks a file's name is taken whole, as `src/台帳.py` and `app/[id]/page.tsx` must be.
QUOTED_FILE = r"(?<=`)[\w./@+()\[\]-]{1,190}\.[A-Za-z]\w{0,7}(?=`)"
_PATH_LIKE = QUOTED_FILE + r"|(?<![A-Za-z0-9_./-])[A-Za-z0-9_./-]{3,200}|(?<=`)[^`\s]{3,200}(?=`)"


def find_anchors(project: Project, mentions: Sequence[Mention]) -> dict[Mention, list[str]]:
    """Lists the paths that each mention's text names, then those that its commit changed."""
    changed_by_mention = changed_files(project, mentions)
    words_by_mention = {mention: _words_that_may_be_paths(mention) for mention in mentions}
    object_names: set[str] = set()
    for mention, words in words_by_mention.items():
        object_names.update(_object_name(mention, word) for word in words)
    existing = _existing_files(project, object_names)
    existing |= _lately_at_head(project, object_names - existing)
    anchors = {}
    for mention, words in words_by_mention.items():
        changed = changed_by_mention[mention]
        endings = tuple(f"/{word}" for word in words)
        paths = [word for word in words if _object_name(mention, word) in existing]
        paths += [path for path in changed if path.endswith(endings)]
        if len(changed) <= MAX_ANCHORS:
            paths += changed
        anchors[mention] = list(dict.fromkeys(paths))[:MAX_ANCHORS]
    return anchors


def changed_files(project: Project, mentions: Sequence[Mention]) -> dict[Mention, list[str]]:
    """Lists the files that each mention's commit changed, or its own share of them after a squash."""
    by_commit = files_by_commit(project, mentions)
    own_folders = (f"{project.config.pages_dir}/", ".gitkb/")
    changed = {}
    for mention in mentions:
        paths = by_commit.get(mention.commit or "", [])
        changed[mention] = [path for path in paths if not path.startswith(own_folders)]
    return changed | own_files(project, mentions)


def path_like_words(text: str) -> list[str]:
    paths = []
    for found in re.findall(_PATH_LIKE, text):
        if "." not in found and "/" not in found:
            continue
        word = found.rstrip(".").removeprefix("./")
        leaves_repository = ".." in word or word.startswith("/")
        if re.search(r"\w[./]\w", word) and not leaves_repository:
            paths.append(word)
    return paths


def files_by_commit(project: Project, mentions: Sequence[Mention]) -> dict[str, list[str]]:
    """Lists the paths that the commit of each mention changed."""
    cut = project.repo.shallow_cut()
    # Their order is kept, since git reads neighbouring commits far faster than scattered ones.
    commits = dict.fromkeys(mention.commit for mention in mentions if mention.commit and mention.commit not in cut)
    changed: dict[str, list[str]] = {}
    try:
        changed = changed_paths(project.repo, commits)
        # A commit that only removes files, as a revert may, is about those.
        only_removing = [commit for commit, paths in changed.items() if not paths]
        if only_removing:
            changed |= changed_paths(project.repo, only_removing, removed=True)
    except GitError as error:
        project.reporter.warn(f"could not list the files of some commits: {error.message}")
    return changed


def _words_that_may_be_paths(mention: Mention) -> list[str]:
    # A captured report's commit is empty, and says on a `Files:` line, perhaps folded, what the work touched.
    folded = re.findall(r"(?m)^Files: (.*(?:\n .*)*)", mention.explanation)
    listed = ", ".join(reduce(join_lines, lines.split("\n ")) for lines in folded)
    whole_names = [name for name in listed.split(", ") if name and not name.startswith(("..", "./", "/"))]
    return [*path_like_words(f"{mention.text} {listed}"), *whole_names]


def _object_name(mention: Mention, path: str) -> str:
    return f"{mention.commit or 'HEAD'}:{path}"


def _existing_files(project: Project, object_names: Collection[str]) -> set[str]:
    names = sorted(object_names)
    try:
        sizes = project.repo.blob_sizes(names)
    except GitError:  # An offline partial clone; the changed paths still anchor the lesson.
        return set()
    return {name for name, size in zip(names, sizes, strict=True) if size is not None}


def _lately_at_head(project: Project, object_names: Collection[str]) -> set[str]:
    """A line that was added by hand has no commit, and the file that it names may have been renamed since."""
    paths = [name.removeprefix("HEAD:") for name in object_names if name.startswith("HEAD:")]
    if not paths or not project.repo.head:
        return set()
    git = project.repo.git
    commits = git.run("rev-list", f"-{_RECENT_COMMITS}", project.repo.head, "--")
    options = ("--stdin", "-r", "-z", "--no-renames", "--no-commit-id", "--name-only", "--diff-filter=D")
    removed = git.attempt("diff-tree", *options, "--", *map(literal, paths), stdin=commits).stdout
    return {f"HEAD:{path}" for path in removed.decode(errors="replace").split("\0") if path}
