import pytest

from gitkb.lessons.syntax.reverts import Target, read_revert

ONE, TWO = "1a2b3c4d5e", "6f7a8b9c0d"


@pytest.mark.parametrize(
    ("message", "targets"),
    [
        (f'Revert "Cache"\n\nThis reverts commit {ONE}.', [Target(ONE, "Cache")]),
        (f'Reapply "Cache"\n\nThis reverts commit {ONE}.', [Target(ONE, 'Revert "Cache"')]),
        (f"Undo\n\nIt broke\nThis reverts commit {ONE}\nThis reverts commit {TWO}", [Target(ONE), Target(TWO)]),
        (f"Undo\n\nThis reverts commit {ONE}, reversing\nchanges made to {TWO}.", [Target(ONE, mainline=TWO)]),
        (
            f'Undo (#3)\n\n* Revert "A"\n\nThis reverts commit {ONE}.\n\n* Revert "B"\n\nThis reverts commit {TWO}.',
            [Target(ONE, "A"), Target(TWO, "B")],
        ),
        (f"revert: it broke\n\nRefs: {ONE}, {TWO}, #1234567", [Target(ONE), Target(TWO)]),
        ('Revert "Cache (#11)" (#12)\n\nReverts shop/web#11', [Target(subject="Cache")]),
        (f"Trim\n\nThis partially reverts commit {ONE}.", [Target(ONE, is_certain=False)]),
        ('shop: revert "Cache" and add a test', [Target(subject="Cache", is_certain=False)]),
        ('Merge pull request #12 from shop/revert-11\n\nRevert "Cache"', []),
        (f"Explain\n\n> This reverts commit {ONE}.\n\n```\nThis reverts commit {TWO}.\n```", []),
        ("Revert to polling when offline", []),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_message_names_the_commits_that_it_reverts(message, targets, line_end):
    assert read_revert(message.replace("\n", line_end)).targets == targets
