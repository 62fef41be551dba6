"""The site finds what `search` and `context` find, in headless Chromium."""

import pytest
from browsing import expect, needs_chromium, search, titles

from gitkb.recall import search as command
from gitkb.recall.code.anchors import anchored_to
from gitkb.recall.opening import open_index
from support import Repo

pytestmark = needs_chromium

BACKOFF = "Retry failed jobs with exponential backoff"
JOINED = "Retry the failed jobs with an exponential backoff"
SESSION = "Turn off expire_on_commit for async sessions"
EXPIRY = "トークンの有効期限を確認してから再送する"
TIME_OUT = "A time-out does not cancel the charge"
JOBS = "Jobs ran before their orders were committed"
OLD, NEW = "Cache prices for an hour", "Ask the catalogue every time"
RECORD = f"# Use an outbox\n\n## Context\n\n{'Mail was lost. ' * 300}\n\n## Decision\n\nA relay drains the table.\n"
BY_HAND = "---\ntype: reference\ncategory: data\ntitle: {}\npaths: [{}]\n---\n{}\n"


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("finding") / "shop")
    files = {
        "knowledge/folder.md": BY_HAND.format("Amounts are in cents", "orders/", ""),
        "knowledge/glob.md": BY_HAND.format("Migrations are numbered", "'db/**/*.sql'", ""),
        "knowledge/named.md": BY_HAND.format("Tax is rounded last", "", "See orders/tax/rates.py."),
        "docs/adr/outbox.md": RECORD,
        "orders/tax/rates.py": "rate = 1\n",
    }
    repo.commit("Start", files=files)
    repo.configure('[recall]\ndocuments = ["docs/adr"]')
    repo.learn(BACKOFF, "PATTERN:async", files={"workers/queue.py": "delay = 2\n"})
    repo.learn(JOINED, "PATTERN:async", "mail")
    repo.learn(SESSION, "PATTERN:data", files={"db/session.py": "expire = False\n"})
    repo.learn(TIME_OUT, "INCIDENT:api", files={"orders/charge.py": "wait = 5\n"})
    repo.learn(JOBS, "INCIDENT:state", files={"workers/orders/run.py": "late = True\n"})
    repo.learn(OLD, "PATTERN:state")
    repo.gitkb("flush")
    (old,) = command.search(repo.project(), OLD, limit=1)
    repo.commit(f"fix: live prices\n\nKnowledge: [PATTERN:state] {NEW}\nSupersedes: {old.entry.id}")
    repo.learn(EXPIRY, "PATTERN:security")
    return repo


@pytest.fixture(scope="module")
def folder(repo):
    return repo.path / repo.json("site")["out"]


def visit(page, folder, query):
    page.goto(f"{(folder / 'index.html').as_uri()}?{query}")
    return titles(page)


def test_the_first_hit_of_the_command_is_the_first_on_the_site(page, repo):
    queries = [
        *("exponental bakoff", "xeponential", "expon", "back off", "retrying", "cancellation", "timeout"),
        *("expireOnCommit", "EXPIRE_ON_COMMIT", "session.expire_on_commit", "最大有効期限", "ﾄｰｸﾝ"),
        *("why did the jobs run early", 'Error: "charge cancelled" after a time-out', "workers/queue.py"),
        *("prices", "relay drains jobs"),
    ]
    for query in queries:
        (first,) = command.search(repo.project(), query, limit=1)
        assert search(page, query)[:1] == [first.entry.title.partition(" › ")[0]], query


def test_a_correction_is_named_and_marked(page):
    search(page, "exponental")
    expect(page.get_by_role("status")).to_contain_text("Searched for “exponential”")
    expect(page.locator("#results .title mark")).to_have_text(["exponential"])
    search(page, "最大有効期限")
    expect(page.locator("#results .title mark")).to_have_text(["有効期限"])


def test_a_hash_of_any_length_finds_its_lesson(page, repo):
    for length in (7, 12, 40):
        assert search(page, repo.head()[:length]) == [EXPIRY]
    assert search(page, "0123abc" * 5) == []


def test_a_filter_applies_before_the_fall_back_to_fewer_words(page, repo):
    assert search(page, "jobs exponential backoff") == [BACKOFF]
    page.get_by_role("radio", name="incident 1").check()
    (first,) = command.search(repo.project(), "jobs exponential backoff", kind="incident")
    assert titles(page) == [first.entry.title] == [JOBS]


def test_a_place_shows_the_pages_that_context_gives(page, repo, folder):
    index = open_index(repo.project())
    for place in ("orders", "orders/", "./orders/tax", "orders/charge.py", "db/", "db/1.sql", "db/old/2.sql"):
        wanted = {each.entry.title for each in anchored_to(index, [place.strip("./")])}
        assert wanted and set(visit(page, folder, f"file={place}")) == wanted, place
    assert visit(page, folder, "file=order") == []


def test_a_typed_folder_is_a_place_and_leads_to_those_inside(page):
    assert set(search(page, "orders/")) == {TIME_OUT, "Amounts are in cents", "Tax is rounded last"}
    assert search(page, "orders/ cancel") == [TIME_OUT]
    search(page, "orders/")
    page.get_by_role("link", name="tax/ 2").click()
    expect(page.get_by_role("status")).to_contain_text("2 pages about orders/tax/")


def test_a_folder_and_a_glob_on_a_page_lead_to_what_they_cover(page, folder):
    page.goto((folder / "lessons/folder.html").as_uri())
    page.get_by_role("link", name="orders/", exact=True).click()
    assert TIME_OUT in titles(page)
    assert set(visit(page, folder, "file=workers/*.py")) == {BACKOFF, JOBS}


def test_the_address_of_a_joined_wording_leads_to_its_page(page, repo, folder):
    (found,) = command.search(repo.project(), JOINED, limit=1)
    assert len(found.entry.lessons) == 2
    for id_ in found.entry.lessons:
        page.goto((folder / f"lessons/{id_}.html").as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(found.entry.title)


def test_a_superseded_lesson_links_to_its_replacement(page):
    page.get_by_role("link", name=OLD).click()
    page.get_by_label("Reasons for doubt").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(NEW)


def test_a_shared_filter_that_matches_nothing_shows_nothing_and_is_in_view_on_a_phone(page, folder):
    page.set_viewport_size({"width": 320, "height": 640})
    assert visit(page, folder, "category=billing") == []
    expect(page.get_by_role("radio", name="billing 0")).to_be_checked()
    expect(page.get_by_role("radio", name="billing 0")).to_be_in_viewport(ratio=0.99)
    assert visit(page, folder, "category=Security") == [EXPIRY]
    expect(page.get_by_role("radio", name="security 1")).to_be_in_viewport(ratio=0.99)


def test_back_undoes_each_filter_and_then_the_typing(page):
    everything = titles(page)
    page.get_by_role("searchbox").press_sequentially("jobs")
    typed = titles(page)
    page.get_by_role("radio", name="incident").check()
    page.get_by_role("link", name="workers/ 1").click()
    page.get_by_role("button", name="Clear").click()
    for shown in ([JOBS], [JOBS], typed, everything):
        page.go_back()
        expect(page.locator("#results .title")).to_have_text(shown)
    page.go_forward()
    expect(page.get_by_role("searchbox")).to_have_value("jobs")
