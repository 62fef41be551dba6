import json

import pytest

from gitkb.cli.shortcuts import shortcut_for

# An option before the command leaves the whole line to the parser.
PARSED = ("-C", ".")


@pytest.mark.parametrize("words", [["retry", "jitter"], ["retry", "--json"], ["--json", "retry"], ["nothing"], [""]])
def test_a_search_says_the_same_with_the_parser_and_without(plain, words):
    plain.plant(*(f"s\n\n[PATTERN] Retry shard {number} with jitter" for number in range(12)))
    assert shortcut_for(["search", *words])
    assert plain.gitkb("search", *words).output == plain.gitkb(*PARSED, "search", *words).output


@pytest.mark.parametrize("flags", [[], ["--for", "codex"], ["--for", "nobody"]])
def test_the_agent_hook_says_the_same_with_the_parser_and_without(repo, flags):
    repo.configure("[agent]\nwait_seconds = 8")
    repo.commit("s\n\n[PATTERN] Retry the `upload_part` call with jitter")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "fix upload_part", "cwd": str(repo.path)})
    assert shortcut_for(["agent", "hook", *flags])
    said = repo.gitkb("agent", "hook", *flags, stdin=event).output
    assert said and said == repo.gitkb(*PARSED, "agent", "hook", *flags, stdin=event).output


@pytest.mark.parametrize(
    "line", ["search", "search --json", "search -h", "search a --limit 1", "search -- -a", "agent hook --for --help"]
)
def test_any_other_line_is_left_to_the_parser(line):
    assert shortcut_for(line.split()) is None


def test_a_plain_search_does_not_import_the_parser(plain):
    imports = plain.gitkb("search", "retry", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "gitkb.recall.search" in imports and "argparse" not in imports
