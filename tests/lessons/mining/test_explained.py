"""Fixes that explain themselves. These texts decide ids, so they are frozen."""

import pexpect
import pytest

from gitkb.lessons.mining.clues import clues_in

WHY = "The lock was kept after an early return, so the next writer deadlocked."
LESSON = f"Release the lock. {WHY}"
DOWN, ENTER = "\x1b[B", "\r"


def texts(message):
    return [sighting.clue.text for sighting in clues_in(message)]


def proposed(repo, *arguments):
    return [lesson["text"].partition(". ")[0] for lesson in repo.json("mine", *arguments)["lessons"]]


def fix(repo, subject, *paths, why=WHY):
    return repo.commit(f"fix: {subject}\n\n{why}\n", files=dict.fromkeys(paths, f"value = {subject!r}\n"))


@pytest.mark.parametrize(
    "message",
    [
        f"fix: release the lock\n\n{WHY}",
        f"fix(store): release the lock (#12)\n\nUse a context manager.\n\n{WHY}\n\nSigned-off-by: Dev <d@example.com>",
        f"Release the lock\n\n{WHY}\n\nFixes #12",
        f"Release the lock\n\n{WHY.replace(', ', ',' + chr(10))} Fix this with a context manager.",
        f"fix: release the lock\n{WHY}",
        f"fix: release the lock\n\n- Rename a variable\n- {WHY}\n- Add a test",
        f"fix: release the lock\n\n**Root cause:** {WHY}",
        f"fix: release the lock\n\nExactly, thanks. Did it crash because it was nil?\n\n{WHY}",
        f"fix: release the lock\n\n    panic: the map was nil, so it crashed\n\n{WHY}",
        f"Fix locks (#12)\n\n* fix: release the lock\n\n{WHY}\n\n* Fix a typo\n\nIt was wrong because I was tired.",
        f"Merge pull request #12 from shop/lock\n\nfix: release the lock\n\n{WHY}",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_fix_gives_its_subject_and_the_sentence_that_explains_it(message, line_end):
    assert texts(message.replace("\n", line_end)) == [LESSON]


@pytest.mark.parametrize(
    ("message", "lesson"),
    [
        (
            "fix: sort blocks\n\nWe tidy up. The map has no order. This caused wrong totals.",
            "Sort blocks. The map has no order. This caused wrong totals.",
        ),
        (f"fix(comments): release the lock\n\n{WHY}", LESSON),
        (
            "Fix totals\n\nTax, tips etc. were added twice, so totals were wrong.",
            "Fix totals. Tax, tips etc. were added twice, so totals were wrong.",
        ),
        ("Fix a crash when the cart is empty", "Fix a crash when the cart is empty"),
        (
            "Fixed the importer, which took a header with a byte order mark for a\nrow. The first total was wrong.",
            "Fixed the importer, which took a header with a byte order mark for a row. The first total was wrong.",
        ),
        (
            "Keep the alias\n\nFixed :ticket:`12`, where :meth:`_orm.Query.join` would lose it.",
            "Keep the alias. Fixed #12, where `Query.join` would lose it.",
        ),
        (
            "決済の再試行を修正\n\n冪等キーを付けていなかったため、\n再試行で二重に課金されていた。キーを付ける。",
            "決済の再試行を修正。冪等キーを付けていなかったため、再試行で二重に課金されていた。",
        ),
        (
            "fix: 在庫の更新\n\n原因：ロックを取らずに在庫を読んでいた。",
            "在庫の更新。ロックを取らずに在庫を読んでいた。",
        ),
        (
            "Fix sorting\n\nNames were compared as text, so 10 came first.",
            "Fix sorting. Names were compared as text, so 10 came first.",
        ),
        ("Fix a deadlock\n\nIt holds the lock while it waits.", "Fix a deadlock. It holds the lock while it waits."),
        ("Repair the export\n\nIts fields weren’t quoted.", "Repair the export. Its fields weren’t quoted."),
        ("fix: quote fields\n\nCause: a comma split the row\nFix: use csv", "Quote fields. A comma split the row"),
        (
            "在庫が負になる問題に対応\n\nロックを取らずに更新していたため負になっていた\n行ロックを追加",
            "在庫が負になる問題に対応。ロックを取らずに更新していたため負になっていた",
        ),
        ("カートが空のときにクラッシュする不具合を修正", "カートが空のときにクラッシュする不具合を修正"),
    ],
)
def test_a_lesson_can_be_understood_alone(message, lesson):
    assert texts(message) == [lesson]


@pytest.mark.parametrize(
    "subject",
    [
        "Fix a typo",
        "Fix the punctuation of flags",
        "fix: lint",
        "store: fix the tests on Windows",
        "fix(deps): take the new client",
        "Bump the client to fix a leak",
        "Upgrade client to v2.1 for its fix",
        "Retry a flaky test to fix CI",
        "Fix review comments",
        "docs: fix the guide",
        "[TESTS] Fix the store's suite",
        "fixup! release the lock",
        "Fix rubocop offenses",
        "Fix an intermittent test failure",
        "Address PR feedback, with a fix",
        "Fix the copyright year",
        "誤字を修正",
        "コメントを修正",
        "ご指摘の箇所を修正",
        "不具合のためクライアントを2.1に更新",
        "レビュー指摘の修正",
        "Merge branch 'fix-lock'",
        "Add a lock with a prefix",
    ],
)
def test_chores_and_features_are_no_lessons(subject):
    assert texts(f"{subject}\n\n{WHY}") == []


@pytest.mark.parametrize(
    "subject", ["Release 1.2.3", "v2.4.1", "2026.03.02, Version 2.5.0 (LTS)", "Update dependency react to v18.2.0"]
)
def test_a_release_that_lists_its_fixes_is_no_lesson(subject):
    assert texts(f"{subject}\n\nFixes #12. {WHY}") == []


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Exactly, thanks, that was wrong.",
        "Use a set, because it is simpler.",
        "The test failed on CI.",
        "The rows are sorted so that a diff is short.",
        "You're right, that was wrong.",
    ],
)
def test_a_fix_that_tells_neither_cause_nor_harm_is_no_lesson(body):
    assert texts(f"Fix the store\n\n{body}") == []


def test_a_fix_must_change_code_and_not_sweep(plain):
    fix(plain, "in code", "store.py")
    fix(plain, "in words", "guide.md", "tests/test_store.py")
    fix(plain, "everywhere", *(f"module{number}.py" for number in range(31)))
    plain.plant(f"fix: nowhere\n\n{WHY}")
    assert proposed(plain) == ["In code"]


def test_rank_follows_what_is_told_a_test_and_how_often_the_file_breaks(plain):
    fix(plain, "often", "hot.py")
    fix(plain, "tested", "a.py", "tests/test_a.py")
    fix(plain, "plain", "b.py")
    fix(plain, "removed", "old.py")
    fix(plain, "vague", "hot.py", why="The total is wrong.")
    plain.git("rm", "-q", "old.py")
    plain.commit_all("Drop the old module")
    assert proposed(plain) == ["Often", "Tested", "Plain", "Removed", "Vague"]


def test_paths_narrow_the_proposals_and_follow_a_rename(plain):
    fix(plain, "moved", "old/store.py")
    fix(plain, "stayed", "shop/cart.py")
    fix(plain, "elsewhere", "shopping.py")
    plain.git("mv", "old/store.py", "shop/db.py")
    plain.commit_all("Move the store")
    assert proposed(plain, "shop/") == ["Stayed"] and len(proposed(plain, ".")) == 3
    assert proposed(plain, "shop/db.py", "shopping.py") == ["Elsewhere", "Moved"]
    assert "there is no file or folder shoq" in plain.gitkb("mine", "shoq").stderr
    plain.gitkb("mine", "shop", "--yes")
    assert proposed(plain) == ["Elsewhere", "Moved"]


def test_a_fix_that_has_a_page_is_not_proposed(plain):
    plain.gitkb("add", "pattern", "Hold locks in a with block", "--from", fix(plain, "told", "store.py"))
    assert proposed(plain) == []


def test_one_flag_decides_on_several(plain):
    for name in ("first", "second", "third"):
        fix(plain, name, f"{name}.py")
    first, *others = [lesson["id"] for lesson in plain.json("mine")["lessons"]]
    result = plain.json("mine", "--accept", first, "--discard", ",".join(others))
    assert (result["accepted"], result["discarded"]) == ([first], others)


def test_a_terminal_takes_a_long_list_in_batches(plain):
    plain.plant(*(f"Rule\n\nDirective: Keep shard {number} apart" for number in range(45)))
    terminal = plain.terminal("mine")
    steps = [
        ("1 to 10 of 45", ENTER),
        ("11 to 20 of 45", DOWN + ENTER),
        ("Accept which?", " " + ENTER),
        ("21 to 30 of 45", DOWN * 3 + ENTER),
        ("Accept all 15 that remain", DOWN * 4 + ENTER),
    ]
    for text, keys in steps:
        terminal.expect_exact(text)
        terminal.send(keys)
    terminal.expect_exact("26 accepted")
    terminal.expect(pexpect.EOF)
    assert len(proposed(plain)) == 19
