"""The two hooks that see a message before it is committed."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gitkb.git.history import MAX_MESSAGE_BYTES
from gitkb.githooks.message_file import MessageFile
from gitkb.lessons.model import Mention, possible_ids, stated_category
from gitkb.lessons.syntax.details import detail_lines
from gitkb.lessons.syntax.folding import folded_trailer
from gitkb.lessons.syntax.message import Parsed, parse_message
from gitkb.lessons.syntax.near_misses import holds_escaped_line_end, near_misses
from gitkb.lessons.syntax.squashes import file_lines
from gitkb.lessons.syntax.tags import MAX_LESSON_LENGTH, TRAILER, trailer_line
from gitkb.store.files import size_label
from gitkb.store.lint import Finding, Severity
from gitkb.store.project import Project
from gitkb.text.keys import CUT
from gitkb.text.plain import command_line, counted, decode, one_line, shorten
from gitkb.text.secrets import find_secret, redact

_MAX_FINDINGS_OF_A_KIND = 10


class _Fault(NamedTuple):
    check: str
    severity: Severity
    message: str
    hint: str
    near: str = ""  # The text at fault, unless it is the whole message.


def check_message(project: Project, file: MessageFile, path: str) -> list[Finding]:
    findings = []
    for fault in _faults(project, file, path):
        line = file.line_number_of(fault.near)
        findings.append(Finding(fault.check, fault.severity, "commit message", line, redact(fault.message), fault.hint))
    return findings


def _faults(project: Project, file: MessageFile, path: str) -> Iterator[_Fault]:
    message = file.message
    if len(message.encode(errors="replace")) > MAX_MESSAGE_BYTES:
        problem = f"its lessons will be skipped: it is over the limit of {size_label(MAX_MESSAGE_BYTES)}"
        yield _Fault("too-long", "warning", problem, hint="shorten the message")
        return
    parsed = _parse(project, message)
    how_to_retry = f"your message is kept: {command_line('git', 'commit', '-e', '-F', path)} opens it again"
    yield from islice(_secrets(parsed, how_to_retry), _MAX_FINDINGS_OF_A_KIND)
    yield from islice(_unknown_categories(project, parsed, how_to_retry), _MAX_FINDINGS_OF_A_KIND)
    yield from islice(_guard_proofs(project, parsed, how_to_retry), _MAX_FINDINGS_OF_A_KIND)
    if parsed.too_long:
        problem = f"a lesson will be skipped: it is over the limit of {MAX_LESSON_LENGTH:,} characters"
        yield _Fault("too-long", "warning", problem, hint="a blank line ends a lesson")
    unread = list(parsed.unread)
    yield from islice(_stray_guards(parsed, unread), _MAX_FINDINGS_OF_A_KIND)
    for line, hint in islice(near_misses(unread), _MAX_FINDINGS_OF_A_KIND):
        yield _Fault("near-miss", "warning", f"not a lesson: {shorten(redact(line), 70)}", hint, near=line)
    yield from islice(_escaped_line_ends(parsed), _MAX_FINDINGS_OF_A_KIND)
    for detail in parsed.unknown_details[:_MAX_FINDINGS_OF_A_KIND]:
        problem = f"'{shorten(redact(detail.written), 70)}' is not a known value, and stays part of the explanation"
        yield _Fault("unknown-detail", "warning", problem, f"use one of: {', '.join(detail.allowed)}", detail.written)
    yield from islice(_cut_by_a_comment(project, file, parsed), _MAX_FINDINGS_OF_A_KIND)
    dropped = _squashed_but_missing(project, parsed)
    if dropped:
        problem = f"this message drops {counted(len(dropped), 'lesson')} of the squashed commits"
        yield _Fault("dropped", "warning", problem, hint="'gitkb flush --from BRANCH' still finds them")


def _secrets(parsed: Parsed, hint: str) -> Iterator[_Fault]:
    for mention in parsed.mentions:
        secret = find_secret(mention.text)
        if secret:
            yield _Fault("secret", "error", f"a lesson holds a secret ({secret.kind})", hint, near=mention.text)


def _guard_proofs(project: Project, parsed: Parsed, how_to_retry: str) -> Iterator[_Fault]:
    if not any(mention.guards for mention in parsed.mentions):
        return
    from gitkb.guard.proving import prove_guards

    for proof in prove_guards(project, parsed.mentions):
        hint = f"{proof.hint}; {how_to_retry}" if proof.severity == "error" else proof.hint
        yield _Fault("new-guard", proof.severity, proof.message, hint, near=proof.written)


def _stray_guards(parsed: Parsed, unread: list[str]) -> Iterator[_Fault]:
    """Finds a `Guard:` that belongs to no lesson. The first unread line is the subject, where it names a component."""
    attached = tuple(f"Guard: {one_line(guard)}" for mention in parsed.mentions for guard in mention.guards)
    for line in unread[1:]:
        start = line.removesuffix(CUT)  # It may be folded.
        if start.startswith("Guard: ") and not any(guard.startswith(start) for guard in attached):
            problem = f"this guards nothing, as it follows no lesson: {shorten(redact(line), 70)}"
            hint = "put it right below a 'Knowledge:' line, or add it to a lesson with 'gitkb edit ID --guard'"
            yield _Fault("near-miss", "warning", problem, hint, near=line)


def _unknown_categories(project: Project, parsed: Parsed, hint: str) -> Iterator[_Fault]:
    known = project.config.categories
    for mention in parsed.mentions:
        if mention.category is not None and mention.category not in known:
            problem = f"'{mention.category}' is not one of the categories: {', '.join(known)}"
            yield _Fault("unknown-category", "error", problem, hint, near=mention.text)


def _escaped_line_ends(parsed: Parsed) -> Iterator[_Fault]:
    for mention in parsed.mentions:
        if holds_escaped_line_end(mention.text):
            problem = "a lesson holds a literal \\n, so what follows it is read as part of the lesson"
            hint = "git does not expand it; amend with real line ends, or put it in `backticks` if it is meant"
            yield _Fault("escaped-line-end", "warning", problem, hint, near=mention.text)


def _cut_by_a_comment(project: Project, file: MessageFile, parsed: Parsed) -> Iterator[_Fault]:
    """Finds a line such as `#482 closed it` that goes on with a lesson, and that git will drop as a comment."""
    if not parsed.mentions:
        return
    lines = list(file.lines_above_scissors())
    # Git's own comments have a space after the sign.
    dropped = [line for line in lines if line.startswith(file.comment_prefixes) and line[1:2].isalnum()]
    if not dropped:
        return
    suspects = set(dropped)
    uncut = [line for line in lines if line in suspects or not line.startswith(file.comment_prefixes)]
    kept_ids = {mention.id for mention in parsed.mentions}
    cut_texts = [each.text for each in _parse(project, "\n".join(uncut)).mentions if each.id not in kept_ids]
    for line in dropped[:_MAX_FINDINGS_OF_A_KIND]:
        if any(one_line(line) in text for text in cut_texts):
            problem = f"git drops this line of a lesson as a comment: {shorten(redact(one_line(line)), 70)}"
            yield _Fault("cut", "warning", problem, hint="amend, and start the line with a space", near=line)


def carry_squashed_lessons(project: Project, path: str) -> None:
    """`git merge --squash`, then `git commit -m`, would throw the branch's messages away."""
    if not (project.repo.git_dir / "SQUASH_MSG").exists():
        return
    file = MessageFile.read(project, Path(path))
    parsed = _parse(project, file.message)
    missing = _squashed_but_missing(project, parsed)
    added = [line for mention in missing for line in (folded_trailer(mention), *detail_lines(mention))]
    added += _file_lines(project, [*parsed.mentions, *missing])
    written = [index for index, line in file.kept_lines() if line.strip()]
    # An empty message is how a person aborts a commit.
    if not added or not written or not file.is_whole:
        return
    last = written[-1]
    ends_in_trailers = len(written) > 1 and TRAILER.match(file.lines[last])
    if not ends_in_trailers:
        added.insert(0, "")
    lines = file.lines[: last + 1] + added + file.lines[last + 1 :]
    Path(path).write_bytes("\n".join(lines).encode(file.encoding, "surrogateescape"))


def _file_lines(project: Project, in_message: list[Mention]) -> Iterator[str]:
    """Names each lesson's own files, which the squash's one diff does not tell apart."""
    from gitkb.lessons.pages.evidence import MAX_ANCHORS, changed_files

    if len(_squashed_commits(project)) < 2:
        return
    ids = {mention.id for mention in in_message if mention.own_files is None}
    squashed = [mention for mention in _squashed_lessons(project) if mention.id in ids]
    for mention, paths in changed_files(project, squashed).items():
        yield from file_lines(mention, paths if len(paths) <= MAX_ANCHORS else [])


def _squashed_but_missing(project: Project, parsed: Parsed) -> list[Mention]:
    present = {id_ for mention in parsed.mentions for id_ in possible_ids(mention)}
    missing = []
    by_id = {mention.id: mention for mention in _squashed_lessons(project)}
    for mention in by_id.values():
        # Nothing that commit-msg would refuse: the author did not write it here, and may be squashing to be rid of it.
        if mention.id in present or find_secret(trailer_line(mention)):
            continue
        category = stated_category([mention], project.config.categories)
        missing.append(mention._replace(category=category))
    return missing


def _squashed_lessons(project: Project) -> list[Mention]:
    """Reads the commits themselves, since git's rendering of them follows the user's log settings."""
    commits = _squashed_commits(project)
    if not commits:
        return []
    from gitkb.lessons.state.history import scan

    return scan(project, commits, ["--no-walk"])


def _squashed_commits(project: Project) -> list[str]:
    path = project.repo.git_dir / "SQUASH_MSG"
    if not path.exists():
        return []
    return re.findall(r"(?m)^commit ([0-9a-f]{40,64})\b", decode(path.read_bytes()))


def _parse(project: Project, message: str) -> Parsed:
    return parse_message(message, trailers=project.config.trailers)
