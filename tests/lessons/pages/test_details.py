import pytest

from gitkb.lessons.model import Mention
from gitkb.lessons.pages.details import find_urls, guess_details


@pytest.mark.parametrize(
    ("text", "severity"),
    [("Retries billed twice", "high"), ("A typo on the billing page", "low"), ("The export was late", "medium")],
)
def test_severity_follows_what_happened_and_not_where(text, severity):
    assert guess_details(Mention("", "incident", text))["severity"] == severity


@pytest.mark.parametrize("sentence", ["See {}.", "(see {})", "**{}**", "{}を参照", "[it]({})"])
@pytest.mark.parametrize("url", ["https://example.com/a?b=1#c", "https://example.com/wiki/Lock_(database)"])
def test_a_url_ends_where_a_reader_would_end_it(sentence, url):
    assert find_urls(sentence.format(url)) == [url]
