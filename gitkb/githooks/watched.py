"""Tells the shims, which cannot read TOML, which messages and paths are worth starting Python for."""

from contextlib import suppress

from gitkb.errors import GitkbError
from gitkb.store.config import CONFIG_PATH, TYPES
from gitkb.store.files import write_atomically
from gitkb.store.project import Project
from gitkb.text.secrets import CLUE_WORDS
from gitkb.wiki.location import POINTER, vault_folder

# The patterns are POSIX ones, matched against bytes. This is any white space, the wide and no-break kinds too.
_SPACE = "[^!-~]*"
# One slip of the finger leaves the start or the end of a tag whole, or some of both, so near misses match too.
_ROUGHLY = "patt|pate|inci|refer|[a-z]*(tern|dent|rence)|pa[a-z]*n|in[a-z]*ent|re[a-z]*nce"
_BRACKETED = rf"(\[|【|［){_SPACE}({_ROUGHLY}|ＰＡＴ|ＩＮＣ|ＲＥＦ|パター|インシ|リファ)"
# A wide bracket in Shift_JIS or EUC-JP: commit-msg sees the message as it was typed.
_IN_ANOTHER_ENCODING = f"[^ -~][ym]?({'|'.join(TYPES)})[^ -9;-~]"
# An ASCII word, or more bytes than a stray wide space or two. A carriage return within would start another line.
_SOME_TEXT = "`?([[:alnum:]]|[^ -~].{9})[^[:cntrl:]]*.?$"
# Japanese may wrap inside a word.
_WRAPPED_CLUES = ("パスワ", "ワード")


def update_watched(project: Project) -> None:
    config = project.config
    keys = "|".join(["knowledge", *TYPES, *config.trailers])
    tags = f"{_BRACKETED}|{_IN_ANOTHER_ENCODING}|^[^a-z]*({keys})[*]*{_SPACE}(:|：)"
    folders = [".gitkb", config.pages_dir, *config.skill_dirs, POINTER]
    with suppress(GitkbError):
        folders.append(vault_folder(project))
    paths = "\t".join(f":(literal){folder}" for folder in folders)
    taught = rf"^Knowledge: \[({'|'.join(TYPES).upper()})(:({'|'.join(config.categories)}))?\] {_SOME_TEXT}"
    clues = "|".join([*CLUE_WORDS, *_WRAPPED_CLUES]).replace(".", "[.]")
    text = f"{tags}\n{paths}\n{taught}\n{clues}\nend\n"
    path = project.cache.folder / "watched"
    with suppress(OSError):
        # The shims distrust a file that is older than the config.
        if path.read_bytes() == text.encode() and path.stat().st_mtime_ns >= _config_time(project):
            return
    with suppress(OSError):
        write_atomically(path, text.encode())


def _config_time(project: Project) -> int:
    path = project.root / CONFIG_PATH
    return path.stat().st_mtime_ns if path.exists() else 0
