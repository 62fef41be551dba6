import pytest

from gitkb.lessons.syntax.reverts import Target, read_revert

ONE, TWO = "1a2b3c4d5e", "6f7a8b9c0d"


@pytest.mark.parametrize(
    ("message", "targets"),
    [
        (f'Revert "Cache"\n\nThis reverts commit {ONE}.', [Target(ONE, "Cache")]),
        (f'Reapply "Cache"\n\nThis reverts commit {ONE}.', [Target(ONE, 'Revert "Cache"')]),
        (f"Undo\n\nIt broke\nThis reverts commit {ONE}\nThis reverts commit {TWO}", [Target(ONE), Target(TWO)]),
        (f"Undo\n\nThis reverts commit {ONE}, reversing\nchanges made to {TWO}.", [Target(ONE, since=TWO)]),
        (
            f'Undo (#3)\n\n* Revert "A"\n\nThis reverts commit {ONE}.\n\n* Revert "B"\n\nThis reverts commit {TWO}.',
            [Target(ONE, "A"), Target(TWO, "B")],
        ),
        (f"revert: it broke\n\nRefs: {ONE}, {TWO}, #1234567", [Target(ONE), Target(TWO)]),
        ('Revert "Cache (#11)" (#12)\n\nReverts shop/web#11', [Target(subject="Cache")]),
        (f"Trim\n\nThis partially reverts commit {ONE}.", [Target(ONE, is_certain=False)]),
        ('shop: revert "Cache" and add a test', [Target(subject="Cache")]),
        ('Revert "Cache" partially', [Target(subject="Cache", is_certain=False)]),
        ('[1.2] SHOP-4 Revert "Cache"', [Target(subject="Cache")]),
        ('Revert "A" and "B"', [Target(subject='A" and "B'), Target(subject="A"), Target(subject="B")]),
        ("Revert Cache the prices", [Target(subject="Cache the prices")]),
        (f'Merged PR 5: Revert "Cache"\n\nReverted commit `{ONE}`.', [Target(ONE, "Cache")]),
        (f"cart: revert {ONE} and {TWO}", [Target(ONE), Target(TWO)]),
        (f"Undo\n\nFixes #3\nReverts {ONE} #12", [Target(ONE)]),
        (f"Undo\n\nThis is effectively a revert of {ONE} (mend {TWO}, 2024-03-01).", [Target(ONE)]),
        (f"Undo\n\nThis reverts commits {ONE},\n{TWO}.", [Target(ONE), Target(TWO)]),
        (f"Undo\n\nReverts the following commits:\n\n- {ONE} Cache\n  it\n- {TWO} Warm", [Target(ONE), Target(TWO)]),
        (f"Trim\n\nPartial revert of {ONE}", [Target(ONE, is_certain=False)]),
        (f"Pin\n\nRevert {ONE} once the mirror is back.", [Target(ONE, is_certain=False)]),
        (f"Mend\n\nThat was reverted in {ONE}, so we do not revert {TWO}.", []),
        ('Merge pull request #12 from shop/revert-11\n\nRevert "Cache"', []),
        (f"Explain\n\n> This reverts commit {ONE}.\n\n```\nThis reverts commit {TWO}.\n```", []),
        ('⏪️ Revert "Cache"', [Target(subject="Cache")]),
        (':rewind: Revert "Cache"', [Target(subject="Cache")]),
        ('Pull request #12: Revert "Cache"', [Target(subject="Cache")]),
        ('release/1.2 - Revert "Cache"', [Target(subject="Cache")]),
        (f"Backed out changeset {ONE} for failures", [Target(ONE)]),
        (f"Roll back {ONE} since it leaks", [Target(ONE)]),
        (f"Drop the cache\n\nThis undoes commit {ONE}.", [Target(ONE)]),
        (f"Drop the cache\n\nI reverted {ONE} because it leaks.", [Target(ONE)]),
        (f"Drop the cache\n\nReverts {ONE}..{TWO}", [Target(ONE), Target(TWO, since=ONE)]),
        (f"Drop it\n\nThis reverts commits {ONE}^..{TWO}.", [Target(ONE), Target(TWO, since=ONE)]),
        (f"Revert `{ONE}` through `{TWO}`", [Target(ONE), Target(TWO, since=ONE)]),
        (f"{ONE} を取り消し", [Target(ONE)]),
        (f"障害対応\n\n価格が古くなるため、コミット{ONE}と{TWO}の変更を\n元に戻しました。", [Target(ONE), Target(TWO)]),
        (f"fix: {ONE}（{TWO} の続き）をリバート", [Target(ONE)]),
        (f"障害対応\n\n{ONE} を revert する", [Target(ONE)]),
        ("「価格をキャッシュ」を差し戻し (#12)", [Target(subject="価格をキャッシュ")]),
        (f"調査\n\n{ONE} を取り消さない。{TWO} を元に戻す予定。{ONE} の一部を取り消した。", []),
        ("「保存」ボタンで注文を取り消す", []),
        (f"Mend it\n\nWe cannot undo {ONE}, and roll back to {TWO} on failure.", []),
        ("Revert to polling when offline", []),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_message_names_the_commits_that_it_reverts(message, targets, line_end):
    assert read_revert(message.replace("\n", line_end)).targets == targets
