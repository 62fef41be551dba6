"""What the browser tests share. Importing it skips a module where playwright is missing."""

import pytest
from chromium import CHROMIUM

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright").expect
expect.set_options(timeout=60_000)  # The default, 5 s, is short for a busy machine.
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on the PATH; install it, or set CHROMIUM")


def titles(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return page.locator("#results .title").all_text_contents()


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    return titles(page)
