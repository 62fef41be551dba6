import pytest

from gitkb.wiki.markup.claims import citations, main_claim, wikilinks
from gitkb.wiki.markup.labels import Place, with_labels, without_labels


def labelled(body, old="", title="Leases", page=0):
    return with_labels(body, old, lambda slug: title, lambda raw, quote: Place(title, page))


@pytest.mark.parametrize(
    ("bare", "expected"),
    [
        ("- “It ends.” (source: raw/a.md)", "- “It ends.” (source: [[raw/a.md|Leases]])"),
        ("- 終わる — “It ends.”（出典: raw/a.md）", "- 終わる — “It ends.”（出典: [[raw/a.md|Leases]]）"),
        ("| 2.0 | “It ends.” | raw/a.md |", r"| 2.0 | “It ends.” | [[raw/a.md\|Leases]] |"),
        ("| x | “It ends.” (source: raw/a.md) |", r"| x | “It ends.” (source: [[raw/a.md\|Leases]]) |"),
        ("See [[leases-3b97db]], `[[leases-3b97db]]`", "See [[leases-3b97db|Leases]], `[[leases-3b97db]]`"),
    ],
)
def test_a_labelled_line_reads_like_the_bare_one(bare, expected):
    assert labelled(bare) == labelled(expected) == expected
    assert without_labels(expected) == bare
    assert [claim._replace(columns=None) for claim in citations(expected)] == [
        claim._replace(columns=None) for claim in citations(bare)
    ]
    assert list(wikilinks(expected)) == list(wikilinks(bare))


def test_a_citation_of_a_pdf_names_its_page():
    line = labelled("- “It ends.” (source: raw/a.md)", page=3)
    assert line == "- “It ends.” (source: [[raw/a.md#Page 3|Leases, p. 3]])"
    assert [(claim.raw, claim.quote, claim.page) for claim in citations(line)] == [("raw/a.md", "It ends.", 3)]


def test_a_title_cannot_break_its_citation():
    line = labelled("- “It ends.” (source: raw/a.md)", title="rate() | [[x]] `y` raw/b.md __all__ max_age")
    assert line.endswith("[[raw/a.md|rate x y raw b.md all max_age]])")


def test_old_lines_stay_as_they_are():
    old = "- “It ends.” (source: raw/a.md)"
    assert labelled(f"{old}\n[[leases-3b97db]]", old) == f"{old}\n[[leases-3b97db|Leases]]"


def test_a_summary_shows_the_label_of_a_link():
    assert main_claim("Like [[leases-3b97db|Leases]] (source: [[raw/a.md|A]])") == "Like Leases"
