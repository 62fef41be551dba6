import pytest
from chromium import open_chromium

from gitkb.site.build import build_site


@pytest.fixture
def published(plain):
    """Builds the site in this process, and gives the text of each of its files by name."""

    def publish():
        top = plain.path / build_site(plain.project()).out
        return {path.relative_to(top).as_posix(): path.read_text("utf-8") for path in top.rglob("*.*")}

    return publish


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield open_chromium(driver)


@pytest.fixture
def page(browser, folder):
    """The front page, from disk. A script's error, a blocked resource or a request to elsewhere fails the test."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    own = (folder.as_uri(), "http://127.0.0.1:")
    page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    page.goto((folder / "index.html").as_uri())
    yield page
    page.close()
    assert trouble == []
