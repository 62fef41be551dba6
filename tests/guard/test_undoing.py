"""Which changes undo a fix, and which only resemble that."""

import pytest

from gitkb.git.patches import Patch
from gitkb.guard.changes import _sections
from gitkb.guard.undoing import Change, is_undone_by
from gitkb.lessons.fixes.commits import fix_in
from gitkb.lessons.fixes.presence import code_reader, undone_at

REST = "\n\ndef close(session):\n    session.flush_buffers()\n    session.release_socket()\n"
START = "def forward(request, url):\n    headers = dict(request.headers)\n"
CHECK = "    if not same_origin(url, request.url):\n        headers.pop('X-Api-Key', None)\n"
END = "    return send(url, headers, tries=3)\n"
BUGGY, FIXED = START + END + REST, START + CHECK + END + REST
HELPER = "\ndef same_origin(one, other):\n    ours, theirs = urlsplit(one), urlsplit(other)\n"
HELPER += "    return (ours.scheme, ours.netloc) == (theirs.scheme, theirs.netloc)\n"
IGNORED = "".join(f"recordings/of/the/gateway/attempt-{number}.json\n" for number in range(12))
LOGGING = START + "    log.debug(headers)\n" + END + REST


def patches(before, after):
    before, after = [each if isinstance(each, dict) else {"a.py": each} for each in (before, after)]
    for path in {**before, **after}:
        sections = list(_sections(before.get(path, "").split("\n"), after.get(path, "").split("\n")))
        yield Patch(path if path in before else None, path if path in after else None, sections)


def undoes(buggy, fixed, changed):
    fix = fix_in(patches(buggy, fixed))
    return is_undone_by(fix, Change(patches(fixed, changed)).undos_of(fix))


UNDONE = {
    "taken out": (BUGGY, FIXED, BUGGY),
    "commented out": (
        BUGGY,
        FIXED,
        START + CHECK.replace("    if", "#    if").replace("        h", "#  h") + END + REST,
    ),
    "one character": (BUGGY, BUGGY.replace("=3", "=1"), BUGGY),
    "indentation": (
        FIXED.replace("    return", "        return"),
        FIXED,
        FIXED.replace("    return", "        return"),
    ),
    "a comma": ("names = (\n    first\n)\n", "names = (\n    first,\n)\n", "names = (\n    first\n)\n"),
    "put back": (LOGGING, BUGGY, LOGGING),
    "put back in another style": (LOGGING, BUGGY, LOGGING.replace("    ", "\t")),
    "order": (
        BUGGY,
        START + END + "\n\ndef close(session):\n    session.release_socket()\n    session.flush_buffers()\n",
        BUGGY,
    ),
    "amid other edits": (BUGGY, FIXED, BUGGY.replace("=3", "=5").replace("dict(", "Headers(")),
    "one place of several": (BUGGY, FIXED + HELPER, BUGGY + HELPER),
    "one character, beside a longer change to a dotfile": (
        BUGGY,
        {"a.py": BUGGY.replace("=3", "=1"), ".gitignore": IGNORED},
        {"a.py": BUGGY, ".gitignore": IGNORED},
    ),
    "lost in a move": (BUGGY, FIXED, {"a.py": REST, "b.py": START + END}),
}
KEPT = {
    "wrapped": FIXED.replace("pop('X-Api-Key', None)", 'pop(\n            "X-Api-Key",\n            None,\n        )'),
    "renamed": FIXED.replace("headers", "outgoing_fields").replace("url", "destination"),
    "moved": {"a.py": REST, "b.py": START + CHECK + END},
    "extracted": START + "    strip(headers)\n" + END + REST + "\ndef strip(headers):\n" + CHECK,
    "the function removed": REST,
    "the file removed": {},
    "allowed more": FIXED.replace("request.url):", "request.url) and strict:"),
}


@pytest.mark.parametrize("case", UNDONE)
def test_an_undo_is_noticed(case):
    assert undoes(*UNDONE[case])


@pytest.mark.parametrize("case", KEPT)
def test_keeping_the_fix_or_removing_its_feature_is_no_undo(case):
    assert not undoes(BUGGY, FIXED, KEPT[case])


def test_a_fix_of_indentation_may_be_indented_anew():
    assert not undoes(FIXED.replace("    return", "        return"), FIXED, FIXED.replace("    ", "        "))


def test_the_removed_line_may_be_added_in_another_place():
    assert not undoes(LOGGING, BUGGY, BUGGY + "    log.debug(headers)\n")


@pytest.mark.parametrize("case", ["taken out", "commented out", "one character", "put back", "order"])
def test_the_file_alone_shows_that_a_mistake_is_back(case):
    buggy, fixed, changed = UNDONE[case]
    fix = fix_in(patches(buggy, fixed))
    assert undone_at(fix, code_reader(lambda _: changed))
    assert not undone_at(fix, code_reader(lambda _: fixed))
    assert not undone_at(fix, code_reader(lambda _: "other = 1\n"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("        commit()", "    commit()"),
        ('    names = ("a" "b"', '    names = ("a" "b",'),
        ("    f('$x')", '    f("$x")'),
    ],
)
def test_the_file_alone_shows_that_a_fix_of_layout_is_gone(before, after):
    buggy, fixed = (f"for row in rows:\n    send(row)\n{line}\n    done()\n" for line in (before, after))
    fix = fix_in(patches(buggy, fixed))
    assert undone_at(fix, code_reader(lambda _: buggy))[1] == 3
    assert not undone_at(fix, code_reader(lambda _: fixed))
    assert not undone_at(fix, code_reader(lambda _: fixed.replace("    ", "  ")))
