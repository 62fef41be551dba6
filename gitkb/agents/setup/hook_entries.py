"""Adds gitkb's hooks to an agent's settings, and takes them out again. Text goes in and comes out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gitkb.agents.setup import jsontext

_OUR_COMMAND = re.compile(r"gitkb agent hook(?: --for \w+)?(?:; exit 0| \|\| true)?$")  # It may follow a runner.
_BARE_COMMAND = "gitkb agent hook"
_RELEASED_MATCHER = "Read|Edit|MultiEdit|Write|NotebookEdit"


@dataclass(frozen=True)
class Hooks:
    """Holds one agent's entries under `hooks`."""

    agent: str
    matchers: Mapping[str, str]  # By event. An empty one matches everything.
    is_grouped: bool = True  # As in Claude Code. Otherwise each event lists its commands, in a file with a version.
    allows_comments: bool = False

    def add(self, text: str) -> str:
        text = jsontext.editable(text, allows_comments=self.allows_comments)
        if not self.is_grouped:
            text = jsontext.with_member(text, [], "version", 1)
        text = jsontext.with_member(text, [], "hooks", {})
        for event in self.matchers:
            text = jsontext.with_member(text, ["hooks"], event, [])
            present = _our_hooks(text, event)
            if not present:
                text = jsontext.append(text, ["hooks", event], self._entry(event))
            for pointer in present:
                text = self._upgraded(text, event, pointer)
        return text

    def remove(self, text: str) -> str:
        hooks = jsontext.value_at(text).get("hooks") if text else None
        if not isinstance(hooks, dict):
            return text
        for event in hooks:
            for pointer in reversed(_our_hooks(text, event)):
                # Somebody may have put a hook of their own in our group.
                is_alone = len(jsontext.value_at(text, pointer[:-1])) == 1
                text = jsontext.prune(text, pointer[:3] if is_alone else pointer)
            if not text:  # Nothing else was in the file.
                return text
        is_bare = not self.is_grouped and jsontext.value_at(text) == {"version": 1}
        return "" if is_bare else text

    @property
    def _call(self) -> str:
        return _BARE_COMMAND if self.agent == "claude" else f"{_BARE_COMMAND} --for {self.agent}"

    @property
    def _command(self) -> str:
        """Never fails, since Copilot denies a tool whose hook does, and a teammate may not have gitkb."""
        return f"command -v gitkb >/dev/null && {self._call}; exit 0"  # PowerShell has no `true`.

    def _entry(self, event: str) -> dict[str, Any]:
        # Capturing a report makes a commit, which runs the repository's own hooks.
        seconds = 120 if event.lower() == "subagentstop" else 10
        matcher = {"matcher": self.matchers[event]} if self.matchers[event] else {}
        if self.agent == "copilot":
            powershell = f"if (Get-Command gitkb -ErrorAction Ignore) {{ {self._call} }}; exit 0"
            return {"type": "command", "bash": self._command, "powershell": powershell, "timeoutSec": seconds} | matcher
        timeout = seconds * 1000 if self.agent == "gemini" else seconds
        hook = {"type": "command", "command": self._command, "timeout": timeout}
        return matcher | ({"hooks": [hook]} if self.is_grouped else hook)

    def _upgraded(self, text: str, event: str, pointer: list[str | int]) -> str:
        """Replaces what the first release wrote. An entry that somebody has changed is theirs."""
        group = jsontext.value_at(text, pointer[:3])
        if jsontext.value_at(text, pointer).get("command") == _BARE_COMMAND:
            text = jsontext.replace(text, [*pointer, "command"], self._command)
        if group.get("matcher") == _RELEASED_MATCHER and len(group.get("hooks", ())) == 1:
            text = jsontext.replace(text, [*pointer[:3], "matcher"], self.matchers[event])
        return text


def has_bare_command(text: str) -> bool:
    """Tells whether the settings hold the command of release 0.1, which fails for whoever lacks gitkb."""
    return f'"{_BARE_COMMAND}"' in text


def _our_hooks(text: str, event: str) -> list[list[str | int]]:
    entries = jsontext.value_at(text).get("hooks", {}).get(event)
    pointers: list[list[str | int]] = []
    for number, entry in enumerate(entries if isinstance(entries, list) else []):
        if _is_ours(entry):
            pointers.append(["hooks", event, number])
        elif isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
            places = [place for place, hook in enumerate(entry["hooks"]) if _is_ours(hook)]
            pointers += [["hooks", event, number, "hooks", place] for place in places]
    return pointers


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_COMMAND.search(str(hook.get("command") or hook.get("bash"))))
