import pytest

from gitkb.errors import GitkbError
from gitkb.lessons.syntax.guards import checked_guard


@pytest.mark.parametrize(
    ("written", "kind", "pattern", "globs"),
    [
        ("verify=False in *.py", "text", "verify=False", ("*.py",)),
        ("`eval(` in fetch.py", "text", "eval(", ("fetch.py",)),
        ("for key in os.environ", "text", "for key in os.environ", ()),
        ("if x in seen in src/*.{js,ts}, lib/", "text", "if x in seen", ("src/*.js", "src/*.ts", "lib/")),
        ("/sleep/ in src/", "regex", "sleep", ("src/",)),
        ("/x in y.*/i", "regex", "(?i)x in y.*", ()),
        ("/usr/bin/python", "text", "/usr/bin/python", ()),
        ("ast: get($$$, verify=False) in jobs/", "ast", "get($$$, verify=False)", ("jobs/",)),
    ],
)
def test_forms(written, kind, pattern, globs):
    assert checked_guard(written) == (written, kind, pattern, globs)


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("*.py", "a/b.py", "a/b.pyc"),
        ("src/**/*.py", "src/a.py", "lib/src/a.py"),
        ("jobs/", "app/jobs/a/b.c", "jobs.py"),
        ("fetch.py", "a/fetch.py", "prefetch.py"),
    ],
)
def test_globs(glob, inside, outside):
    guard = checked_guard(f"x in {glob}")
    assert guard.covers(inside) and not guard.covers(outside)


@pytest.mark.parametrize("written", ["/sleep(/", "//", "ast:", "ast:get(", "x" * 501, "/a{99999999999}/"])
def test_one_that_cannot_work_is_refused(written):
    with pytest.raises(GitkbError, match="is not valid"):
        checked_guard(written)
