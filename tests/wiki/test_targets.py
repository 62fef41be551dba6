"""What can be ingested besides one web page."""

import gzip
import json

import pytest
from wiki.story import CACHING, LEASES
from wiki.website import html, rss

from gitkb.wiki.formats.documents import from_file

RST = """\
Leases
======

A :class:`~heron.Lease` ends as :ref:`the clock <clock>` says, in ``ttl`` seconds, or on *a broken mark.

.. versionchanged:: 2.1
   It can be renewed.

.. function:: renew(*jobs, **options)

   Renews the leases.

.. code-block:: python
   :caption: Renewing

   if late:
       renew(job)

.. include:: {secret}
"""


def pdf(*pages):
    """Each page is the operators that draw its text."""
    fonts = "/F1 <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> /F2 <</Type/Font/Subtype/Type1/BaseFont/Courier>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        stream = f"BT /F1 10 Tf 12 TL 40 700 Td {page} ET"
        resources = f"/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def note(title, *paragraphs):
    return "\n\n".join([f"# {title}", *paragraphs]) + "\n"


def test_a_citation_of_a_pdf_leads_to_its_page(wiki, site):
    data = pdf("(Heron manual) Tj", "", f"({LEASES[1]}) Tj")
    done = wiki.json("ingest", site.serve("/manual", b"\r\n" + data, "application/pdf"))
    assert f"## Page 3\n\n{LEASES[1]}" in wiki.read(done["raw"])
    assert "#Page 3|Heron manual, p. 3]]" in wiki.read(done["pages"][0])
    assert f"{done['raw']}, p. 3 " in wiki.run("query", "default lease")
    wiki.assert_sound()


def test_a_pdf_keeps_its_paragraphs_powers_and_code():
    prose = "(A pool holds 10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 10 Tf 0 Ts ( jobs in its sched-) Tj (uler at most.) '"
    code = "/F2 10 Tf (if full:) ' 12 -12 Td (drain) Tj"
    text = from_file(pdf(f"{prose} {code}"), "a.pdf", "a.pdf").text
    assert text == "## Page 1\n\nA pool holds 10^6 jobs in its scheduler at most.\n\n```\nif full:\n  drain\n```"


def test_a_pdfs_headings_and_contents_are_no_answers(wiki, site):
    contents = "(1 Default lease of a worker . . . . . . . . 2) Tj"
    section = f"/F1 14 Tf (1 Default lease of a worker) Tj /F1 10 Tf 0 -20 Td ({LEASES[1]}) Tj"
    data = pdf(contents, section, "(Queue depth limit . . . . . . . . 500) Tj")
    done = wiki.json("ingest", site.serve("/manual", data, "application/pdf"))
    assert "### 1 Default lease of a worker\n" in wiki.read(done["raw"])
    assert [each["text"] for each in wiki.json("query", "default lease of a worker")["passages"]] == [LEASES[1]]
    assert "500" in wiki.json("query", "queue depth limit")["passages"][0]["text"]


def test_a_pdfs_byline_is_not_its_summary(wiki, site):
    data = pdf("(Heron manual) Tj 0 -40 Td (The Heron Working Group, https://heron.test/) Tj", f"({LEASES[1]}) Tj")
    done = wiki.json("ingest", site.serve("/manual", data, "application/pdf"))
    assert LEASES[1] in wiki.section(done["pages"][0], "Summary")


def test_a_scan_is_refused(wiki, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(pdf(""))
    assert "OCR" in wiki.run("ingest", tmp_path / "scan.pdf", status=1)


def test_restructured_text_keeps_what_sphinx_adds_and_reads_no_other_file(wiki):
    secret = wiki.repo.write("../private.txt", "For nobody else")
    raw = wiki.json("ingest", wiki.repo.write("../leases.rst", RST.format(secret=secret)))["raw"]
    text = wiki.read(raw)
    assert wiki.meta(raw)["title"] == "Leases" and "nobody" not in text
    assert "A `heron.Lease` ends as the clock says, in `ttl` seconds, or on \\*a broken mark." in text
    assert "Changed in version 2.1: It can be renewed." in text
    assert "- **function renew(\\*jobs, \\*\\*options)**\n  Renews the leases." in text
    assert "```python\nif late:\n    renew(job)\n```" in text


def test_restructured_text_full_of_faults_is_refused(wiki):
    assert "over 1,000 faults" in wiki.run("ingest", wiki.repo.write("../a.rst", "*a\n\n" * 1001), status=1)


def test_a_folder_and_a_url_go_in_together_and_a_failure_stops_nothing(wiki):
    files = {"docs/a/otter.MD": note("Otter", *CACHING), "docs/empty.md": "", "docs/run.py": "pass\n"}
    unseen = {"docs/.drafts/x.md": note("X", *LEASES), "docs/out/y.md": note("Y", *LEASES), "docs/.gitignore": "out\n"}
    for name, text in (files | unseen).items():
        wiki.repo.write(name, text)
    url = wiki.publish()
    batch = wiki.json("ingest", ".", url, "--version", "v3.5", status=1)
    assert {url, "docs/a/otter.MD"} <= set(batch["sources"]) and list(batch["failed"]) == ["docs/empty.md"]
    assert not any(part in name for name in batch["sources"] for part in ("vault", "out/", "drafts", ".py"))
    assert {wiki.meta(page)["version"] for page in batch["pages"]} == {"3.5"}
    assert "1 ingested, 1 unchanged, 0 failed." in wiki.run("ingest", "docs/a", "docs/out")
    assert "one source" in wiki.run("ingest", "docs", *wiki.claims(summary="All of it."), status=1)


def test_a_version_can_be_given_to_a_source_that_the_wiki_has(wiki):
    page = wiki.ingest()["pages"][0]
    wiki.ingest("--version", "2.50")
    assert wiki.meta(page)["version"] == "2.50" and len(wiki.files("raw")) == 1
    assert "not a version" in wiki.run("ingest", wiki.publish(), "--version", "latest", status=1)


def test_a_file_stays_one_source_when_it_is_rewritten_or_moved(wiki):
    page = wiki.json("ingest", wiki.repo.write("a.md", note("Notes", *CACHING)))["pages"][0]
    assert wiki.json("ingest", wiki.repo.write("a.md", note("Notes", *LEASES)))["pages"][0] == page
    (wiki.repo.path / "a.md").unlink()
    assert wiki.json("ingest", wiki.repo.write("b.md", note("Notes", *LEASES, CACHING[0])))["pages"][0] == page
    assert wiki.json("ingest", wiki.repo.write("c.md", note("Notes", *LEASES, CACHING[1])))["pages"][0] != page


def test_a_raw_does_not_tell_where_an_outside_file_lies(wiki, tmp_path):
    first = wiki.json("ingest", wiki.repo.write("../a.md", note("Otter", *CACHING)))
    assert tmp_path.name not in wiki.read(first["raw"])
    assert wiki.json("ingest", wiki.repo.write("../a.md", note("Heron", *LEASES)))["pages"][0] == first["pages"][0]


@pytest.mark.parametrize(
    "head", ["<meta http-equiv=Refresh content=\"5; URL='leases'\">", "<script>location.replace('leases')</script>"]
)
def test_a_page_that_only_forwards_is_followed(wiki, site, head):
    wiki.publish()
    stub = site.serve("/old", html("Moved", "This page has moved to <a href='leases'>another place</a>.", head=head))
    assert LEASES[1] in wiki.read(wiki.json("ingest", stub)["raw"])


def test_a_forward_is_held_to_the_rules_of_a_redirect(wiki, site, other_site):
    forward = '<html><meta http-equiv="refresh" content="0; url={}"></html>'.format
    assert "in a loop" in wiki.run("ingest", site.serve("/loop", forward("/loop")), status=1)
    wiki.run("ingest", site.serve("/away", forward(other_site.url("/x"))), status=1)
    assert other_site.requests == []


@pytest.mark.parametrize("flags", [["--feed"], []])
def test_a_feed_needs_no_page(wiki, site, flags):
    post = wiki.publish()
    wiki.run("ingest", *flags, site.serve("/feed", rss(("Lea\0ses", post)), "application/rss+xml"))
    assert wiki.files("raw") == [] and wiki.json("discover-watchlist", "--no-prompt")["queued"] == [post]
    assert "is a web page" in wiki.run("ingest", "--feed", post, status=1)


@pytest.mark.parametrize(
    ("pattern", "found"), [("docs/*.md", ["docs/a.md"]), ("docs/**/*.md", ["docs/a.md", "docs/x/y/b.md"])]
)
def test_wildcards_follow_folders_and_a_truncated_tree_is_reported(wiki, site, pattern, found):
    blob = "https://github.com/acme/heron/blob/main/"
    tree = [{"path": path, "type": "blob"} for path in ("c.md", "docs/a.md", "docs/x/y/b.md")]
    site.serve("/repos/acme/heron/git/trees/main", json.dumps({"tree": tree, "truncated": True}))
    wiki.repo.git("config", "gitkb.githubApi", site.url())
    wiki.configure(f'github_files = ["{blob}{pattern}"]')
    result = wiki.json("discover-tier-a", "--no-prompt", status=1)
    assert result["queued"] == [blob + path for path in found] and "truncated" in result["details"][blob + pattern]


def test_a_wildcards_branch_may_hold_a_slash_and_no_match_is_reported(wiki, site):
    blob = "https://github.com/acme/heron/blob/release/1.x/"
    site.serve("/repos/acme/heron/git/trees/release/1.x", json.dumps({"tree": [{"path": "a.md", "type": "blob"}]}))
    wiki.repo.git("config", "gitkb.githubApi", site.url())
    wiki.configure(f'github_files = ["{blob}*.md", "{blob}*.rst"]')
    assert wiki.json("discover-tier-a", "--no-prompt")["queued"] == [f"{blob}a.md"]
    assert f"no file matches {blob}*.rst" in wiki.stderr


@pytest.mark.parametrize("flags", [[], ["--feed"]])
def test_a_sitemap_in_text_or_packed_is_subscribed_to(wiki, site, flags):
    urls = [site.url(f"/{name}") for name in "abc"]
    text = site.serve("/pages.txt", f"\ufeff\r\n{urls[0]}\r\n\r\n{urls[1]}\r\n", "text/plain")
    packed = gzip.compress(f"<urlset><url><loc>{urls[2]}</loc></url></urlset>".encode())
    for url in (text, site.serve("/sitemap.xml.gz", packed, "application/gzip")):
        assert wiki.json("ingest", *flags, url)["source"] == "sitemap"
    assert sorted(wiki.json("discover-watchlist", "--no-prompt")["queued"]) == urls and wiki.files("raw") == []


def test_sphinx_marks_for_looking_up_a_name_are_left_out_but_a_files_are_not():
    text = ":class:`~.Pool` reads :file:`~/.pool` and :file:`.env`.\n\n.. toctree::\n   :maxdepth: 2\n\n   api\n"
    assert from_file(text.encode(), "a.rst", "a.rst").text.strip() == "`Pool` reads `~/.pool` and `.env`."
