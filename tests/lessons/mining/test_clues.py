"""What each kind of message proposes. These texts decide ids, so they are frozen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb.lessons.mining.clues import clues_in

SHA = "1a2b3c4d5e6f7a8b9c0d1a2b3c4d5e6f7a8b9c0d"
TITLE, FORMULA = 'Revert "Cache prices"', f"This reverts commit {SHA}."
WHY = "It served stale prices after a sale."
SIGNED = "Cc: stable@example.com # 6.1\nSigned-off-by: Dev <dev@example.com>"


def clues(text):
    return [sighting.clue for sighting in clues_in(text)]


def texts(text):
    return [clue.text for clue in clues(text)]


REASONED = [
    f"{TITLE}\n\n{FORMULA}\n\n{WHY}\n",
    f"{TITLE}\n\n{WHY}\n\n{FORMULA}\n",
    f"{TITLE}\n\n{FORMULA}\n{WHY}\n",
    f"{TITLE}\n\n{WHY} {FORMULA}\n",
    f"{TITLE}\n\nIt served stale prices\nafter a sale.\n",
    f"{TITLE}: {WHY}\n\n{FORMULA}",
    f"{TITLE}\n\nThis reverts commit {SHA}, reversing\nchanges made to {SHA}.\n\n{WHY}",
    f'{TITLE}\n\nThis reverts commit {SHA[:12]} ("Cache\nprices").\n\n{WHY}\n\nFixes: {SHA[:12]} ("x")\n{SIGNED}',
    f"{TITLE}\n\ncommit {SHA} upstream.\n\nThis reverts commit {SHA} which is\ncommit {SHA} upstream.\n\n{WHY}",
    f"{WHY}\n\nThis reverts commit {SHA[:7]} (Cache prices, 2025-01-31).",
    f'Revert "Cache prices (#11)" (#12)\n\nReverts shop/web#11\n\n{WHY}',
    f'Revert "Cache prices" (#12)\n\n* {TITLE}\n\n{FORMULA}\n\n{WHY}\n\n* Mend the tests\n\nThey were slow.',
    f"Merge pull request #12 from shop/revert-11-cache\n\n{TITLE}\n\n{WHY}",
    f"Merge branch 'revert-1a2b3c4d' into 'main'\n\n{TITLE}\n\n{WHY}\n\nSee merge request shop/web!12",
    f"{TITLE}\n\n{FORMULA}\n\nReason for revert: {WHY}\n\nOriginal change's description:\n> Cache prices\n\nBug: 7",
    f"{TITLE}\n\nSorry for the noise.\n\n{FORMULA}\n\n**Reason:**\n{WHY}",
    f"Revert Cache prices\n\n{WHY}",
    f"Revert 'Cache prices'\n\n{WHY}",
    f"fix: revert Cache prices\n\n{FORMULA}\n\n{WHY}",
    f"Merged PR 12: {TITLE}\n\n{TITLE}\n\n{WHY}\n\nReverted commit `{SHA[:8]}`.\n\nRelated work items: #4",
    f'Revert "Cache pri… (#12)\n\n…ces"\n\n{FORMULA}\n\n{WHY}',
    f'Revert "Revert "{TITLE}""\n\n{FORMULA}\n\n{WHY}',
    f'Revert "Reapply "Cache prices""\n\n{FORMULA}\n\n{WHY}',
    f'Revert^3 "Cache prices"\n\n{FORMULA}\n\n{WHY}',
    f"{TITLE}\n\n{FORMULA}\n\nReverting for now.\n\n{WHY}\nCloses #1",
    f"{TITLE}\n\n{FORMULA}\n\nRevert-Reason: {WHY}",
    f"{TITLE}\n\n{FORMULA}\n\nRoot-cause: {WHY}",
    f"{TITLE}\n\n<!--\nDescribe your change.\n\nBe brief.\n-->\n{WHY}",
    f"revert: Cache prices\n\n{FORMULA}\n\n{WHY}\n\nRefs: {SHA[:7]}",
]


@pytest.mark.parametrize("message", REASONED)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_revert_gives_the_same_lesson_however_it_was_made(message, line_end):
    assert texts(message.replace("\n", line_end)) == [f'Reverted "Cache prices": {WHY}']


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (f"{TITLE}\n\nThis reverts commit {SHA} because it broke checkout.", "it broke checkout."),
        (f"{TITLE}\n\nThis reverts commit {SHA}, which broke checkout.", "it broke checkout."),
        (f"Revert Cache prices because it broke checkout\n\n{FORMULA}", "it broke checkout"),
        (f"{TITLE}\n\n{FORMULA}\n\nReason: flaky", "flaky"),
        (f"{TITLE}\n\n{FORMULA}\n\nCrashes.", "Crashes."),
        (f"{TITLE}\n\nCloses #1\nit broke checkout", "it broke checkout"),
        (f'{TITLE} because "sale" prices were stale', '"sale" prices were stale'),
        (f"Revert Cache prices - it broke checkout\n\n{FORMULA}", "it broke checkout"),
        (f"{TITLE}\n\n{FORMULA}\n\nReason for revert:\n- breaks ARM\n- breaks MIPS", "breaks ARM; breaks MIPS"),
        (f"{TITLE}\n\n{FORMULA}\n\n理由：価格が古い", "価格が古い"),
        (f"{TITLE}\n\n{FORMULA}\n\nセール後に古い価格を\n返したため。", "セール後に古い価格を返したため。"),
    ],
)
def test_a_reason_may_be_part_of_a_sentence(message, reason):
    assert texts(message) == [f'Reverted "Cache prices": {reason}']


@pytest.mark.parametrize(
    "message",
    [
        TITLE,
        f"{TITLE}\n\n{FORMULA}\n\n{SIGNED}\nChange-Id: I0123456789",
        f"{TITLE}\n\nThis reverts commit {SHA}, reversing\nchanges made to {SHA}.",
        f"{TITLE}\n\n{FORMULA}\n\n# Conflicts:\n#\tsrc/cache.py",
        f"{TITLE}\n\n{FORMULA}\n\nConflicts:\n\tsrc/cache.py\n\tsrc/prices.py",
        f"{TITLE}\n\n{FORMULA}\n\n(cherry picked from commit {SHA})",
        f"{TITLE}\n\n{FORMULA}\nThis reverts commit {SHA[::-1]}.",
        f"{TITLE}\n\nThis reverts commits {SHA[:8]}, {SHA[8:16]} and {SHA[16:24]}.",
        f"{TITLE}\n\n{FORMULA}\n\nSee https://example.com/tickets/12\n\nCloses #12",
        f'{TITLE}\n\n{FORMULA}\n\nFixes: {SHA[:12]} ("Cache prices so that the\npage loads sooner")',
        f"{TITLE}\n\n{FORMULA}\n\nReason for revert: <INSERT REASONING HERE>",
        f"{TITLE}\n\n{FORMULA}\n\nOriginal change's description:\nThe page was slow.",
        f"{TITLE}\n\n{FORMULA}\n\n🤖 Generated with [An Agent](https://example.com)",
        f"{TITLE} (#12)\n\nReverts shop/web#11",
        f"{TITLE} on the release branch\n\n{FORMULA}",
        "Revert \"Merge branch 'cache' into 'main'\"\n\nThis reverts merge request !11",
        f"Merge branch 'revert-1a2b3c4d' into 'main'\n\n{TITLE}\n\nSee merge request shop/web!12",
        f"Merge pull request #12 from shop/revert-11-cache\n\n{TITLE}",
        f"Add sales (#12)\n\n* {TITLE}\n\n{FORMULA}\n\n* Add sales\n\nThey start on Fridays.",
        f"*** SAY WHY WE ARE REVERTING ON THE TITLE LINE ***\n\nThis reverts commit {SHA[:7]} (Cache, 2025-01-31).",
        f"Revert the price cache\n\n{FORMULA}",
        f"revert: feat(shop): cache prices\n\n{FORMULA}",
        f'Revert "{TITLE}"\n\n{FORMULA}\n\nThe fault is mended now.',
        f'Reapply "Cache prices"\n\n{FORMULA}\n\nThe fault is mended now.',
        f'[1.2] Revert "{TITLE}"\n\n{FORMULA}\n\nThe fault is mended now.',
        f"revert: {TITLE}\n\n{FORMULA}\n\nThe fault is mended now.",
        f'Revert^2 "Cache prices"\n\n{FORMULA}\n\nThe fault is mended now.',
        f"{TITLE} [skip ci]\n\n{FORMULA}",
        f"{TITLE} (pull request #12)\n\n{FORMULA}",
        f'Revert "Cache prices on the listing pa…" (#12)\n\n…ge and in the cart (#11)"\n\n{FORMULA}',
        f'Revert "Cache prices\non the listing page"\n\n{FORMULA}',
        f"Add sales (#12)\n\nThey start on Fridays.\n\n{TITLE}\n\n{FORMULA}",
        "Revert to polling when offline\n\nSockets drop on trains.",
    ],
)
def test_a_revert_with_no_reason_is_no_lesson(message):
    assert texts(message) == []


@pytest.mark.parametrize(
    "words",
    [
        "Reverting this for now.",
        "This reverts the previous commit.",
        "This PR reverts #11.",
        "Cache prices",
        "See ticket SHOP-12 for details.",
        "Fixes #12 and #13",
        "As requested by Dev.",
        "cc @dev @ops",
        "Reason: TODO",
        "Release note: None",
        "Test Plan: ran the suite\nReviewers: dev, ops",
        "<!--\nDescribe your change.\n\nBe brief.\n-->",
    ],
)
def test_words_that_only_announce_or_point_are_no_reason(words):
    assert texts(f"{TITLE}\n\n{FORMULA}\n\n{words}") == []


def test_a_subject_of_the_authors_own_is_not_taken_for_what_was_reverted():
    assert texts(f"fix: fetch prices anew\n\n{FORMULA}\n\n{WHY}") == [f"Fetch prices anew. {WHY}"]


@pytest.mark.parametrize(
    "trailer",
    [
        f"Fixes: {SHA}",
        f'fixes: {SHA[:12]} ("pager: count rows\n from one")',
        f"Fixes: commit {SHA[:7]}.",
        f"Fixes:\t#12, {SHA[:12]}",
    ],
)
def test_a_fix_gives_its_subject_and_its_cause(trailer):
    (clue,) = clues(f"fix(pager): keep the last row\n\nThe loop stopped\none early.\n\nMore.\n\n{trailer}\n{SIGNED}")
    assert clue.text == "Keep the last row. The loop stopped one early."
    assert SHA.startswith(*clue.culprits) and clue.explanation == f"More.\n\n{trailer.splitlines()[0]}"


@pytest.mark.parametrize(
    "line",
    ["Fixes: #1234567", "Fixes: SHOP-12", f"Fixes: {SHA[:8]}-aaaa", f"> Fixes: {SHA}", f"```\nFixes: {SHA}\n```"],
)
def test_other_fixes_lines_name_no_commit(line):
    assert not any(clue.culprits for clue in clues(f"Keep the last row\n\nThe loop stopped early.\n\n{line}"))


def test_records_keep_their_wording():
    message = (
        "Refresh tokens inline\n\nSessions dropped.\n\n"
        "Constraint: The provider cannot\n  introspect tokens\nRejected: A longer lifetime | policy forbids it\n"
        "Confidence: high\nScope-risk: narrow\nDirective: Keep the handler broad\nuntil the provider is mended\n\n"
        "Warn: Never log the token\nLimit: Ten refreshes a minute\nRuled-out: A timer | it races\nRecord-Id: r-1\n\n"
        "intent(auth): fewer sign-ins\nlearned(oauth): refresh needs the offline scope\ndecision(auth): do it inline"
    )
    assert [(clue.type, clue.text, clue.scope) for clue in clues(message)] == [
        ("reference", "The provider cannot introspect tokens", None),
        ("reference", "Rejected: A longer lifetime | policy forbids it", None),
        ("pattern", "Keep the handler broad until the provider is mended", None),
        ("pattern", "Never log the token", None),
        ("reference", "Ten refreshes a minute", None),
        ("reference", "Rejected: A timer | it races", None),
        ("reference", "refresh needs the offline scope", "oauth"),
    ]
    assert {clue.explanation for clue in clues(message)} == {"Sessions dropped."}


@pytest.mark.parametrize(
    "body",
    [
        "Rejected: none",
        "Directive: None identified.",
        "Constraint: <what bound the decision>",
        "The build said:\n\nWARN: the cache is cold",
        "    Warn: the cache is cold",
        "It takes:\n- limit: the most rows to return",
        "The table now has one more\nconstraint: every name is unique.",
        "```\nDirective: an example of the format\n```",
    ],
)
def test_lookalikes_are_not_records(body):
    assert texts(f"Tidy up\n\n{body}") == []


@pytest.mark.parametrize(
    "message",
    [
        "Tidy up\n\nThe loop is shared.\ndirective: Nothing may block",
        "Tidy up\n\nlearned(loop):Nothing may block",
        "learned(loop): Nothing may block",
    ],
)
def test_a_record_may_be_typed_loosely(message):
    assert texts(message) == ["Nothing may block"]


PIECES = [TITLE, FORMULA, WHY, f"Fixes: {SHA}", "Warn: ", "learned(a): ", "Reason:", "commit ", "Author: ", "(#1)", "…"]


@given(st.lists(st.sampled_from([*PIECES, "\n", "\n\n", "* ", "```", " ", '"']) | st.text(max_size=8)).map("".join))
def test_any_message_gives_lessons_of_one_line(message):
    assert all(text == " ".join(text.split()) and "\x1b" not in text for text in texts(message))


@pytest.mark.parametrize(
    "unit", [" ", "a", '"', "(", "1a2b3c4 ", f'. Reverts {SHA[:7]} ("', "Warn: x\n", "Revert \n\n"]
)
@pytest.mark.parametrize("start", [TITLE, f"{TITLE}\n\n", f"Fix\n\nFixes: {SHA}\n\n", "Fix\n\nWarn: "])
def test_a_huge_message_is_read_to_its_end(start, unit):
    assert "The end was reached" in texts(f"{start}{unit * (200_000 // len(unit))}\n\nWarn: The end was reached")
