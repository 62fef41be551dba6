import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.errors import GitkbError
from gitkb.lessons.syntax.message import parse_message
from gitkb.lessons.syntax.reports import parse_reports
from gitkb.lessons.syntax.tags import trailer_line

COMPLETE = """BUILDER_COMPLETE
Feature: invoices
Tasks completed: 1.1, 1.2
Files: src/pdf.py
Tests: 12/12
Phase: implementation-complete

[PATTERN] Render PDFs in a worker
[REFERENCE] Fonts live in assets/fonts
"""
BLOCKED = """BUILDER_BLOCKED
Feature: export
Blocker: the bucket refuses uploads
  from the staging role
Tasks affected:
- 3.1
- 3.2
Attempted: a new access policy
"""


def read(text):
    return [(m.type, m.text, m.spec, m.role, m.task) for report in parse_reports(text) for m in report.mentions]


def test_a_completion_report_gives_its_lessons_their_source():
    assert read(COMPLETE) == [
        ("pattern", "Render PDFs in a worker", "invoices", "Builder", "1.1, 1.2"),
        ("reference", "Fonts live in assets/fonts", "invoices", "Builder", "1.1, 1.2"),
    ]


def test_a_blocker_becomes_an_incident():
    text = "the bucket refuses uploads from the staging role"
    assert read(BLOCKED) == [("incident", text, "export", "Builder", "3.1, 3.2")]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + COMPLETE.replace("\n", "\r\n"),
        COMPLETE.replace("\n\n", "\n").replace("BUILDER_COMPLETE", "builder_complete").replace("Feature", "FEATURE"),
        COMPLETE.replace("\n", "  \n\n"),
        f"All done. Here is my report:\n\n```\n{COMPLETE}```\n\nAnything else?",
        f"```text\n\n{COMPLETE}```",
        "".join(f"> {line}\n" for line in COMPLETE.split("\n")),
        COMPLETE.replace("BUILDER_COMPLETE", "✅ Builder complete").replace("[PATTERN]", "- `[PATTERN]`"),
        COMPLETE.replace("_", "\\_").replace("[", "\\[").replace("]", "\\]").replace("Tasks ", "Tasks\xa0"),
        COMPLETE.replace("Files: src/pdf.py", "Files:\n- builder_config") + "[INCIDENT] None.\n[INCIDENT] 特になし",
        COMPLETE.replace("BUILDER_COMPLETE", "**BUILDER_COMPLETE**").replace("Feature:", "- **Feature:**"),
    ],
)
def test_a_report_reads_the_same_however_it_was_handed_over(saved):
    assert read(saved) == read(COMPLETE)


@pytest.mark.parametrize(
    "saved",
    [
        "Status: BUILDER_BLOCKED\nFeature: export\nBlocker: the bucket is full",
        "BUILDER_BLOCKED: the bucket is full\nFeature: export",
        "BUILDER_BLOCKED\n\nFeature:\n\nexport\n\nBlockers:\n\n- the bucket is full\n\nSorry.",
        "## BUILDER_BLOCKED\n### Feature\nexport\n### Blocker\nthe bucket is full\n### Next steps\nWait",
        "BUILDER_BLOCKED\n| Field | Value |\n|---|---|\n| Feature | export |\n| Blocker | the bucket is full |",
        "BUILDER_BLOCKED\nFeature: other\nBlocker: the bucket is full (source: export Builder)",
    ],
)
def test_a_blocker_is_found_in_any_layout(saved):
    assert read(saved) == [("incident", "the bucket is full", "export", "Builder", None)]


def test_a_blocker_keeps_the_error_that_it_quotes():
    ((_, text, *_),) = read("BUILDER_BLOCKED\nBlocker: it stops with\nKeyError: 'id'\nOwner: ops")
    assert text == "it stops with KeyError: 'id'"


def test_each_of_several_reports_keeps_its_own_source():
    assert read(COMPLETE + BLOCKED) == read(COMPLETE) + read(BLOCKED)


@pytest.mark.parametrize("opening", ["", "INSPECTOR_COMPLETE\n"])
def test_an_inspectors_findings_are_not_lessons_but_its_tags_are(opening):
    report = (
        "VERDICT:GO\nSCOPE:login\nISSUES:\nL|naming|a.py:3|odd name\n[INCIDENT] Errors were swallowed\nNOTES:\nFine"
    )
    assert read(opening + report) == [("incident", "Errors were swallowed", "login", "Inspector", None)]


def test_a_lessons_own_source_wins_and_a_quoted_tag_is_no_lesson():
    text = COMPLETE + "[INCIDENT] Fonts were missing (source: assets Lead, task 9)\n\n```\n[PATTERN] An example\n```"
    assert read(text)[2:] == [("incident", "Fonts were missing", "assets", "Lead", "9")]


@pytest.mark.parametrize("start", ["[PATTERN] ", "BUILDER_BLOCKED\nBlocker: "])
def test_an_oversized_lesson_is_refused(start):
    with pytest.raises(GitkbError, match="over the limit of 4,000"):
        parse_reports(start + "word " * 1000)


LINES = st.sampled_from(
    [*(COMPLETE + BLOCKED).split("\n"), "```", "VERDICT:GO", "Blocker:", "NOTES: [PATTERN] Be brief"]
)


@given(st.lists(LINES | st.text(max_size=20), max_size=14).map("\n".join))
def test_every_lesson_of_any_report_survives_a_commit_message(text):
    for mention in (mention for report in parse_reports(text) for mention in report.mentions):
        assert [again.id for again in parse_message(f"subject\n\n{trailer_line(mention)}").mentions] == [mention.id]
