import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.store.clusters import cluster, memory_database
from gitkb.text.linkage import link_by_average

PARAGRAPHS = Path(__file__).with_name("lesson_groups.txt").read_text(encoding="utf-8").split("\n\n")[1:]
GROUPS = [sorted(paragraph.strip().split("\n")) for paragraph in PARAGRAPHS]
REPEATED = sorted(group for group in GROUPS if len(group) > 1)
LESSONS = [text for group in GROUPS for text in group]


def test_a_small_base_is_grouped_by_advice():
    assert cluster(LESSONS) == REPEATED


@pytest.mark.parametrize("group", REPEATED)
def test_three_lessons_are_enough(group):
    assert cluster([*group[:2], "Keep pull requests small"]) == [group[:2]]


def test_different_labels_keep_texts_apart_even_through_an_unlabelled_one():
    texts = ["Retry uploads with backoff", "Retry the uploads with backoff", "Retry all uploads with backoff"]
    (group,) = cluster(texts, labels={texts[0]: "api", texts[2]: "async"})
    assert len(group) == 2 and texts[1] in group
    assert len(cluster(texts, labels={texts[0]: "api"})[0]) == 3


def test_a_chain_of_neighbours_does_not_become_one_group():
    chain = [(node, node + 1, 600) for node in range(5)]
    assert link_by_average(chain, 400, {}) == [[0, 1], [2, 3], [4, 5]]


def test_a_hundred_wordings_of_one_pattern_are_one_group():
    texts = [f"Retry failed uploads with exponential backoff in service{number}" for number in range(100)]
    assert cluster(texts) == [sorted(texts)]


def test_words_that_everything_shares_group_nothing():
    assert cluster([f"Lesson learned in step {number}" for number in range(2000)]) == []


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.lists(st.integers(-3, 3), min_size=4, max_size=10))
def test_any_run_of_updates_ends_where_a_fresh_start_does(seed, changes):
    rng, words = random.Random(seed), " ".join(LESSONS[:24]).split()
    kept, texts, labels = memory_database(), [], {}
    for change in [120, *changes]:
        rng.shuffle(texts)
        texts = texts[:change] if change < 0 else texts + [" ".join(rng.sample(words, 6)) for _ in range(change)]
        labels |= {text: rng.choice(["api", "data"]) for text in texts[:2]}
        fresh = memory_database()
        assert cluster(texts, labels, kept) == cluster(texts, labels, fresh)
        total = "SELECT count(*), sum(score) FROM pairs"
        assert kept.execute(total).fetchone() == fresh.execute(total).fetchone()
