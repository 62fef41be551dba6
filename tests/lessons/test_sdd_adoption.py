"""An SDD project has its own folders, templates and pages, with the deviations that such files really have."""

import pytest

SDD = ".claude/sdd"
PAGES = f"{SDD}/project/knowledge"
TEMPLATE = """# Pattern Knowledge Template

---
**Purpose**: words for whoever fills this in.
---

## Metadata

| Field | Value |
|-------|-------|
| Category | {{CATEGORY}} |

## Pattern Summary

**{{PATTERN_NAME}}**

### When to Apply

- {{CONDITION_1}}
- {{CONDITION_2}}
"""
FILES = {
    f"{PAGES}/index.md": "# Index\n\n- [Gone](pattern-data-gone.md)\n",
    f"{PAGES}/pattern-api-uploads.md": (
        "# Pattern Knowledge: Retry uploads with exponential backoff\r\n\r\n| Field | Value |\r\n|---|---|\r\n"
        "| Category | api |\r\n| Applicable Phases | requirements, design |\r\n\r\n## 教訓\r\n\r\n{{LESSON_1}}\r\n"
    ),
    f"{PAGES}/reference-misc-budgets.md": "# Budgets\n\n| Field | Value |\n|---|---|\n| Category | data |\n",
    f"{SDD}/settings/templates/knowledge/pattern.md": TEMPLATE,
    ".claude/skills/sdd-impl/SKILL.md": "---\ndescription: The framework's own\nargument-hint: feature\n---\nRun.\n",
}
BUFFER = """# Handover Buffer
**Updated**: 2026-01-05

## Knowledge Buffer
- [PATTERN] Failed uploads need a retry with exponential backoff (source: photos Builder, task 1.4)
- [INCIDENT] 権限が足りず `[RETRY]` も失敗する。(source: setup Lead, session 2026-01-05)
A note that is no lesson.
"""


@pytest.fixture
def sdd(plain):
    plain.commit("An SDD project", files=FILES)
    plain.adopt()
    plain.write(f"{SDD}/handover/buffer.md", BUFFER)
    return plain


def test_deviations_are_warnings(sdd):
    assert {finding["severity"] for finding in sdd.json("lint")["findings"]} == {"warning"}


def test_curation_uses_the_projects_files_and_rewrites_none(sdd):
    pattern, incident = sdd.lessons()
    (candidate,) = sdd.json("skills")["candidates"]
    assert {lesson["id"] for lesson in candidate["lessons"]} == {pattern["id"], "pattern-api-uploads"}

    sdd.gitkb("review", "--accept", pattern["id"])
    assert "is missing; using the built-in one" in sdd.gitkb("review", "--accept", incident["id"]).stderr
    (added,) = sdd.json("add", "pattern", "Keep jobs small", "--when", "A queue is shared")["pages"]
    sdd.gitkb("skills", "approve", candidate["name"])

    assert added.startswith(PAGES) and "### When to Apply\n\n- A queue is shared\n" in sdd.read(added)
    assert all((sdd.path / path).read_bytes() == text.encode() for path, text in FILES.items())
    assert (
        "A note that is no lesson." in sdd.read(f"{SDD}/handover/buffer.md") and sdd.json("buffer")["candidates"] == []
    )


def test_folding_into_a_page_without_front_matter_keeps_the_lesson_settled(sdd):
    (new,) = sdd.json("review", "--accept", sdd.lessons()[0]["id"])["pages"]
    sdd.gitkb("fold", "pattern-api-uploads", new)
    assert [lesson["type"] for lesson in sdd.lessons()] == ["incident"]
    assert "Failed uploads need" in sdd.read(f"{PAGES}/pattern-api-uploads.md")
