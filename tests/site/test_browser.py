"""The site as a reader meets it, in headless Chromium."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from browsing import expect, needs_chromium, search, titles

from support import Repo

pytestmark = needs_chromium

BILLED = "Retrying a charge billed the customer twice"
JITTER = "Back off with jitter between retries"
SESSION = "Never share an `AsyncSession` in the café service"
JAPANESE = "サーバーの再起動時にキャッシュを削除する"
MARKUP = "<img src=x onerror=document.title=1> </script> [go](javascript:go()) **bold** 'quoted' \\n"
FILLERS = 40
HAND_WRITTEN = f"""---
type: reference
category: data
title: Wide things
---
![graph](/graph.png) <iframe src="/frame"></iframe> {"unbroken" * 30}

| {" | ".join(["Column"] * 20)} |
|{"---|" * 20}

```python
print("{"long " * 50}")
```
"""
# Text whose contrast with what is behind it is under WCAG's 4.5.
FAINT_TEXT = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = (rgb) => 0.05 + 0.2126 * linear(rgb[0]) + 0.7152 * linear(rgb[1]) + 0.0722 * linear(rgb[2]);
  const behind = (element) => {
    const colour = parts(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  return [...document.body.querySelectorAll("*")].filter((element) => {
    const ratio = light(parts(getComputedStyle(element).color)) / light(behind(element));
    return element.textContent.trim() && Math.max(ratio, 1 / ratio) < 4.5;
  }).map((element) => element.outerHTML);
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("browser") / "shop")
    repo.commit("Start", files={"knowledge/wide.md": HAND_WRITTEN})
    repo.plant(*(f"Note\n\nKnowledge: [REFERENCE:state] Shelf {n} holds {n * 7} parcels" for n in range(FILLERS)))
    message = f"fix: one charge\n\nThe gateway had lost its answer.\n\nKnowledge: [INCIDENT:api] {BILLED}"
    repo.commit(message, files={"orders/charge & pay.py": "once = True\n"})
    repo.learn(JITTER, "PATTERN:async", "mail")
    repo.learn(JITTER, "PATTERN:async", "orders")
    repo.git("revert", "--no-edit", repo.learn(SESSION, "PATTERN:data"))
    repo.learn(MARKUP, "PATTERN:security")
    repo.gitkb("flush")
    repo.learn(JAPANESE, "PATTERN:state")
    repo.learn(MARKUP, "REFERENCE:security")
    repo.write("wiki-vault/wiki/concepts/leases.md", "---\ntitle: Leases\n---\nThey expire. (source: raw/a.md)\n")
    return repo.path / repo.json("site")["out"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("retry", {BILLED, JITTER}),
        ("how do I stop the retried charges", {BILLED, JITTER}),
        ("retried CHARGES", {BILLED}),
        ("jitt", {JITTER}),
        ("gateway", {BILLED}),
        ('"customer twice"', {BILLED}),
        ('"twice customer"', set()),
        ("session cafe", {SESSION.replace("`", "")}),
        ("orders/charge", {BILLED}),
        ("expires", {"Leases"}),
        ("キャッシュ", {JAPANESE}),
        ("ｷｬｯｼｭ", {JAPANESE}),
        ("起動", {JAPANESE}),
        ("サーバを再起動したら", {JAPANESE}),
        ("再起動削除", {JAPANESE}),
        ("(.*[", set()),
    ],
)
def test_search(page, query, found):
    assert set(search(page, query)) == found


def test_the_best_match_is_first_and_each_result_shows_why_it_is_there(page):
    assert search(page, "jitter retries zebra")[0] == JITTER
    expect(page.get_by_role("status")).to_contain_text("with some of these words")
    search(page, "true")
    expect(page.locator("#results .summary mark")).to_have_text(["True"])


def test_filters_combine_with_search_and_survive_a_visit_to_a_page(page):
    search(page, "retry")
    page.get_by_role("radio", name="incident 1").check()
    assert titles(page) == [BILLED]
    page.get_by_role("link", name=BILLED).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(BILLED)
    page.go_back()
    assert titles(page) == [BILLED]
    page.get_by_role("radio", name="async 0").check()
    assert titles(page) == []
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("radio", name="doubted").check()
    expect(page.locator("#results .doubt")).to_have_text(["reverted"])


def test_a_filter_with_no_match_is_dimmed(page):
    search(page, "gateway")
    assert "pattern 0" in page.locator("label.empty").all_text_contents()
    assert page.locator("label.empty", has_text="incident").count() == 0


def test_a_bar_of_the_chart_leads_to_that_files_incidents_until_cleared(page):
    page.get_by_role("link", name="Charts").click()
    page.get_by_role("link", name="orders/charge & pay.py").click()
    assert titles(page) == [BILLED]
    page.get_by_role("button", name="Clear").click()
    assert len(titles(page)) == 30
    page.get_by_role("button", name="Show more").click()
    assert len(set(titles(page))) > FILLERS
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()


def test_the_keyboard_is_enough(page):
    page.keyboard.press("/")
    page.keyboard.type("jitter")
    assert titles(page) == [JITTER]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(JITTER)
    page.get_by_role("searchbox").fill("gateway")
    page.keyboard.press("Enter")
    assert titles(page) == [BILLED]


def test_markup_in_a_lesson_stays_text_whether_pending_or_flushed(page):
    for position in range(2):
        assert search(page, "onerror") == [MARKUP, MARKUP]
        page.locator("#results a").nth(position).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        assert page.locator("img, script, main strong, a[href^=javascript]").count() == 0
        page.go_back()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_kind_of_page_fits_a_phone_and_is_legible(page, folder, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 320, "height": 640})
    doubted = next(path for path in folder.glob("lessons/*") if "Reasons for doubt" in path.read_text("utf-8"))
    addresses = [path.as_uri() for path in (*folder.glob("*.html"), *folder.glob("wiki/*"), doubted)]
    for address in (*addresses, f"{folder.as_uri()}/lessons/wide.html", f"{folder.as_uri()}/index.html?q=retry"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, address
        assert page.evaluate(FAINT_TEXT) == []
    red = page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
    assert (red < 128) == (scheme == "dark")


def test_it_works_under_any_path_of_a_static_host(page, folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/site/")
            assert search(page, "expire") == ["Leases"]
            page.get_by_role("link", name="Leases").click()
            page.get_by_role("link", name="Source 1").click()
            expect(page.locator(":target")).to_contain_text("raw/a.md")
        finally:
            server.shutdown()


def test_every_page_can_be_reached_without_javascript(browser, folder):
    page = browser.new_page(java_script_enabled=False)
    page.goto((folder / "index.html").as_uri())
    page.get_by_role("link", name="Every page").first.click()
    assert page.locator("main a").count() == len(list(folder.glob("*/*.html")))
    page.get_by_role("link", name=BILLED).click()
    assert "The gateway had lost its answer." in page.content()
