import pytest

from gitkb.store.pages import read_page

KEPT, GONE = "knowledge/pattern-api-kept.md", "knowledge/pattern-api-gone.md"


@pytest.fixture
def repo(plain):
    """No hooks: these commands are right without them."""
    return plain


def page(title, body, extra=""):
    return f"---\ntype: pattern\ncategory: api\ntitle: {title}\n{extra}---\n\n# {title}\n\n{body}\n"


def test_folded_lessons_stay_settled_and_still_count_towards_a_skill(repo):
    texts = ["Retry uploads with exponential backoff", "Failed uploads need exponential backoff and a retry"]
    for number, text in enumerate(texts):
        repo.learn(text, spec=f"s{number}", files={f"src/{number}.py": f"backoff = {number}\n"})
    repo.gitkb("fold", *repo.json("flush")["pages"])

    (only,) = repo.pages()
    folded = read_page(only.name, only.read_bytes())
    assert sorted(folded.wordings) == sorted(texts) and sorted(folded.paths) == ["src/0.py", "src/1.py"]
    assert all(text in folded.body for text in [*texts, "backoff = 0", "backoff = 1"])
    shallow = repo.clone("shallow", "--depth=1")
    assert shallow.json("skills")["candidates"][0]["specs"] == ["s0", "s1"]
    assert repo.pending() == [] and repo.gitkb("lint").output == ""


def test_only_what_the_first_page_lacks_is_added_and_its_own_style_stays(repo):
    kept = page("Kept", "## Notes\n\nShared.", "# my comment\nkeywords: [one]\n").replace("\n", "\r\n")
    gone = page("Gone", "## Notes\n\nShared.\n\n```sh\n# new\n\nrun\n```", "keywords: [two]\nowner: payments\n")
    repo.commit("Add pages", files={KEPT: kept, GONE: gone})
    repo.gitkb("fold", "pattern-api-kept.md", "pattern-api-gone", cwd="knowledge")

    data = (repo.path / KEPT).read_bytes()
    assert data.count(b"\n") == data.count(b"\r\n") and data.count(b"Shared.") == 1
    text = repo.read(KEPT)
    assert "# my comment\nkeywords: [one, two]" in text
    assert text.endswith("## Folded from: Gone\n\n- Owner: payments\n\n### Notes\n\n```sh\n# new\n\nrun\n```\n")


def test_a_title_or_a_heading_with_nothing_under_it_is_text_too(repo):
    repo.commit("Add", files={KEPT: page("Kept", "Shared."), GONE: page("Gone", "Shared.\n\n## Never on Fridays")})
    repo.gitkb("fold", KEPT, GONE)
    assert "Gone" in repo.read(KEPT) and "Never on Fridays" in repo.read(KEPT)


def test_links_follow_the_folded_page(repo):
    third = "knowledge/pattern-api-third.md"
    link = page("Third", "See [this](pattern-api-gone.md).")
    repo.commit("Add", files={KEPT: page("Kept", "A."), GONE: page("Gone", "B."), third: link})
    assert repo.json("fold", KEPT, GONE)["relinked"] == [third]
    assert "(pattern-api-kept.md)" in repo.read(third) and repo.gitkb("lint").output == ""


@pytest.mark.parametrize(
    ("other", "cause"),
    [(GONE, "uncommitted changes"), (KEPT, "two different pages"), ("nothing.md", "no page has the id")],
)
def test_a_refused_fold_changes_nothing(repo, other, cause):
    repo.commit("Add", files={KEPT: page("Kept", "A.")})
    repo.write(GONE, page("Gone", "Not in git."))
    assert cause in repo.gitkb("fold", KEPT, other, status=1).stderr
    assert repo.dirty() == f"?? {GONE}"


def test_a_fold_that_would_make_the_page_unreadably_large_is_refused(plain):
    plain.commit("Add", files={KEPT: page("Kept", "a " * 300_000), GONE: page("Gone", "b " * 300_000)})
    assert "over the limit of 1 MiB" in plain.gitkb("fold", KEPT, GONE, status=1).stderr


def test_links_from_another_folder_and_wiki_links_follow_but_a_url_does_not(repo):
    gone, third = "knowledge/old/pattern-api-gone.md", "knowledge/old/pattern-api-third.md"
    links = "[a](pattern-api-gone.md#top), [[pattern-api-gone]], https://example.com/pattern-api-gone.md"
    own = "See [third](pattern-api-third.md) and ![it](a%20b.png)."
    repo.commit("Add", files={KEPT: page("Kept", "A."), gone: page("Gone", own), third: page("Third", links)})
    repo.gitkb("fold", KEPT, gone)

    assert "[third](old/pattern-api-third.md) and ![it](old/a%20b.png)" in repo.read(KEPT)
    expected = "[a](../pattern-api-kept.md#top), [[pattern-api-kept]], https://example.com/pattern-api-gone.md"
    assert expected in repo.read(third) and repo.gitkb("lint").output == ""


def test_the_folded_pages_comments_are_kept(repo):
    comment = "<!-- to do\n\n# ask about limits\n-->"
    gone = page("Gone", comment, "# checked with ops\nkeywords: [two] # not three\n").replace("\n", "\r\n")
    repo.commit("Add", files={KEPT: page("Kept", "A."), GONE: gone})
    repo.gitkb("fold", KEPT, GONE)
    assert all(text in repo.read(KEPT) for text in (comment, "<!-- checked with ops -->", "not three"))
