import pytest

from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.external import parse_entries, run
from gitkb.wiki.web.feeds import Entry


def test_the_argument_is_one_word_that_no_shell_reads():
    assert run("printf %s", "a b;$HOME", size=100) == "a b;$HOME"
    assert run("printf '%s|%s' --url={} last", "a b", size=100) == "--url=a b|last"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-fetcher", "cannot run 'no-such-fetcher'"),
        ("sh -c 'echo log in first >&2; exit 3'", "exit code 3: log in first"),
        ("sleep", "timed out"),
        ("printf %0500d", "too large"),
        ("echo 'open", "cannot read the command"),
    ],
)
def test_a_failing_command_says_why(command, cause):
    with pytest.raises(SourceError, match=cause):
        run(command, "9", size=100, seconds=0.5 if command == "sleep" else 30)


def test_a_discoverers_output():
    output = '[{"url": "https://a.test/x", "title": "One", "japanese_title": "一", "summary": null}, {"url": 3}, 4]'
    assert parse_entries(output, "db") == [Entry("https://a.test/x", "One 一")]
    for wrong in ("{}", "oops"):
        with pytest.raises(SourceError, match=r"not (a )?JSON"):
            parse_entries(wrong, "db")
