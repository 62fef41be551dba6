import json

import pytest

from gitkb.agents.events import Command, Edit, Failure, FileEdit, FileRead, Read, Replacement
from gitkb.agents.hook import answer
from gitkb.agents.protocols.fields import Fields
from gitkb.agents.protocols.outcomes import outcome
from gitkb.agents.protocols.shell_reads import files_read
from gitkb.agents.protocols.tools import file_events
from gitkb.agents.setup.layouts import LAYOUTS

LESSON = "Webhooks arrive twice; deduplicate on the event id"
ERROR = "IntegrityError: webhook event id exists"
PATH = {"file_path": "pay.py"}
SHELL = {"command": "make test"}


@pytest.fixture
def hook(plain):
    plain.configure("[agent]\nwait_seconds = 8\n")
    plain.learn(LESSON, files={"pay.py": "a = 1\n"})

    def send(agent, name=None, **fields):
        ids = dict.fromkeys(["session_id", "sessionId", "sessionID", "conversation_id"], "one")
        place = {"workspace_roots": [str(plain.path)]} if agent == "cursor" else {"cwd": str(plain.path)}
        return answer(json.dumps({"hook_event_name": name, **ids, **place, **fields}).encode(), agent)

    return send


@pytest.mark.parametrize(
    ("agent", "name", "fields", "key"),
    [
        ("claude", None, {"hookEventName": "PreToolUse", "tool_input": {"filePath": "pay.py"}}, "hookSpecificOutput"),
        ("codex", "PostToolUse", {"tool_input": SHELL, "tool_response": ERROR}, "hookSpecificOutput"),
        ("gemini", "BeforeAgent", {"prompt": "Tidy pay.py"}, "hookSpecificOutput"),
        (
            "gemini",
            "AfterTool",
            {"tool_input": SHELL, "tool_response": {"llmContent": f"Output: {ERROR}\nExit Code: 2"}},
            "hookSpecificOutput",
        ),
        ("cursor", "postToolUse", {"tool_input": PATH}, "additional_context"),
        ("cursor", "postToolUse", {"tool_input": {"command": "cat pay.py"}, "tool_output": "{}"}, "additional_context"),
        ("copilot", None, {"toolName": "view", "toolArgs": '{"path": "pay.py"}'}, "additionalContext"),
        ("copilot", None, {"toolName": "bash", "toolArgs": SHELL, "error": ERROR}, "additionalContext"),
        ("copilot", "PreToolUse", {"tool_input": {"filePath": "pay.py"}}, "hookSpecificOutput"),
        ("opencode", "tool.execute.after", {"args": SHELL, "output": ERROR, "exit": 1}, "context"),
    ],
)
def test_each_agent_hears_once_in_its_own_form(hook, agent, name, fields, key):
    assert LESSON in str(hook(agent, name, **fields)[key])
    assert hook(agent, name, **fields) is None


def test_what_cursor_would_not_hear_waits_for_its_next_tool(hook):
    assert hook("cursor", "postToolUseFailure", tool_input=SHELL, error_message=ERROR) is None
    assert hook("cursor", "stop", status="completed") is None
    assert LESSON in hook("cursor", "postToolUse", tool_input={"file_path": "README.md"})["additional_context"]
    assert hook("cursor", "postToolUse", tool_input=PATH) is None


def test_gemini_forgets_only_when_it_really_compresses(hook):
    assert hook("gemini", "AfterTool", tool_input=PATH)
    hook("gemini", "PreCompress", trigger="auto")
    assert not hook("gemini", "AfterTool", tool_input=PATH)
    assert not hook("gemini", "PreCompress", trigger="manual")
    assert LESSON in str(hook("gemini", "AfterTool", tool_input=PATH))


def test_an_agent_that_runs_two_hooks_is_greeted_once(hook):
    for source in ("startup", "compact"):
        assert hook("copilot", "SessionStart", source=source) and not hook("claude", "SessionStart", source=source)


def test_a_machine_made_turn_is_no_prompt(hook):
    assert not hook("claude", "UserPromptSubmit", prompt="Tidy pay.py", source="schedule_wakeup")
    assert hook("claude", "UserPromptSubmit", prompt="Tidy pay.py", source="user")


def test_a_server_call_from_a_worktree_is_given_its_folder(hook, plain):
    call = {"tool_name": "mcp__gitkb-knowledge__search", "tool_input": {"query": "pool"}}
    apart = str(plain.worktree("apart").path)
    assert hook("claude", "PreToolUse", **call) is None
    assert hook("claude", "PreToolUse", **call, cwd=apart)["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "updatedInput": {"query": "pool", "cwd": apart},
    }


@pytest.mark.parametrize("agent", [*LAYOUTS, "unheard-of"])
def test_an_odd_event_or_agent_never_fails_the_hook(plain, agent):
    odd = {"hook_event_name": "postToolUse", "toolName": "", "toolArgs": "{", "tool_input": 1, "workspace_roots": [1]}
    assert plain.gitkb("agent", "hook", "--for", agent, stdin=json.dumps(odd)).stdout == ""


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("sed -n '10,40p' a.py", [("a.py", range(10, 41))]),
        ("cd src && head -n 5 'a b.py' 2>/dev/null", [("src/a b.py", range(1, 6))]),
        ("bash -lc 'nl -ba a.py | sed -n 3,4p'", [("a.py", range(3, 5))]),
        ("LC_ALL=C /bin/cat a.py b.py > c.py; rg -n drain d.py", [("a.py", None), ("b.py", None), ("d.py", None)]),
        ("cat > a.py <<'END'\ncat b.py\nEND\ntail c.py", [("c.py", None)]),
        ("git add a.py; echo 'cat b.py'; python c.py; grep a.py", []),
        ("git show --format=a:b main:a.py; git show HEAD; git blame -L 1,2 b.py", [("a.py", None), ("b.py", None)]),
        ("cat a.py; echo 'open", [("a.py", None)]),
    ],
)
def test_the_shell_reads_files(command, reads):
    assert files_read(command) == reads


def test_reads_have_lines_and_edits_have_both_texts():
    def events(**arguments):
        return file_events(Fields(arguments))

    assert events(file_path="a", offset=10, limit=5) == [Read([FileRead("a", range(10, 15))])]
    assert events(file_path="a", offset="10", limit="5") == [Read([FileRead("a", range(10, 15))])]
    assert events(file_path="a", offset="²", limit="9" * 5000) == [Read([FileRead("a")])]
    assert events(path="a", view_range=[3, 4]) == [Read([FileRead("a", range(3, 5))])]
    assert events(filePath="a", oldString="x", newString="") == [Edit([FileEdit("a", [Replacement("x", "")])])]
    assert events(file_path="a", content="") == [Edit([FileEdit("a", [Replacement(None, "")])])]
    patch = "*** Update File: a\n*** Move to: z\n@@ def f\n k\n-x\n+y\n*** Add File: b\n+n\n*** Delete File: c\n"
    [edit] = events(command=f"apply_patch <<'END'\n*** Begin Patch\n{patch}*** End Patch\nEND")
    assert edit.files == [
        FileEdit("a", [Replacement("k\nx\n", "k\ny\n")]),
        FileEdit("b", [Replacement(None, "n\n")]),
        FileEdit("c", [Replacement(None, "")]),
    ]


@pytest.mark.parametrize(
    ("command", "output", "status", "kind"),
    [
        ("make", "a.c:3:1: error: expected ';'", None, Failure),
        ("make", "Process exited with code 7\nOutput:\n", None, Failure),
        ("make", "ValueError: handled\n<shellId: 0 completed with exit code 0>", None, Command),
        ("pytest", "12 passed, 0 failed", None, Command),
        ("pytest | tail", "2 failed", 0, Failure),
        ("cat build.log | tail", "ValueError: old news", None, Command),
    ],
)
def test_a_failure_is_told_from_the_status_or_else_the_output(command, output, status, kind):
    assert type(outcome(command, output, status)) is kind


def test_a_lesson_that_the_guard_quotes_is_not_told_again_in_the_same_answer(hook):
    said = str(hook("claude", "PreToolUse", tool_input=PATH | {"old_string": "a = 1", "new_string": "b = get()"}))
    assert said.count(LESSON) == 1


def test_files_that_the_shell_reads_by_a_pattern_count_as_read(hook):
    assert hook("claude", "PreToolUse", tool_input={"command": "cat *.rs"}) is None
    assert LESSON in str(hook("claude", "PreToolUse", tool_input={"command": "head -20 p*.py"}))


@pytest.mark.parametrize("name", ["PreToolUse", "PostToolUse"])
def test_a_command_that_only_looks_around_starts_no_git(plain, name):
    call = {"hook_event_name": name, "tool_input": {"command": "ls -l | wc"}, "tool_response": {"stdout": "3"}}
    said = plain.gitkb("agent", "hook", stdin=json.dumps(call), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gitkb.agents.hook" in said.stderr and "subprocess" not in said.stderr


def test_the_titles_that_gemini_puts_before_a_prompt_are_no_part_of_it(hook):
    greeting = hook("gemini", "SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    before = f"<hook_context>{greeting}</hook_context>\n\n"
    assert LESSON in greeting and hook("gemini", "BeforeAgent", prompt=f"{before}Say hello") is None
    assert LESSON in str(hook("gemini", "BeforeAgent", prompt=f"{before}Tidy pay.py"))


def test_a_command_that_prints_a_file_and_then_fails_has_read_it(hook):
    said = hook("opencode", "tool.execute.after", args={"command": "cat pay.py; make"}, output="a = 1", exit=2)
    assert LESSON in said["context"]


def patch(name, hunk):
    return f"*** Begin Patch\n*** Update File: {name}\n@@\n{hunk}*** End Patch\n"


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("a = 1\nb = 2", {"command": patch("src/a.py", " a = 1\n-b = 2\n+b = eval(x)\n")}),
        ("a = 1  \r\nb = 2\r\n", {"command": patch("src/a.py", " a = 1\n-b = 2\n+b = eval(x)\n")}),
        ("a = 1\n", {"command": "cd 'src' && apply_patch <<END\n" + patch("a.py", " a = 1\n+eval(x)\n") + "END"}),
        ("a = 1", {"command": "insert", "path": "src/a.py", "insert_line": 1, "new_str": "eval(x)\n"}),
        ("a = 1\n", {"filePath": "src/a.py", "code": "eval(x)\n"}),
    ],
)
def test_the_guard_sees_each_edit_that_the_agent_would_make(hook, plain, text, arguments):
    plain.commit("fix: eval\n\nKnowledge: [INCIDENT] Input was run as code\nGuard: eval( in *.py\n")
    plain.write("src/a.py", text)
    assert '"src/a.py:2" matches the guard' in str(hook("codex", "PreToolUse", tool_input=arguments))
