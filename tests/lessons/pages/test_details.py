import pytest

from gitkb.lessons.model import Mention
from gitkb.lessons.pages.details import guess_details


@pytest.mark.parametrize(
    ("text", "severity"),
    [("Retries billed twice", "high"), ("A typo on the billing page", "low"), ("The export was late", "medium")],
)
def test_severity_follows_what_happened_and_not_where(text, severity):
    assert guess_details(Mention("", "incident", text))["severity"] == severity
