import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.agents.setup import entries, jsontext
from gitkb.agents.setup.install import MAX_FILE_BYTES, install, uninstall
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
    assert hooks.keys() == {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "SubagentStop"}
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
    settings = json.loads(entries.add_hooks(""))
    settings["hooks"]["SessionStart"][0]["hooks"].append({"command": "theirs"})
    left = entries.remove_hooks(json.dumps(settings))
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
