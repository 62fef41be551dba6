import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.agents.setup import jsontext
from gitkb.agents.setup.files import MAX_FILE_BYTES
from gitkb.agents.setup.install import install, uninstall
from gitkb.agents.setup.layouts import LAYOUTS
from gitkb.errors import GitkbError

SETTINGS = ".claude/settings.json"
SKILL = ".claude/skills/gitkb-knowledge/SKILL.md"
THEIRS = """{
    "permissions": {"allow": ["Bash(ls)", "Read"]},
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard \\u00e9"}]}
        ]
    }
}
"""


def files(repo):
    paths = (path for path in repo.path.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_install_sets_up_hooks_the_server_the_skills_and_a_paragraph(plain):
    head, before = plain.head(), files(plain)
    assert f"Wrote {SKILL}" in plain.gitkb("agent", "install").stdout
    hooks = json.loads(plain.read(SETTINGS))["hooks"]
    assert hooks.keys() >= {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "Stop"}
    assert json.loads(plain.read(".mcp.json"))["mcpServers"]["gitkb-knowledge"] == {"command": "gitkb", "args": ["mcp"]}
    assert "gitkb context PATH" in plain.read("AGENTS.md") and plain.head() == head
    plain.run("agentskills", "validate", SKILL.removesuffix("/SKILL.md"))
    assert plain.gitkb("agent", "install").stdout == "Already installed.\n"
    plain.gitkb("agent", "uninstall")
    assert files(plain) == before


@pytest.mark.parametrize(
    "settings",
    [
        THEIRS,
        "\ufeff" + THEIRS.replace("\n", "\r\n"),
        "{}",
        "",
        "\n",
        '{"hooks": { }}',
        '{"hooks":{"SessionStart":[]}}',
    ],
    ids=range(7),
)
def test_uninstall_gives_back_every_byte(plain, settings):
    plain.write(SETTINGS, settings)
    plain.write(".mcp.json", '{"mcpServers": {"other": {"command": "x"}}}')
    plain.write("AGENTS.md", b"# Rules\r\n\r\nCaf\xe9, with no last newline" if settings else b"")
    before = files(plain)
    install(plain.project())
    assert json.loads(plain.read(SETTINGS).lstrip("\ufeff"))["hooks"]["SessionStart"]
    uninstall(plain.project())
    assert files(plain) == before


def test_the_users_lines_stay_and_so_do_later_edits_even_in_another_clone(plain):
    plain.commit("Settings", files={SETTINGS: THEIRS, "AGENTS.md": "# Rules\n"})
    install(plain.project())
    assert {line.rstrip(",") for line in plain.read(SETTINGS).split("\n")} >= {*THEIRS.replace(",\n", "\n").split("\n")}
    plain.write(SETTINGS, plain.read(SETTINGS).replace('"Read"]', '"Grep"]'))
    plain.write("AGENTS.md", plain.read("AGENTS.md") + "Later.\n")
    plain.write(SKILL, "Ours now.\n")
    assert install(plain.project()).kept == [SKILL]
    plain.commit_all("Install")
    clone = plain.clone("clone")
    assert uninstall(clone.project()).kept == [SKILL]
    assert clone.read(SETTINGS) == THEIRS.replace('"Read"]', '"Grep"]') and clone.read(SKILL) == "Ours now.\n"
    assert clone.read("AGENTS.md") == "# Rules\nLater.\n" and not (clone.path / ".mcp.json").exists()


def test_uninstall_leaves_what_install_did_not_write(plain):
    plain.write(".mcp.json", '{"mcpServers": {"gitkb-knowledge": {"command": "uvx", "args": ["gitkb", "mcp"]}}}')
    plain.write(".claude/settings.local.json", "{ // not JSON\n}")
    before = files(plain)
    install(plain.project())
    plain.write(".git/gitkb-agent.json", "[1]")
    assert uninstall(plain.project()).kept == [".mcp.json"] and files(plain) == before


def test_local_hooks_leave_the_shared_settings_alone(plain):
    plain.gitkb("agent", "install", "--local")
    assert "gitkb agent hook" in plain.read(".claude/settings.local.json") and not (plain.path / SETTINGS).exists()
    uninstall(plain.project())
    assert not (plain.path / ".claude").exists()


@pytest.mark.parametrize(
    "contents", ["{ // why\n}", "[]", '{"mcpServers": []}', "{}" + " " * MAX_FILE_BYTES], ids=range(4)
)
def test_a_file_that_cannot_be_edited_stops_the_install_before_any_is_written(plain, contents):
    plain.write(".mcp.json", contents)
    before = files(plain)
    with pytest.raises(GitkbError, match=r"\.mcp\.json"):
        install(plain.project())
    assert files(plain) == before


def test_a_link_inside_the_repository_stays_a_link_and_one_that_leaves_is_refused(plain, tmp_path):
    plain.write("CLAUDE.md", "# Rules\n")
    (plain.path / "AGENTS.md").symlink_to("CLAUDE.md")
    install(plain.project())
    assert (plain.path / "AGENTS.md").is_symlink() and "gitkb" in plain.read("CLAUDE.md")
    uninstall(plain.project())
    (outside := tmp_path / "outside").mkdir()
    (plain.path / ".claude").symlink_to(outside)
    with pytest.raises(GitkbError, match="outside the work tree"):
        install(plain.project())
    assert not list(outside.iterdir())


def test_a_hook_that_somebody_added_to_our_group_survives():
    [hooks] = LAYOUTS["claude"].entries[SETTINGS]
    settings = json.loads(hooks.add(""))
    settings["hooks"]["SessionStart"][0]["hooks"].append({"command": "theirs"})
    left = hooks.remove(json.dumps(settings))
    assert json.loads(left) == {"hooks": {"SessionStart": [{"hooks": [{"command": "theirs"}]}]}}


VALUES = st.recursive(
    st.none() | st.integers() | st.text('"\\{}[],: é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a,:}"), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text("ab"), VALUES, min_size=1), VALUES, st.sampled_from([None, 2, "\t"]))
def test_removing_a_member_undoes_appending_it(document, value, indent):
    text = json.dumps(document, indent=indent, ensure_ascii=False)
    longer = jsontext.append(text, [], value, "new")
    assert json.loads(longer) == document | {"new": value} and jsontext.remove(longer, ["new"]) == text


@pytest.mark.parametrize("agent", LAYOUTS)
def test_each_agent_gets_skills_that_it_reads_and_any_clone_can_take_all_out(plain, agent):
    before = set(plain.git("ls-files").split())
    changed = plain.json("agent", "install", "--for", agent)["changed"]
    assert any(f"{folder}/gitkb-knowledge/SKILL.md" in changed for folder in LAYOUTS[agent].skill_folders)
    assert any("gitkb-knowledge" in plain.read(path) for path in LAYOUTS[agent].entries)
    assert install(plain.project(), agent).changed == []
    plain.commit_all("Install")
    clone = plain.clone("clone")
    assert uninstall(clone.project()).kept == []
    assert {path.name for path in files(clone)} == before


@pytest.mark.parametrize(
    ("agent", "path", "theirs"),
    [
        ("gemini", ".gemini/settings.json", '// Ours\n{\n  "theme": "a//b" // dark\n}\n'),
        ("gemini", ".gemini/settings.json", "{\n  // Nothing yet\n}\n"),
        ("gemini", ".gemini/settings.json", '{\r\n  "theme": "x", // dark, mostly\r\n  // "old": 1\r\n}\r\n'),
        ("opencode", "opencode.json", '{\n  /* x */ "mcp": {\n    "other": {"type": "remote"},\n  },\n}\n'),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "./audit"}]}}'),
        ("codex", ".codex/config.toml", '\ufeffmodel = "o3" # fast\r\n\r\n[mcp_servers.other]\r\ncommand = "x"'),
    ],
    ids=range(6),
)
def test_comments_and_other_entries_survive_with_no_record(plain, agent, path, theirs):
    plain.write(path, theirs)
    before = files(plain)
    assert path in install(plain.project(), agent).changed
    (plain.path / ".git/gitkb-agent.json").unlink()
    uninstall(plain.project())
    assert files(plain) == before


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "cursor", "copilot"])
def test_without_gitkb_or_with_a_broken_one_every_hook_exits_0(plain, agent, tmp_path):
    install(plain.project(), agent)
    settings = plain.read(next(iter(LAYOUTS[agent].entries)))
    [command] = set(re.findall(r'"(?:command|bash)": "(.*gitkb agent hook.*)"', settings))
    assert plain.run("/bin/sh", "-c", command, env={"PATH": str(tmp_path)}).output == ""
    plain.hook("gitkb", "exit 2", folder="bin")
    assert plain.run("/bin/sh", "-c", command, env={"PATH": str(plain.path / "bin")}).output == ""


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_no_agents_md_is_made_beside_a_teams_claude_md(plain, agent):
    plain.write("CLAUDE.md", "Be brief.\n")
    install(plain.project(), agent)
    assert "gitkb context" in plain.read("CLAUDE.md") and not (plain.path / "AGENTS.md").exists()


def test_a_claude_md_that_imports_agents_md_is_left_alone(plain):
    plain.commit("Rules", files={"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Be brief.\n"})
    changed = install(plain.project()).changed
    assert "AGENTS.md" in changed and "CLAUDE.md" not in changed


def test_installing_again_mends_what_the_first_release_wrote(plain):
    hook = {"type": "command", "command": "gitkb agent hook", "timeout": 10}
    group = {"matcher": "Read|Edit|MultiEdit|Write|NotebookEdit", "hooks": [hook]}
    plain.write(SETTINGS, json.dumps({"model": "opus", "hooks": {"PreToolUse": [group]}}))
    plain.write("AGENTS.md", "<!-- gitkb: begin -->\nRun gitkb.\n<!-- gitkb: end -->\n")
    plain.write("CLAUDE.md", "Be brief.\n")
    assert "[agent-hook]" in plain.gitkb("doctor", status=None).stdout
    assert "Removed AGENTS.md" in plain.gitkb("agent", "install").stdout
    assert "[agent-hook]" not in plain.gitkb("doctor", status=None).stdout
    [group] = json.loads(plain.read(SETTINGS))["hooks"]["PreToolUse"]
    assert "|Bash" in group["matcher"] and group["hooks"][0]["command"].endswith("; exit 0")
    uninstall(plain.project())
    assert plain.read(SETTINGS) == '{"model": "opus"}' and plain.read("CLAUDE.md") == "Be brief.\n"


def test_local_settings_stay_out_of_commits_until_uninstall(plain):
    excludes = plain.read(".git/info/exclude")
    install(plain.project(), local=True)
    plain.git("add", "-A")
    assert "settings.local.json" not in plain.git("ls-files")
    uninstall(plain.project())
    assert plain.read(".git/info/exclude") == excludes
    assert "Claude Code alone" in plain.gitkb("agent", "install", "--local", "--for", "codex", status=1).stderr


def test_a_comment_stays_on_its_own_line():
    longer = jsontext.append('{\n  "a": 1 // why\n}', [], 2, "b")
    assert longer == '{\n  "a": 1, // why\n  "b": 2\n}'


@pytest.mark.parametrize(("name", "left"), [("a", {"b": 2}), ("b", {"a": 1})])
def test_a_file_whose_commas_lead_stays_valid(name, left):
    assert json.loads(jsontext.remove('{ "a": 1\n, "b": 2\n}', [name])) == left


@pytest.mark.parametrize("agent", LAYOUTS)
def test_no_mcp_leaves_the_server_out_and_takes_out_one_that_is_there(plain, agent):
    before = files(plain)
    plain.gitkb("agent", "install", "--for", agent, "--no-mcp")
    without = files(plain)
    settings = [without.get(plain.path / path, b"") for path in LAYOUTS[agent].entries]
    assert b'gitkb-knowledge"' not in b"".join(settings) and b"mcp_servers" not in b"".join(settings)
    assert install(plain.project(), agent).changed
    install(plain.project(), agent, mcp=False)
    assert files(plain) == without
    uninstall(plain.project())
    assert files(plain) == before


def test_an_empty_file_that_agents_share_by_links_survives_uninstall(plain):
    plain.write("AGENTS.md", "")
    plain.write(".mcp.json", "{}\n")
    (plain.path / ".cursor").mkdir()
    for link, target in {
        "CLAUDE.md": "AGENTS.md",
        "GEMINI.md": "AGENTS.md",
        ".cursor/mcp.json": "../.mcp.json",
    }.items():
        (plain.path / link).symlink_to(target)
    before = files(plain)
    for agent in LAYOUTS:
        install(plain.project(), agent)
    uninstall(plain.project())
    assert files(plain) == before
