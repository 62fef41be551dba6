"""The grammar of single lines: tags, trailers and source suffixes, read and written."""

import re
from functools import lru_cache
from typing import NamedTuple

from gitkb.lessons.model import Mention
from gitkb.text.keys import split_source
from gitkb.text.plain import one_line

MAX_LESSON_LENGTH = 4000

BULLET = r"(?:[-*+•] +|[・●○■◦] *|\d{1,3}[.)] +)"
TRAILER = re.compile(r"(?i)([a-z][a-z0-9-]{0,63}|breaking change)(?::(?![!-~])|：|(?<=spec|role|task):) *(.*)")
SUBJECT_PREFIX = (
    r"(?P<feature>[\w./-]{1,64}(?: \d{1,4})?)(?:[(（](?P<scope>[^()（）]{1,100})[)）])?!?(?:: +|： *|:(?=[\[【［]))"
)
CONVENTIONAL_TYPES = frozenset("build chore ci docs feat fix perf refactor revert style test wip".split())

_TAG = re.compile(
    rf"(?i){BULLET}?(?:\*\*)?(?:(?P<key>knowledge ?[:：](?:\*\*)? *)|{SUBJECT_PREFIX})?(?:\*\*)?"
    r"[\[【［] ?(?P<type>pattern|incident|reference) ?(?:[:：] ?(?P<category>[^\]】］*]{0,64}))?(?P<close>[\]】］])"
    r"(?P<after>(?:\*\*)?[:：]?(?:\*\*)?)(?P<text>.*)"
)
_LINK_TARGET = r"""<?[!-~]+>?(?: +["'(].*["')])?"""
# A Markdown link, an address, a message id, a footnote's mark, a ticket or a hash.
_POINTER = (
    r"\[[^\[\]]{0,200}\]\(\S+\)|\b\w{1,20}://[!-~]+|www\.\S+|<[^<> ]+>|(?<!\S)[^\s@]+@[\w.-]+"
    r"|\[\d+\]|[\w./-]{0,100}[#!]\d+|\b[A-Z]+(?:-\d+)+|\b[0-9a-f]{7,64}\b"
)


class Tag(NamedTuple):
    type: str
    category: str | None
    text: str
    is_trailer: bool = False  # After `Knowledge:`, where git lets the value start on the next line.
    is_subject: bool = False
    in_bold: bool = False  # The bold that opened before the tag has yet to close.


def read_tag(line: str, *, is_subject: bool = False) -> Tag | None:
    """Gives the tag that starts this line, if one does. The line has been through `one_line`."""
    found = _TAG.match(line) if "[" in line or not line.isascii() else None
    if not found:
        return None
    text, after, feature = found["text"], found["after"], found["feature"]
    if feature and not (is_subject or found["scope"] or feature.lower() in CONVENTIONAL_TYPES or line[:2] == "* "):
        return None
    # `[Pattern] fix matching` is how many projects name the component in a subject.
    if (is_subject or feature) and not found["key"] and not found["type"].isupper():
        return None
    is_link = not after and text.startswith(("(", "["))
    is_link_definition = after == ":" and len(text) < 2000 and re.fullmatch(_LINK_TARGET, text.strip())
    if found["close"] == "]" and not found["key"] and (is_link or is_link_definition):
        return None
    return Tag(
        type=found["type"].lower(),
        category=one_line(found["category"] or "").lower() or None,
        text=text.strip(),
        is_trailer=bool(found["key"]),
        is_subject=is_subject or bool(feature),
        in_bold=line[: found.start("text")].count("**") % 2 == 1,
    )


def only_points(text: str) -> bool:
    """Tells whether a trailer's value is one ASCII word, or holds nothing but links, tickets and the like."""
    if text.isascii() and " " not in text:
        return True
    if len(text) > MAX_LESSON_LENGTH:
        return False
    words = re.findall(r"\w+", re.sub(_POINTER, " ", text).lower())
    return set(words) <= {"and", "see", "also"}


def read_source(text: str) -> tuple[str, dict[str, str]]:
    """Splits off `(source: {spec} {role}, task {N})` and gives the parts that it has."""
    text, source = split_source(text)
    if not source:
        return text, {}
    who, _, rest = source.replace("、", ",").partition(",")
    spec, _, role = who.strip().partition(" ")
    task = re.search(r"(?i)\btasks? +(.+)", rest)
    parts = {"spec": spec, "role": role.strip(), "task": task[1] if task else ""}
    return text, {key: value for key, value in parts.items() if value}


def source_suffix(mention: Mention) -> str:
    who, task = _who_and_task(mention.spec, mention.role, mention.task or "")
    if task:
        return f"(source: {who}, task {task})"
    if mention.commit:
        return f"(source: {who}, commit {mention.commit[:7]})"
    return f"(source: {who})"


@lru_cache(maxsize=1024)  # They repeat from lesson to lesson.
def _who_and_task(spec: str, role: str, task: str) -> tuple[str, str]:
    """Leaves out the characters that `read_source` would split at."""
    spec, role, task = (re.sub(r"[()（）]", "", part) for part in (spec, role, task))
    spec = re.sub(r"[ ,、]+|://", "-", spec) or "general"
    role = re.sub("[,、]", "", role)
    return f"{spec} {role}".strip(), task


def buffer_line(mention: Mention) -> str:
    return f"- [{mention.type.upper()}] {mention.text} {source_suffix(mention)}"


def trailer_line(mention: Mention) -> str:
    """Gives the lesson as a git trailer that carries its own source, so that it can stand in any message."""
    category = f":{mention.category}" if mention.category else ""
    source = source_suffix(mention._replace(commit=None))
    return f"Knowledge: [{mention.type.upper()}{category}] {mention.text} {source}"
