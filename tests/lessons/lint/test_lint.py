import pytest

from gitkb import KnowledgeBase

PAGE = "knowledge/pattern-api-retry.md"
FRONT = "---\ntype: pattern\ncategory: api\ntitle: Retry\n"
GOOD = f"{FRONT}---\nBack off.\n"
SKILL = ".claude/skills/retry/SKILL.md"
MADE_UP_TOKEN = "ghp_" + "Zq8Lm3Xv7Rt1Nb5Kd9Wc2Hy6Fg4Js0PaUe7T"


def skill(name="retry", more=""):
    return f"---\nname: {name}\ndescription: Retries calls. Use for HTTP clients.\n{more}---\nBack off.\n"


def found(repo, **options):
    findings = KnowledgeBase.open(repo.path).lint(**options)
    assert all(finding.hint and MADE_UP_TOKEN not in finding.message for finding in findings)
    return [(finding.check, finding.severity, finding.line) for finding in findings]


@pytest.mark.parametrize(
    "path, text, expected",
    [
        (PAGE, "Just text\n", ("frontmatter", "error", 1)),
        (PAGE, f"{FRONT}note: a: b\n---\n", ("frontmatter", "error", 5)),
        (PAGE, f"{FRONT}title: Again\n---\n", ("frontmatter", "error", 5)),
        (PAGE, GOOD.replace("title: Retry\n", ""), ("frontmatter", "error", 1)),
        (PAGE, GOOD.replace("Retry", "[a, b]"), ("frontmatter", "error", 4)),
        (PAGE, GOOD.replace("api", "nonsense"), ("frontmatter", "error", 3)),
        (PAGE, f"{FRONT}severity: dire\n---\n", ("frontmatter", "error", 5)),
        (PAGE, f"{FRONT}phases: [design, launch]\n---\n", ("frontmatter", "error", 5)),
        (PAGE, f"{FRONT}lessons: [12]\n---\n", ("frontmatter", "error", 5)),
        (PAGE, f"{FRONT}paths: {{a: b}}\n---\n", ("frontmatter", "error", 5)),
        (PAGE, f"{FRONT}last_verified: 2026-13-45\n---\n", ("frontmatter", "error", 5)),
        (PAGE, GOOD.replace("api", "data"), ("file-name", "error", 1)),
        (PAGE, f"{GOOD}- {{{{KEY_POINT_1}}}}\n", ("placeholder", "error", 7)),
        (PAGE, f"{GOOD}```\n{{{{GOOD_EXAMPLE}}}}\n```\n", ("placeholder", "error", 8)),
        (PAGE, f"{GOOD}See [that](pattern-api-gone.md#top).\n", ("broken-link", "error", 7)),
        (PAGE, f"{GOOD}{MADE_UP_TOKEN}\n", ("secret", "error", 7)),
        pytest.param(PAGE, GOOD + "x" * (1 << 20), ("size", "warning", 1), id="oversized"),
        ("knowledge/reference-flow.md", "# Flow\n\n| Category | data |\n", ("file-name", "warning", 1)),
        (SKILL, "Back off.\n", ("skill", "error", 1)),
        (SKILL, skill("other"), ("skill", "error", 2)),
        (SKILL, skill("Re--try"), ("skill", "error", 2)),
        (SKILL, skill().replace("Retries", "x" * 1024), ("skill", "error", 3)),
        (SKILL, skill(more="metadata: {a: [b]}\n"), ("skill", "error", 4)),
        (SKILL, skill(more="paths: src\n"), ("skill", "warning", 4)),
        (".claude/skills/sdd-x/SKILL.md", skill("sdd-x"), ("reserved-namespace", "error", 1)),
    ],
)
def test_each_rule_names_its_line_in_the_work_tree_and_in_the_index(plain, path, text, expected):
    plain.write(path, text)
    assert found(plain) == [expected]
    plain.git("add", "-A")
    (plain.path / path).unlink()
    assert found(plain, staged=True) == [expected]


def test_a_clean_base_prints_nothing(plain):
    links = "[a](../README.md) [b](https://example.com/b.md) `[c](gone.md)` `{{NAME}}`\n```\n[d](gone.md)\n```\n"
    plain.write(PAGE, ("\ufeff" + GOOD.replace("type: pattern", "Type: Pattern ") + links).replace("\n", "\r\n"))
    plain.write("knowledge/index.md", "# Index\n")
    plain.write(SKILL, skill())
    assert plain.gitkb("lint").output == ""


def test_twin_pages(plain):
    for name in ("a", "b"):
        plain.write(f"knowledge/pattern-api-{name}.md", f"{FRONT}lessons: [k0123456789ab]\n---\n")
    assert found(plain, checks=["twin-pages"]) == [("twin-pages", "warning", 1)]


def test_a_page_may_be_renamed_or_discarded_but_not_just_removed(plain):
    plain.commit("Add a page", files={PAGE: f"{FRONT}lessons: [k0123456789ab]\n---\n"})
    plain.git("mv", PAGE, "knowledge/pattern-api-moved.md")
    assert found(plain) == found(plain, staged=True) == []
    plain.git("rm", "-qf", "knowledge/pattern-api-moved.md")
    assert found(plain) == found(plain, staged=True) == [("removed-page", "warning", 1)]
    plain.git("add", plain.write(".gitkb/discarded/k0123456789ab.md", "Obsolete\n"))
    assert found(plain) == found(plain, staged=True) == []


def test_committed_and_allowed_skills_may_have_a_reserved_name(plain):
    plain.commit("The framework", files={".claude/skills/sdd-a/SKILL.md": skill("sdd-a")})
    plain.configure('allowed_skills = ["sdd-b"]')
    plain.write(".claude/skills/sdd-a/SKILL.md", skill("sdd-a") + "More.\n")
    plain.write(".claude/skills/sdd-b/SKILL.md", skill("sdd-b"))
    plain.git("add", "-A")
    assert found(plain, staged=True) == []


def test_files_and_checks_can_be_chosen(plain):
    plain.write(PAGE, GOOD)
    plain.write("knowledge/pattern-api-bad.md", "Just text\n")
    plain.gitkb("lint", "pattern-api-retry.md", cwd="knowledge")
    plain.gitkb("lint", "--check", "secret,skill")
    assert "knowledge/pattern-api-bad.md:1: error: " in plain.gitkb("lint", "knowledge", status=1).stdout
    assert "twin-pages" in plain.gitkb("lint", "--check", "nonsense", status=1).stderr
    assert "does not exist" in plain.gitkb("lint", "missing.md", status=1).stderr


def test_a_link_that_is_commented_out_and_a_date_left_empty_are_no_faults(plain):
    head = '---\ntype: reference\ncategory: api\ntitle: Limits\nlast_verified: ""\n---\n'
    plain.write("knowledge/reference-api-limits.md", f"{head}<!--\n[old](old.md)\n-->\n[new](new.md)\n")
    assert [(finding["check"], finding["line"]) for finding in plain.json("lint", status=1)["findings"]] == [
        ("broken-link", 10)
    ]
