"""Says where each agent looks for hooks, MCP servers, skills and instructions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from gitkb.agents.setup.hook_entries import Hooks
from gitkb.agents.setup.server_entries import SERVER, JsonServer, TomlServer

SHARED_SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"


class Entry(Protocol):
    """Is gitkb's part of a file that also holds other things. Empty text stands for no file."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...


@dataclass(frozen=True)
class Layout:
    title: str
    entries: Mapping[str, Sequence[Entry]]  # By path.
    skill_folders: Sequence[str]  # The first is used if the config names none of them.
    instructions: Sequence[str]  # The first that exists gets the paragraph.
    own_files: Mapping[str, str] = field(default_factory=dict)  # The template of each path.
    next_step: str = ""


_CLAUDE_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|mcp__gitkb-knowledge__.*",
    "PostToolUse": "Bash",
    "PostToolUseFailure": "Bash",
    "Stop": "",
    "SubagentStop": "",
}
_CODEX_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "apply_patch|Bash",
    "PostToolUse": "Bash",
    "Stop": "",
    "SubagentStop": "",
}
_GEMINI_EVENTS = {
    "SessionStart": "",
    "BeforeAgent": "",
    "AfterTool": "read_file|read_many_files|replace|write_file|run_shell_command",
    "AfterAgent": "",
    "PreCompress": "manual",
}
_CURSOR_EVENTS = {
    "sessionStart": "",
    "beforeSubmitPrompt": "",
    "postToolUse": "Read|Write|Shell",
    "postToolUseFailure": "Shell",
    "preCompact": "",
    "stop": "",
    "subagentStop": "",
}
_COPILOT_EVENTS = {
    "sessionStart": "",
    "userPromptSubmitted": "",
    "preToolUse": "",
    "postToolUse": "",
    "postToolUseFailure": "",
    "agentStop": "",
}

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
# A new AGENTS.md would hide any of the others from OpenCode.
_USUAL_FILES = ("AGENTS.md", *_CLAUDE_FILES, "CONTEXT.md")

LAYOUTS = {
    "claude": Layout(
        "Claude Code",
        {SHARED_SETTINGS: [Hooks("claude", _CLAUDE_EVENTS)], ".mcp.json": [JsonServer(SERVER)]},
        skill_folders=[".claude/skills"],
        instructions=[*_CLAUDE_FILES, "AGENTS.md", "CONTEXT.md"],
    ),
    "codex": Layout(
        "Codex",
        {".codex/hooks.json": [Hooks("codex", _CODEX_EVENTS)], ".codex/config.toml": [TomlServer()]},
        skill_folders=[".agents/skills"],
        instructions=_USUAL_FILES,
        next_step="Trust the project there, and approve the hooks in /hooks.",
    ),
    "gemini": Layout(
        "Gemini CLI",
        {
            ".gemini/settings.json": [
                Hooks("gemini", _GEMINI_EVENTS, allows_comments=True),
                JsonServer(SERVER, allows_comments=True),
            ]
        },
        skill_folders=[".agents/skills", ".gemini/skills"],
        instructions=["GEMINI.md"],
        next_step="Trust the folder there.",
    ),
    "cursor": Layout(
        "Cursor",
        {
            ".cursor/hooks.json": [Hooks("cursor", _CURSOR_EVENTS, is_grouped=False, allows_comments=True)],
            ".cursor/mcp.json": [JsonServer(SERVER, allows_comments=True)],
        },
        skill_folders=[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
        instructions=_USUAL_FILES,
    ),
    "copilot": Layout(
        "GitHub Copilot",
        {
            ".github/hooks/gitkb.json": [Hooks("copilot", _COPILOT_EVENTS, is_grouped=False)],
            ".mcp.json": [JsonServer(SERVER)],
        },
        skill_folders=[".agents/skills", ".github/skills", ".claude/skills"],
        instructions=_USUAL_FILES,
        next_step="Trust the folder there.",
    ),
    "opencode": Layout(
        "OpenCode",
        {"opencode.json": [JsonServer({"type": "local", "command": ["gitkb", "mcp"]}, "mcp", allows_comments=True)]},
        skill_folders=[".agents/skills", ".opencode/skills", ".claude/skills"],
        instructions=_USUAL_FILES,
        own_files={".opencode/plugins/gitkb.js": "templates/agents/opencode.js"},
    ),
}
