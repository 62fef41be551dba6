import pytest

from gitkb.lint import lint

NEAR = ["Retry failed uploads with exponential backoff", "Retry uploads with exponential backoff"]
OPPOSED = ["Vacuum the database at night", "Never vacuum the database at night"]


def write_page(repo, name, title, kind="pattern", body=""):
    repo.write(f"knowledge/{kind}-data-{name}.md", f"---\ntype: {kind}\ncategory: data\ntitle: {title}\n---\n{body}\n")


def findings(repo, **options):
    return [(finding.check, finding.severity, finding.path) for finding in lint(repo.project(), **options)]


@pytest.mark.parametrize(
    ("titles", "check"),
    [
        (NEAR, "near-duplicate"),
        (OPPOSED, "contradicting-pages"),
        (["夜間バッチでは圧縮を有効にする", "夜間バッチでは圧縮を無効にする"], "contradicting-pages"),
    ],
)
def test_the_later_page_gets_a_warning_until_one_links_to_the_other(plain, titles, check):
    write_page(plain, "a", titles[0])
    write_page(plain, "b", titles[1])
    write_page(plain, "c", "Keep jobs small")
    assert findings(plain) == [(check, "warning", "knowledge/pattern-data-b.md")]
    write_page(plain, "a", titles[0], body="But see [this](pattern-data-b.md).")
    assert findings(plain) == []


def test_a_staged_page_is_compared_with_the_whole_base(plain):
    write_page(plain, "z", OPPOSED[0])
    plain.commit_all("Add a page")
    write_page(plain, "a", OPPOSED[1])
    plain.git("add", "-A")
    assert findings(plain, staged=True) == [("contradicting-pages", "warning", "knowledge/pattern-data-a.md")]


def test_incidents_do_not_contradict_and_types_are_not_compared(plain):
    write_page(plain, "a", "Uploads failed with status 500", "incident")
    write_page(plain, "b", "Uploads failed with status 503", "incident")
    write_page(plain, "c", NEAR[0])
    write_page(plain, "d", NEAR[1], "reference")
    assert findings(plain) == []
