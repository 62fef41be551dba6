import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.text.wordings import group_wordings

SAME = [
    ("Drain the queue before a restart", "Before restarting, always drain all queues"),
    ("Migrations should be run in a transaction", "Run each migration in a transaction"),
    ("Don't log request bodies", "Never log the request body"),
    ("Use `WAL` mode", "Always use WAL mode"),
    ("日時をUTCで保存する", "UTCで日時を保存する"),
    ("入力は必ず検証する", "入力を検証すること"),
]
DIFFERENT = [
    ("Restart the billing service when its pool is exhausted", "Restart the search service when its pool is exhausted"),
    ("Delete branches with git branch -d", "Delete branches with git branch -D"),
    ("Write the parser in C++", "Write the parser in C#"),
    ("Upgrade to 3.11", "Upgrade to 3.12"),
    ("Copy rows from staging to production", "Copy rows from production to staging"),
    ("Require a review and a test", "Require a review or a test"),
    ("Cache the token", "Do not cache the token"),
    ("Use any() on the results", "Use all() on the results"),
    ("Use [] as the default", "Use {} as the default"),
    ("Mount it at /api/", "Mount it at /api"),
    ("Sort by name and date", "Sort by date and name"),
    ("Only admins can delete", "Admins can only delete"),
    ("When the build fails, the deploy stops", "When the deploy stops, the build fails"),
    ("Reset the test database", "Reset the database test"),
    ("保存して通知する", "通知して保存する"),
    ("入力を検証する", "出力を検証する"),
    ("the", "a"),
]


@pytest.mark.parametrize("texts", SAME)
def test_grammar_and_filler_do_not_part_two_wordings(texts):
    assert group_wordings(texts) == [[0, 1]]


@pytest.mark.parametrize("texts", DIFFERENT)
def test_one_meaningful_difference_does(texts):
    assert group_wordings(texts) == [[0], [1]]


TEXTS = [text for pair in SAME + DIFFERENT for text in pair]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.permutations(TEXTS))
def test_groups_do_not_depend_on_order(shuffled):
    def groups(texts):
        return sorted(sorted(texts[index] for index in group) for group in group_wordings(texts))

    assert groups(shuffled) == groups(TEXTS)
