"""The two hooks that see a message before it is committed."""

import codecs
import os
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gitkb.git.history import MAX_MESSAGE_BYTES
from gitkb.lessons.model import Mention, stated_category
from gitkb.lessons.syntax.message import Parsed, parse_message
from gitkb.lessons.syntax.near_misses import near_misses
from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH, TRAILER, trailer_line
from gitkb.store.files import size_label
from gitkb.store.lint import Finding, Severity
from gitkb.store.project import Project
from gitkb.text.plain import counted, decode, shorten
from gitkb.text.secrets import find_secret, redact

_SCISSORS = " ------------------------ >8 ------------------------"
_MAX_FILE_BYTES = 8 << 20  # Git's comments and the diff of `git commit -v` follow the message.
_MAX_FINDINGS_OF_A_KIND = 10


class _MessageFile(NamedTuple):
    lines: list[str]
    comment: tuple[str, ...]  # What starts a line that git will drop.
    encoding: str
    is_whole: bool

    @classmethod
    def read(cls, project: Project, path: Path) -> "_MessageFile":
        listing = project.repo.git.attempt("config", "--get-regexp", r"^(core\.comment|i18n\.commitencoding)").stdout
        settings = dict(line.partition(" ")[::2] for line in listing.decode(errors="replace").split("\n"))
        comment = settings.get("core.commentstring") or settings.get("core.commentchar", "#")
        try:
            encoding = codecs.lookup(settings.get("i18n.commitencoding", "utf-8")).name
        except LookupError:
            encoding = "utf-8"
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES)
        lines = data.decode(encoding, "surrogateescape").split("\n")
        # Git says so when it opens no editor, and then it keeps a line such as `#12 Fix the retry`.
        is_unedited = os.environ.get("GIT_EDITOR") == ":"
        starts = () if is_unedited else ("#" if comment == "auto" else comment,)
        return cls(lines, starts, encoding, is_whole=len(data) < _MAX_FILE_BYTES)

    @property
    def end(self) -> int:
        """Below the scissors is the diff that `git commit -v` shows."""
        return next((n for n, line in enumerate(self.lines) if line.rstrip()[1:].endswith(_SCISSORS)), len(self.lines))

    @property
    def message(self) -> str:
        return "\n".join(line for line in self.lines[: self.end] if not line.startswith(self.comment))


def check_message(project: Project, path: str) -> list[Finding]:
    file = _MessageFile.read(project, Path(path))

    def finding(check: str, severity: Severity, near: str, message: str, hint: str) -> Finding:
        line = next((n for n, text in enumerate(file.lines, 1) if near and near[:20] in text), 1)
        return Finding(check, severity, "commit message", line, redact(message), hint)

    if len(file.message.encode(errors="replace")) > MAX_MESSAGE_BYTES:
        problem = f"its lessons will be skipped: it is over the limit of {size_label(MAX_MESSAGE_BYTES)}"
        return [finding("too-long", "warning", "", problem, "shorten the message")]
    parsed, findings = _parse(project, file.message), []
    again = f"your message is kept: 'git commit -e -F {path}' opens it again"
    leaks = ((mention, secret) for mention in parsed.mentions if (secret := find_secret(mention.text)))
    for mention, secret in islice(leaks, _MAX_FINDINGS_OF_A_KIND):
        findings.append(finding("secret", "error", mention.text, f"a lesson holds a secret ({secret.kind})", again))
    misfiled = (mention for mention in parsed.mentions if mention.category not in (None, *project.config.categories))
    for mention in islice(misfiled, _MAX_FINDINGS_OF_A_KIND):
        problem = f"'{mention.category}' is not one of the categories: {', '.join(project.config.categories)}"
        findings.append(finding("unknown-category", "error", mention.text, problem, again))
    if parsed.too_long:
        problem = f"a lesson will be skipped: it is over the limit of {MAX_LESSON_LENGTH:,} characters"
        findings.append(finding("too-long", "warning", "", problem, "a blank line ends a lesson"))
    for line, hint in islice(near_misses(parsed.unread), _MAX_FINDINGS_OF_A_KIND):
        findings.append(finding("near-miss", "warning", line, f"not a lesson: {shorten(redact(line), 70)}", hint))
    if dropped := _squashed_but_missing(project, parsed):
        problem = f"this message drops {counted(len(dropped), 'lesson')} of the squashed commits"
        findings.append(finding("dropped", "warning", "", problem, "'gitkb flush --from BRANCH' still finds them"))
    return findings


def carry_squashed_lessons(project: Project, path: str) -> None:
    """`git merge --squash`, then `git commit -m`, would throw the branch's messages away."""
    if not (project.repo.git_dir / "SQUASH_MSG").exists():
        return
    file = _MessageFile.read(project, Path(path))
    missing = _squashed_but_missing(project, _parse(project, file.message))
    written = [n for n, line in enumerate(file.lines[: file.end]) if line.strip() and not line.startswith(file.comment)]
    # An empty message is how a person aborts a commit.
    if missing and written and file.is_whole:
        last = written[-1]
        ends_in_trailers = len(written) > 1 and TRAILER.match(file.lines[last])
        file.lines[last + 1 : last + 1] = [*([] if ends_in_trailers else [""]), *map(trailer_line, missing)]
        Path(path).write_bytes("\n".join(file.lines).encode(file.encoding, "surrogateescape"))


def _squashed_but_missing(project: Project, parsed: Parsed) -> list[Mention]:
    path = project.repo.git_dir / "SQUASH_MSG"
    if not path.exists():
        return []
    from gitkb.lessons.state.history import scan

    # Read from the commits themselves: the file's own rendering of them follows the user's log settings.
    commits = re.findall(r"(?m)^commit ([0-9a-f]{40,64})\b", decode(path.read_bytes()))
    squashed = {mention.id: mention for mention in scan(project, commits, ["--no-walk"])} if commits else {}
    present = {mention.id for mention in parsed.mentions}
    # Nothing that commit-msg would refuse: the author did not write it here, and may be squashing to be rid of it.
    return [
        mention._replace(category=stated_category([mention], project.config.categories))
        for id_, mention in squashed.items()
        if id_ not in present and not find_secret(trailer_line(mention))
    ]


def _parse(project: Project, message: str) -> Parsed:
    return parse_message(message, trailers=project.config.trailers)
