"""Tells the shims, which cannot read TOML, which messages and paths are worth starting Python for."""

import re
from contextlib import suppress
from typing import NamedTuple

from gitkb.errors import GitkbError
from gitkb.store.config import CONFIG_PATH, TYPES, Config
from gitkb.store.files import write_atomically
from gitkb.store.project import Project
from gitkb.text.secrets import CLUE_WORDS
from gitkb.wiki.location import POINTER, vault_folder

# The patterns are POSIX ones, matched against bytes. This is any white space, the wide and no-break kinds too.
_SPACE = "[^!-~]*"
# One slip of the finger leaves the start or the end of a tag whole, or some of both, so near misses match too.
_MISTYPED_TYPE = "patt|pate|inci|refer|[a-z]*(tern|dent|rence)|pa[a-z]*n|in[a-z]*ent|re[a-z]*nce"
_BRACKETED = rf"(\[|【|［){_SPACE}({_MISTYPED_TYPE}|ＰＡＴ|ＩＮＣ|ＲＥＦ|パター|インシ|リファ)"
# A wide bracket in Shift_JIS or EUC-JP: commit-msg sees the message as it was typed.
_IN_ANOTHER_ENCODING = f"[^ -~][ym]?({'|'.join(TYPES)})[^ -9;-~]"
# An ASCII word, or more bytes than a stray wide space or two. A carriage return within would start another line.
_SOME_TEXT = "`?([[:alnum:]]|[^ -~].{9})[^[:cntrl:]]*.?$"
# Japanese may wrap inside a word.
_WRAPPED_CLUES = ("パスワ", "ワード")
# A literal `\n`, a line such as `#482 ...` that git may drop as a comment, and a trailer whose value may be unknown.
_MISREAD_CLUES = (r"\\n", "^#[[:alnum:]]", "^ *(severity|discovered-at|detect-at)")
_LONG_MESSAGE = 4000  # The patterns are written for grep, and Python's engine can be slow on them.


class _WatchedFile(NamedTuple):
    """The file's lines, in the order in which `hooks/common.sh` reads them. Installed shims rely on that order."""

    possible_lesson: str  # $tags
    pathspecs: str  # $watched
    well_formed_lesson: str  # $taught
    possible_fault: str  # $clues
    end_marker: str = "end"  # $seal


def update_watched(project: Project) -> None:
    lines = _WatchedFile(
        possible_lesson=_possible_lesson(project.config),
        pathspecs=_pathspecs(project),
        well_formed_lesson=_well_formed_lesson(project.config),
        possible_fault="|".join([*CLUE_WORDS, *_WRAPPED_CLUES, *_MISREAD_CLUES]).replace(".", "[.]"),
    )
    text = "\n".join(lines) + "\n"
    path = project.cache.folder / "watched"
    with suppress(OSError):
        # The shims distrust a file that is older than the config.
        if path.read_bytes() == text.encode() and path.stat().st_mtime_ns >= _config_time(project):
            return
    with suppress(OSError):
        write_atomically(path, text.encode())


def may_hold_lessons(config: Config, message: str) -> bool:
    """Asks what the shim asks, so that a plain message does not load the parser."""
    return len(message) > _LONG_MESSAGE or bool(re.search(f"(?im){_possible_lesson(config)}", message))


def _possible_lesson(config: Config) -> str:
    keys = "|".join(["knowledge", "guard", *TYPES, *config.trailers])
    trailer = f"^[^a-z]*({keys})[*]*{_SPACE}(:|：)"
    return f"{_BRACKETED}|{_IN_ANOTHER_ENCODING}|{trailer}"


def _well_formed_lesson(config: Config) -> str:
    types = "|".join(TYPES).upper()
    categories = "|".join(config.categories)
    return rf"^Knowledge: \[({types})(:({categories}))?\] {_SOME_TEXT}"


def _pathspecs(project: Project) -> str:
    folders = [".gitkb", project.config.pages_dir, *project.config.skill_dirs, POINTER]
    with suppress(GitkbError):
        folders.append(vault_folder(project))
    return "\t".join(f":(literal){folder}" for folder in folders)


def _config_time(project: Project) -> int:
    path = project.root / CONFIG_PATH
    return path.stat().st_mtime_ns if path.exists() else 0
