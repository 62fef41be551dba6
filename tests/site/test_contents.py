"""What the site says of lessons, pages and the wiki."""

import pytest
from lxml import html

from gitkb.site.contents import gather
from gitkb.site.search import MAX_SEARCHED
from support import Repo

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
WIKI_PAGE = """---
type: concept
title: Leases
updated: 2025-03-01
stale: true
---
# Leases

- A lease ends by itself. (source: raw/docs/leases.md)
- Nobody renews it. (source: raw/docs/lost.md)
- See [[locks]] and [[nowhere]].
"""
RAW = "---\ntitle: On leases\nsource_url: https://me:pw@docs.test/leases\nfetched_at: 2025-02-01\n---\nTheir words.\n"


def page(title, body=""):
    return f"---\ntype: pattern\ncategory: api\ntitle: {title}\n---\n# {title}\n\n{body}\n"


def articles(repo):
    return {article.title: article for article in gather(repo.project()).articles}


def test_a_lesson_keeps_its_address_and_its_source_through_a_flush(plain, published):
    commit = plain.commit(
        "fix(mail): wait longer\n\nThe relay was swamped.\n\nKnowledge: [PATTERN] Back off with jitter"
    )
    before = articles(plain)["Back off with jitter"]
    plain.gitkb("flush")
    after = articles(plain)["Back off with jitter"]
    assert (before.path, before.address, before.sources) == (None, after.address, after.sources)
    text = html.fromstring(published()[after.address]).find(".//main").text_content()
    for said_once in ("Back off with jitter", "The relay was swamped.", commit[:7], "fix(mail): wait longer"):
        assert text.count(said_once) == 1


def test_a_page_remembers_a_commit_that_a_squash_took(plain, published):
    start, commit = plain.head(), plain.learn("Back off with jitter")
    plain.gitkb("flush")
    plain.git("reset", "--soft", start)
    plain.git("commit", "-m", "Everything at once")
    (article,) = articles(plain).values()
    assert [(source.commit, source.lost) for source in article.sources] == [(commit, True)]
    assert "no longer in this history" in published()[article.address]


@pytest.mark.parametrize("remote", ["git@github.com:org/shop.git", f"https://ci:{TOKEN}@github.com/org/shop"])
def test_a_commit_links_to_its_forge(plain, remote):
    commit = plain.learn("Back off with jitter")
    plain.git("remote", "add", "origin", remote)
    assert articles(plain)["Back off with jitter"].sources[0].url == f"https://github.com/org/shop/commit/{commit}"


def test_a_rebuild_brings_a_new_doubt_and_a_new_related_page(plain, published):
    commit = plain.learn("Cache prices for an hour", files={"prices.py": "hours = 1\n"})
    address = articles(plain)["Cache prices for an hour"].address
    assert "doubt" not in published()[address]
    plain.git("revert", "--no-edit", commit)
    revert = plain.head()
    plain.learn("Customers saw old prices", "INCIDENT", files={"prices.py": "hours = 0\n"})
    text = published()[address]
    assert f"Reverted by commit {revert[:7]}" in text and "Customers saw old prices" in text


def test_files_go_by_their_present_names(plain):
    plain.learn("The pool ran dry", "INCIDENT", files={"pool.py": "size = 5\nwait = 30\n"})
    plain.git("mv", "pool.py", "connections.py")
    plain.commit_all("Rename the pool")
    assert articles(plain)["The pool ran dry"].files == ["connections.py"]


def test_no_file_holds_a_secret(plain, published):
    for spec in ("one", TOKEN):
        plain.learn("Back off with jitter", spec=spec)
        plain.commit(f"fix: use {TOKEN}\n\nIt was {TOKEN}.\n\nKnowledge: [PATTERN] Deploy with {TOKEN}\nSpec: {spec}")
    plain.write("knowledge/pattern-api-hand.md", page(f"Rotate {TOKEN}", f"```\nexport KEY={TOKEN}\n```"))
    files = published()
    assert "Deploy with [redacted]" in files["index.html"]
    assert [name for name, text in files.items() if TOKEN[4:24].lower() in text.lower()] == []


def test_a_file_that_a_link_reaches_outside_the_repository_is_not_published(plain, published, tmp_path):
    (tmp_path / "diary.md").write_text(page("Private thoughts"))
    plain.write("wiki-vault/wiki/concepts/leases.md", WIKI_PAGE)
    for link in ("knowledge/diary.md", "wiki-vault/wiki/concepts/diary.md", "wiki-vault/raw/docs/leases.md"):
        (plain.path / link).parent.mkdir(parents=True, exist_ok=True)
        (plain.path / link).symlink_to(tmp_path / "diary.md")
    files = published()
    assert "wiki/concepts-leases.html" in files and not any("Private thoughts" in text for text in files.values())


def test_another_worktrees_lessons_are_not_published(plain):
    plain.learn("Back off with jitter")
    plain.worktree("draft").learn("An unmerged thought")
    assert list(articles(plain)) == ["Back off with jitter"]


def test_hand_written_pages_get_distinct_addresses_and_the_day_they_were_committed(plain):
    saved = "\ufeff" + page("Three", "Saved on Windows.").replace("\n", "\r\n")
    files = {"knowledge/a/same.md": page("One"), "knowledge/b/same.md": page("Two"), "knowledge/接続 #1.md": saved}
    plain.commit("Write pages", "--date", "2024-05-06T12:00:00Z", files=files)
    found = articles(plain)
    assert len({article.address for article in found.values()}) == 3
    assert all(article.address.isascii() and article.day == "2024-05-06" for article in found.values())
    assert found["Three"].markdown == "Saved on Windows."


def test_a_metadata_table_is_lifted_unless_it_has_rows_of_somebodys_own(plain):
    table = "# {}\n\n## Metadata\n\n| Field | Value |\n|---|---|\n| Category | api |\n| Severity | high |\n"
    plain.write("knowledge/incident-api-a.md", table.format("Usual") + "\n## Story\n\nIt broke.\n")
    plain.write("knowledge/incident-api-b.md", table.format("Extended") + "| Owner | Payments |\n")
    found = articles(plain)
    assert (found["Usual"].markdown, found["Usual"].facts) == ("## Story\n\nIt broke.", {"Severity": "high"})
    assert "| Owner | Payments |" in found["Extended"].markdown


def test_a_link_between_pages_comes_alive_once_its_target_exists(plain, published):
    plain.write("knowledge/one.md", page("One", "See [the other](two.md#why)."))
    assert '<a href="../lessons/two.html">the other' not in published()["lessons/one.html"]
    plain.write("knowledge/two.md", page("Two"))
    assert '<a href="../lessons/two.html">the other' in published()["lessons/one.html"]


def test_a_wiki_page_shows_its_citations_links_and_doubts_but_not_its_raws(plain, published):
    plain.write("wiki-vault/wiki/concepts/leases.md", WIKI_PAGE)
    plain.write("wiki-vault/wiki/concepts/locks.md", "---\ntitle: Locks\n---\nA lock is held.\n")
    plain.write("wiki-vault/raw/docs/leases.md", RAW)
    files = published()
    document = html.fromstring(files["wiki/concepts-leases.html"])
    assert document.xpath("//div[@class='prose']//a/@href") == ["#cited-1", "#cited-2", "../wiki/concepts-locks.html"]
    assert document.xpath("//li[@id='cited-1']/a/@href") == ["https://docs.test/leases"]
    assert "not in the vault" in document.get_element_by_id("cited-2").text_content()
    assert "marked stale" in document.text_content() and "[[nowhere]]" in document.text_content()
    assert "wiki/concepts-leases.html" in files["wiki.html"]
    assert not any("Their words" in text for text in files.values())


def test_a_broken_page_is_named_and_the_rest_is_built(plain):
    plain.write("knowledge/broken.md", "---\ntitle: [oops\n---\nStill worth reading.\n")
    plain.write("wiki-vault/wiki/concepts/broken.md", "---\ntitle: [oops\n---\nText.\n")
    warnings = plain.gitkb("site").stderr
    assert "knowledge/broken.md" in warnings and "wiki-vault/wiki/concepts/broken.md" in warnings
    assert "Still worth reading." in plain.read(".gitkb/site/lessons/broken.html")


def test_skill_candidates_link_to_their_lessons_and_say_how_to_approve(plain, published):
    for spec in ("mail", "orders"):
        plain.learn("Back off with jitter", spec=spec)
    (article,) = articles(plain).values()
    files = published()
    assert f"gitkb skills approve {article.candidate}<" in files["skills.html"]
    assert article.address in files["skills.html"] and f"skills.html#{article.candidate}" in files[article.address]


def test_a_long_page_is_shown_whole_and_searched_up_to_the_limit(plain, published):
    plain.write("knowledge/long.md", page("Long", "early\n\n" + "word " * (MAX_SEARCHED // 5) + "\n\nbelated"))
    files = published()
    assert "belated" in files["lessons/long.html"]
    assert "early" in files["assets/texts.js"] and "belated" not in files["assets/texts.js"]


def test_code_that_looks_like_a_link_keeps_its_title(plain, published):
    plain.learn("Never call handlers[name](event) without a check")
    plain.gitkb("flush")
    assert "handlers[name](event)" in published()["all.html"]


def test_a_mined_lesson_links_to_its_commit_even_in_a_shallow_clone(plain, tmp_path):
    subject = "fix: close the pool on exit"
    message = f"{subject}\n\nWorkers leaked connections because the pool was never closed, which crashed the server."
    plain.commit("Start", files={"pool.py": "pool = open_pool()\n"})
    commit = plain.commit(message, files={"pool.py": "pool = open_pool()\natexit.register(pool.close)\n"})
    plain.gitkb("mine", "--yes")
    plain.git("clone", "--depth=1", plain.path.as_uri(), tmp_path / "shallow")
    for repo, known_subject in ((plain, subject), (Repo(tmp_path / "shallow", plain.env), "")):
        repo.git("config", "remote.origin.url", "git@github.com:org/shop.git")
        (article,) = articles(repo).values()
        (source,) = article.sources
        assert (source.lost, source.subject) == (False, known_subject)
        assert source.url == f"https://github.com/org/shop/commit/{commit}"
        assert commit[:10] not in article.markdown  # It would stand twice on the screen.


def test_every_address_that_an_edited_lesson_had_leads_to_it(plain, published):
    plain.learn("Never log tokens")
    ids = [plain.lessons()[0]["id"]]
    for text in ("Never log access tokens", "[INCIDENT] A refresh token was in the log"):
        plain.gitkb("edit", ids[-1], "--text", text)
        ids.append(plain.json("search", "token")["hits"][0]["id"])
    files = published()
    assert len(set(ids)) == 3 and "A refresh token" in files[f"lessons/{ids[-1]}.html"]
    assert all(f"url=../lessons/{ids[-1]}.html" in files[f"lessons/{id_}.html"] for id_ in ids[:-1])


def test_guards_and_a_given_severity_show_before_and_after_a_flush(plain, published):
    plain.commit("fix: verify\n\nKnowledge: [INCIDENT] A proxy read our tokens\nSeverity: high\nGuard: verify=False")
    plain.learn("The pool ran dry", "INCIDENT")
    for _ in range(2):
        found, files = articles(plain), published()
        guarded, bare = (files[found[title].address] for title in ("A proxy read our tokens", "The pool ran dry"))
        assert "<code>verify=False</code>" in guarded and "<dt>Severity</dt><dd>high</dd>" in guarded
        assert "Guards" not in bare and "Severity" not in bare
        assert not any("prettier-ignore" in text or "markdownlint" in text for text in files.values())
        plain.gitkb("flush")


def test_a_folder_or_a_glob_is_not_charted_as_a_file(plain, published):
    incident = "---\ntype: incident\ncategory: api\ntitle: Lost\npaths: [orders, 'db/*.sql', orders/pay.py]\n---\n"
    plain.commit("Start", files={"knowledge/lost.md": incident, "orders/pay.py": "paid = True\n"})
    assert articles(plain)["Lost"].files == ["orders/", "db/*.sql", "orders/pay.py"]
    assert html.fromstring(published()["charts.html"]).xpath("//span[@class='file']/text()") == ["orders/pay.py"]


def test_a_claim_that_its_source_dropped_is_marked_and_doubted(plain, published):
    gone = "⚠️ gone from its source since 2025-04-01"
    plain.write("wiki-vault/wiki/concepts/leases.md", WIKI_PAGE.replace("itself. ", f"itself. ({gone}) "))
    document = html.fromstring(published()["wiki/concepts-leases.html"])
    assert document.xpath("//div[@class='prose']//span[@class='badge doubt']/text()") == [gone]
    assert len(document.xpath("//a[@class='cite']")) == 2
    assert "A source has changed under 1 claim" in document.text_content()
