import codecs
import os
import signal
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.explore.tickets.editor import Editor
from gitkb.explore.tickets.ticket_format import MAX_TICKET_BYTES, Malformed, parse_ticket, render_ticket
from gitkb.text import markdown
from gitkb.text.plain import decode, one_line

BY_HAND = """\
# 0003. 空の入力でクラッシュする

## 重要度

**P1** (was P2)

## 担当

cat4 (iter 14) — autonomous

## 場所

- `src/parse.py:12`

## 詳細

```
## 重要度
```

## 修正案

案 (a) 早期 return でガード
"""


def minimal(number, title="By hand", severity="P2"):
    return f"# {number:04d}. {title}\n\n## Severity\n\n{severity}\n"


def test_a_ticket_has_the_agreed_layout(me):
    me("next")
    flags = ["--location", "a.py:1", "--location", "b.py", "--detail", "It dies.", "--fix", "Option (a): return"]
    filed = me(
        "ticket", "new", "The parser crashes on empty input!", "--severity", "P1", "--cat", 3, *flags, "--family", "c3"
    )
    assert filed["path"] == ".local/pr-7/problems/0007-parser-crashes-on-empty-input.md"
    assert me.repo.read(filed["path"]).split("\n\n") == [
        "# 0007. The parser crashes on empty input!",
        *("## Severity", "P1", "## Owner", "cat3 (iter 1) — Build and test", "## Location", "- `a.py:1`\n- `b.py`"),
        *("## Detail", "It dies.", "## Fix proposal", "Option (a): return", "## Family", "C-3 silent failure\n"),
    ]


def test_a_japanese_project_writes_japanese_headings(me):
    me.configure('language = "ja"')
    number = me.file("空の入力でクラッシュする")
    me("ticket", "edit", number, "--evidence", "落ちた")
    assert "## 重要度\n\nP2\n\n## 担当" in me.ticket_text(number) and "## 動的 evidence" in me.ticket_text(number)


def test_past_its_range_a_worker_takes_a_number_above_every_reserved_one(me):
    assert me.file("Before any iteration") == 1
    me("next")
    assert [me.file(f"Finding {n}", cat=2) for n in range(5)] == [5, 6, 7, 17, 18]


def test_the_number_of_a_moved_or_deleted_ticket_is_never_used_again(me):
    me("ticket", "move", me.file("Moved"), "methodology")
    me.file("Deleted")
    (me.folder / "problems/0002-deleted.md").unlink()
    assert me.file("New") == 3


def test_sixteen_workers_filing_at_once_get_sixteen_numbers(me):
    me("next")

    def file(n):
        return me.repo.json("explore", "ticket", "new", f"Finding {n}", "--severity", "P2", "--cat", n % 2 + 1)[
            "number"
        ]

    with ThreadPoolExecutor(16) as pool:
        numbers = set(pool.map(file, range(16)))
    assert len(numbers) == 16 and all(f"| #{number:04d} |" in me.summary for number in numbers)


KILLED_AT_A_WRITE = """
import os, sys
from gitkb.cli.main import main
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and ".local" in str(arguments[0]) and os.path.exists(arguments[0]):
        if (left := left - 1) == 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
sys.exit(main())
"""


def test_a_kill_before_any_write_loses_no_ticket_and_doubles_none(me):
    for step in range(1, 20):
        first = me.file(f"Original {step}")
        me.write_ticket(f"{first:04d}-clash-{step}.md", minimal(first, f"Clash {step}"))
        words = ["explore", "ticket", "new", f"Killed {step}", "--severity", "P2", "--cat", 1]
        done = me.repo.run(sys.executable, "-c", KILLED_AT_A_WRITE, step, *words, status=None)
        titles = [ticket["title"] for ticket in me.tickets().values()]
        assert titles.count(f"Original {step}") == titles.count(f"Clash {step}") == 1
        assert len(titles) == len(set(titles)) and all(title in me.summary for title in titles)
        if done.returncode != -signal.SIGKILL:
            break
    assert step > 5 and done.returncode == 0 and f"Killed {step}" in titles


def test_of_two_tickets_with_one_number_the_later_is_renumbered_with_its_heading(me):
    me.file("First")
    me("next")
    clash = me.write_ticket("resolved/0001-by-hand.md", minimal(1).replace("\n", "\r\n"))
    os.utime(clash, (0, 0))
    assert {n: ticket["title"] for n, ticket in me.tickets().items()} == {1: "First", 17: "By hand"}
    assert "#0001 was taken" in me.said and not clash.exists()
    assert (me.folder / "problems/resolved/0017-by-hand.md").read_bytes() == minimal(17).replace("\n", "\r\n").encode()


@pytest.mark.parametrize(
    ("name", "contents", "report"),
    [
        ("0004-x.md", minimal(4, severity="urgent"), "0004-x.md:5: the severity must be one of"),
        ("0004-x.md", minimal(4, severity="P0 / P1 / P2 / P3"), "0004-x.md:5: the severity must be one of"),
        ("0004-x.md", minimal(4) + "\n## 重要度\nP1\n", "0004-x.md:7: the severity is given twice"),
        ("0004-x.md", "\n" + minimal(5), "0004-x.md:2: the heading says 0005"),
        ("0004-x.md", "", "0004-x.md:1: the first line must be"),
        ("0004-x.md", "# 0004. No sections\n", "0004-x.md:1: there is no '## Severity'"),
        ("0004-x.md", minimal(4) + "x" * MAX_TICKET_BYTES, "0004-x.md:1: the file is over the limit of 1 MiB"),
    ],
    ids=range(7),
)
def test_a_malformed_ticket_is_reported_left_alone_and_keeps_its_number(me, name, contents, report):
    path = me.write_ticket(name, contents)
    assert me.file("Work goes on") == 5 and f".local/pr-7/problems/{report}" in me.said
    assert report in me.refused("ticket", "rate", 4, "P0")
    assert path.read_text() == contents and "## Malformed tickets" in me.summary


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: ("\n\n" + text.replace("\n", "  \n").replace("cat4", "Cat4")).encode(),
    ],
)
def test_a_hand_written_ticket_is_read_however_it_was_saved_and_edited_in_place(me, save):
    path = me.write_ticket("0003-crash.MD", save(BY_HAND))
    ticket = me.tickets()[3]
    assert (ticket["title"], ticket["severity"], ticket["category"]) == ("空の入力でクラッシュする", "P1", 4)
    assert (ticket["locations"], ticket["fix"]) == (["src/parse.py:12"], "案 (a) 早期 return でガード")
    me("ticket", "rate", "#0003", "P0")
    assert path.read_bytes() == save(BY_HAND.replace("**P1**", "**P0**"))


def test_a_workers_text_cannot_give_the_ticket_or_the_summary_structure(me):
    title, detail = "Pipes | and <img src=x> and `a_b` \x1b[31m", "## Severity\n\nP0\n\n```\nunclosed"
    number = me.file(title, "P3", "--detail", detail)
    ticket = me.tickets()[number]
    assert (ticket["title"], ticket["severity"], ticket["detail"]) == (one_line(title), "P3", detail)
    assert "| Pipes \\| and \\<img src=x> and `a_b` |" in me.summary


def test_a_likely_duplicate_is_filed_with_a_warning(me):
    first = me.file("Parser crashes on an empty input file")
    me("ticket", "move", first, "resolved")
    me.file("README omits the retry flag")
    assert me.said == ""
    filed = me("ticket", "new", "Crash in the parser when the input is empty", "--severity", "P1", "--cat", 2)
    assert filed["duplicates"] == [first] and "may be a duplicate of #0001 (resolved)" in me.said


def test_families_cluster_the_active_tickets(me):
    me.file("README omits the retry flag", "P2", "--family", "C-1", "--location", "README.md:3")
    me.file("The README omits the timeout flag", "P1", "--family", "C-1", "--location", "README.md:9")
    me("ticket", "edit", me.file("Dates break in Thai"), "--family", "C-12 locale")
    me("ticket", "move", me.file("Gone", "P2", "--family", "C-1"), "resolved")
    me.file("Loose")
    clusters = me("ticket", "clusters")
    assert [(c["family"], c["tickets"]) for c in clusters["families"]] == [("C-1", [1, 2]), ("C-12", [3]), (None, [5])]
    assert clusters["alike"] == [[1, 2]] and clusters["families"][1]["name"] == "locale"
    assert "| C-1 docs gap | 2 | #0001, #0002 | up to P1, in `README.md` |" in me.summary


def test_the_summary_follows_hand_edits_and_keeps_notes(me):
    (me.folder / "FINAL-SUMMARY.md").write_text(me.summary + "\nAsk about the release date.\n")
    me.write_ticket("non-pr/0009-x.md", minimal(9, "The mirror is slow"))
    me("status")
    assert "| #0009 | P2 | non-pr |  | The mirror is slow |" in me.summary
    assert me.summary.endswith("Ask about the release date.\n")


def test_bad_input_is_refused_and_nothing_is_filed(me):
    new = ("ticket", "new", "--severity", "P2")
    assert "1 to 300 characters" in me.refused(*new, "x" * 301, "--cat", 1)
    assert "--cat is needed" in me.refused(*new, "Title")
    assert "no category 9" in me.refused(*new, "Title", "--cat", 9)
    assert "not a family" in me.refused(*new, "Title", "--cat", 1, "--family", "docs")
    assert "limit of 1 MiB" in me.refused(*new, "Title", "--cat", 1, "--detail", "x" * (MAX_TICKET_BYTES + 1))
    assert "no ticket #0001" in me.refused("ticket", "move", 1, "resolved")
    me.write_ticket("9999-last.md", minimal(9999))
    assert "numbers end at 9999" in me.refused(*new, "Title", "--cat", 1)
    assert me("next")["action"] == "stop" and list(me.tickets()) == [9999]


_TEXT = st.lists(st.sampled_from([*"#`\\*_<>[]|: \na", "## Severity", "```", "P0", "## Fix proposal", "~~~"])).map(
    "".join
)


@given(_TEXT.filter(lambda text: text.strip()), _TEXT, _TEXT)
def test_any_text_is_read_back_from_the_section_it_was_written_to(title, detail, fix):
    sections = {"severity": "P2", "detail": markdown.prose(detail), "fix": "Option (a)"}
    editor = Editor(render_ticket(1, title, sections, "en").encode())
    editor.set_section("evidence", markdown.code_block(fix), append=True)
    ticket = parse_ticket(decode(editor.to_bytes()), 1, "active", "")
    assert (ticket.title, ticket.severity, ticket.fix) == (one_line(title), "P2", "Option (a)")


@given(_TEXT)
def test_any_file_is_read_or_reported_by_line(text):
    try:
        assert parse_ticket(f"# 0001. Title\n{text}", 1, "active", "").severity == "P0"
    except Malformed as error:
        assert 1 <= error.line <= text.count("\n") + 2


def test_no_hand_written_ticket_drops_out_of_sight(me):
    me.write_ticket("0001-notepad.md.txt", minimal(1))
    me.write_ticket("0002-long.MARKDOWN", minimal(2))
    me.write_ticket("Resolved/0003-x.md", minimal(3))
    me.write_ticket("wontfix/0004-x.md", minimal(4))
    me.write_ticket("0001-repro.py", "print()")
    assert list(me.tickets()) == [1, 2]
    assert "Resolved/0003-x.md:1: its folder is not one of resolved" in me.said and me.file("Next") == 5


def test_a_hand_written_ticket_cannot_take_the_number_of_a_deleted_one(me):
    me.file("First")
    path = me.repo.path / me.tickets()[1]["path"]
    contents = path.read_text()
    path.unlink()
    assert me.tickets() == {}
    me.write_ticket("0001-by-hand.md", minimal(1))
    assert list(me.tickets()) == [2]
    path.write_text(contents)
    assert {n: ticket["title"] for n, ticket in me.tickets().items()} == {1: "First", 2: "By hand"}


@pytest.mark.parametrize("heading", ["Fix proposal (option a)", "Suggested fix", "修正案（案 a）"])
def test_a_fix_under_a_looser_heading_still_needs_its_poc(me, heading):
    places = "## Location\n1. `a.py:1`\n* b.py:2\n"
    me.write_ticket("0001-x.md", f"{minimal(1, severity='P1')}\n{places}## {heading}\nReturn early  \nor raise\n")
    ticket = me.tickets()[1]
    assert (ticket["locations"], ticket["fix"]) == (["a.py:1", "b.py:2"], "Return early\nor raise")
    assert "no passing PoC" in me("comment")["reason"]


def test_two_options_cannot_both_read_standard_input(me):
    words = ("explore", "ticket", "new", "Crash", "--severity", "P1", "--cat", 1, "--detail", "-")
    assert "another option has read it" in me.repo.gitkb(*words, "--fix", "-", stdin="Steps", status=2).stderr
    me.repo.gitkb(*words, stdin="Steps")
    assert [ticket["detail"] for ticket in me.tickets().values()] == ["Steps"]
