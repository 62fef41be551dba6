"""Asks an agent, once, for the lesson of work that went wrong before it went right.

All that is kept of that work is checksums of the commands that failed, and the commits that HEAD was at.
"""

import re
import zlib
from collections.abc import Iterator

from gitkb.agents.events import Command, Failure
from gitkb.agents.settings import agent_settings
from gitkb.agents.shell import git_action, simple_commands, working_commands
from gitkb.agents.turn import Turn
from gitkb.git.command import literal

_FAILURES_IN_A_FIGHT = 2  # A test that fails once and then passes is ordinary work.
_FOUGHT = "a command failed several times before it passed"
_REVERTED = "a change had to be taken back"
_NO_COMMIT = "none"
_REQUEST = (
    "gitkb: in this work {trouble}, and its commit records no lesson. If it taught you something that the code does "
    "not show, record that: amend the commit if it is not pushed, or make an empty one. Quote the error's own text in "
    "the body, so that the same error finds the lesson, and end the message with:\n"
    "Knowledge: [INCIDENT] what went wrong, why, and what to do instead\n"
    "Guard: the mistaken code in GLOB\n"
    "Write `Guard:` only for text that should never be added again. If there is nothing to keep, go on."
)


def note_failure(turn: Turn, failure: Failure) -> None:
    words = _words(working_commands(failure.command))
    if words and agent_settings(turn.project).ask_for_lessons:
        # A wider run settles it too, as `pytest tests` does for `pytest tests/test_pool.py`.
        settled_by = [_checksum(words[:length]) for length in range(1, len(words) + 1)]
        turn.conversation.add_note(_failures_note(turn), f"{_head(turn)} {' '.join(settled_by)}\n")


def on_command(turn: Turn, command: Command) -> Iterator[str]:
    if not agent_settings(turn.project).ask_for_lessons:
        return
    actions = [action for action in map(git_action, simple_commands(command.text)) if action]
    _note_success(turn, command.text)
    if any(map(_takes_work_back, actions)):
        before = turn.project.repo.resolve("HEAD~") if any(map(_makes_a_commit, actions)) else _head(turn)
        _note_trouble(turn, _REVERTED, before or _NO_COMMIT, before or _NO_COMMIT)
    # Not after `git revert`, since the right fix and its lesson often come next.
    if any(action[0] == "commit" for action in actions):
        yield _request(turn)


def on_stop(turn: Turn) -> Iterator[str]:
    """Catches a commit that a script, another tool or `git revert` made."""
    if not turn.conversation.note("trouble") or not agent_settings(turn.project).ask_for_lessons:
        return
    last_move = turn.project.repo.git.attempt("log", "--walk-reflogs", "-1", "--format=%gs", "--no-show-signature")
    if last_move.stdout.startswith((b"commit", b"revert")):  # A pull or a switch moves HEAD too.
        yield _request(turn)


def _note_success(turn: Turn, command: str) -> None:
    programs = working_commands(command)
    # Each part of a list has passed too, as `pytest` has in `ruff check && pytest`.
    passed = {_checksum(_words(programs)), *(_checksum(_words([program])) for program in programs)}
    heads, unsettled = [], []
    for line in turn.conversation.note(_failures_note(turn)).splitlines(keepends=True):
        head, *settled_by = line.split()
        if passed.intersection(settled_by):
            heads.append(head)
        else:
            unsettled.append(line)
    if heads:
        turn.conversation.drop_note(_failures_note(turn))
        turn.conversation.add_note(_failures_note(turn), "".join(unsettled))
    if len(heads) >= _FAILURES_IN_A_FIGHT:
        _note_trouble(turn, _FOUGHT, heads[0], heads[-1])


def _note_trouble(turn: Turn, trouble: str, head_at_start: str, head_at_end: str) -> None:
    turn.conversation.claim_note("trouble", f"{head_at_start} {head_at_end} {trouble}")


def _request(turn: Turn) -> str:
    noted = turn.conversation.note("trouble")
    if not noted:
        return ""
    head_at_start, head_at_end, trouble = noted.split(" ", 2)
    if _head(turn) == head_at_end:
        return ""
    turn.conversation.drop_note("trouble")
    if _has_lesson_since(turn, head_at_start) or not turn.conversation.main.claim_note("asked"):
        return ""
    return _REQUEST.format(trouble=trouble)


def _has_lesson_since(turn: Turn, commit: str) -> bool:
    """A lesson is in a message, or on a page that `gitkb add` wrote."""
    from gitkb.lessons.state.history import scan

    project = turn.project
    revisions = ["HEAD"] if commit == _NO_COMMIT else ["HEAD", f"^{commit}"]
    if scan(project, revisions):
        return True
    return bool(project.repo.git.run("rev-list", "-1", *revisions, "--", literal(project.config.pages_dir)))


def _takes_work_back(action: list[str]) -> bool:
    name, *arguments = action
    operands = [word for word in arguments if not word.startswith("-")]
    match name:
        case "revert":
            return bool(operands) or "--continue" in arguments
        case "reset":  # A reset to another branch only catches up with it.
            return "--hard" in arguments and all(re.match(r"HEAD|@[~^]|[0-9a-f]{7,}$", word) for word in operands)
        case "restore":
            return {"--staged", "-S", "--ours", "--theirs"}.isdisjoint(arguments)
        case "checkout":
            return arguments[:1] in (["--"], ["."]) or arguments[:2] == ["HEAD", "--"]
    return False


def _makes_a_commit(action: list[str]) -> bool:
    if action[0] == "revert":
        return {"-n", "--no-commit"}.isdisjoint(action)
    return action[0] == "commit"


def _words(programs: list[list[str]]) -> list[str]:
    """Gives what a command runs and on what, without the options that differ from one try to the next."""
    words = []
    for program in programs:
        for word in program:
            if not word.startswith("-"):
                words += re.findall(r"[^/:]+", word)
    return words[:40]


def _checksum(words: list[str]) -> str:
    return f"{zlib.crc32(' '.join(words).encode(errors='replace')):x}"


def _failures_note(turn: Turn) -> str:
    """Names a note for each protocol, or an agent that runs two hooks would count each failure twice."""
    return f"failures {turn.agent}"


def _head(turn: Turn) -> str:
    return turn.project.repo.head or _NO_COMMIT
