import random
import shutil

import pytest

from gitkb.lessons.skills.candidates import find_candidates
from gitkb.text.keys import lesson_id

UPLOADS = ["Retry failed uploads with exponential backoff", "Use exponential backoff when an upload is retried"]


def teach(repo, *lessons, tag="PATTERN"):
    lines = (text if text.startswith("[") else f"[{tag}] {text}" for text in lessons)
    repo.plant(*(f"fix: change\n\nKnowledge: {line}\nSpec: s{number}\n" for number, line in enumerate(lines)))
    return find_candidates(repo.project())


def test_a_second_wording_in_a_later_wave_reaches_the_buffer_at_commit_time(repo):
    repo.learn(UPLOADS[0], spec="photos")
    assert "Skill candidates" not in repo.gitkb("flush").stdout
    repo.learn(UPLOADS[1], spec="backups")

    line = "- **retry-failed-uploads-exponential-backoff**: Detected in backups, photos (2 occurrences)"
    assert line in repo.read(".gitkb/buffer.md")
    assert "retry-failed-uploads-exponential-backoff" in repo.gitkb("flush").stdout
    assert line in repo.read(".gitkb/buffer.md")


def test_a_flushed_lesson_counts_once_and_its_word_for_word_repeat_again(plain):
    teach(plain, UPLOADS[0])
    plain.gitkb("flush")
    assert find_candidates(plain.project()) == []
    assert [candidate.occurrences for candidate in teach(plain, UPLOADS[0])] == [2]


def test_lines_added_by_hand_and_hand_written_pages_count(plain):
    plain.write(".gitkb/buffer.md", f"- [PATTERN] {UPLOADS[0]} (source: photos Builder, task 1)\n")
    plain.write("knowledge/pattern-api-mine.md", f"---\ntype: pattern\ncategory: api\ntitle: {UPLOADS[1]}\n---\n")
    (candidate,) = find_candidates(plain.project())
    assert "pattern-api-mine" in [lesson.id for lesson in candidate.lessons] and candidate.category == "api"


def test_only_patterns_count(plain):
    assert teach(plain, *UPLOADS, UPLOADS[0], tag="INCIDENT") == []


def test_stated_categories_keep_patterns_apart_and_guessed_ones_do_not(plain):
    assert teach(plain, f"[PATTERN:api] {UPLOADS[0]}", f"[PATTERN:async] {UPLOADS[1]}") == []
    assert len(teach(plain, "Invalidate cached prices after a migration", "Invalidate cached prices for JWT auth")) == 1


def test_a_candidate_whose_lessons_disagree_says_so(plain):
    (candidate,) = teach(plain, "Always vacuum the database at night", "Never vacuum the database at night")
    assert candidate.conflict and "contradict each other" in plain.gitkb("skills").stdout


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Never log request bodies", "never-log-request-bodies"),
        ("SDD specs list their risks", "apply-sdd-specs-list-risks"),
        ("パスワードはハッシュ化する", "security-pattern-"),
    ],
)
def test_a_name_is_fit_for_a_skill(plain, text, name):
    assert teach(plain, text, text)[0].name.startswith(name)


def test_a_lesson_that_holds_a_secret_is_never_offered(plain):
    assert teach(plain, *["Deploy with ghp_" + "a1B2" * 9] * 2) == []


def test_a_category_that_the_config_adds_later_counts_as_stated(plain):
    assert len(teach(plain, f"[PATTERN:api] {UPLOADS[0]}", f"[PATTERN:media] {UPLOADS[1]}")) == 1
    plain.configure('categories = ["media"]')
    assert find_candidates(plain.project()) == []


def test_the_cache_changes_no_answer(plain):
    for step in (UPLOADS[:1], ["Keep jobs small", UPLOADS[1]], ["Keep all jobs small", "Upload in parts"]):
        warm = teach(plain, *step)
    plain.git("reset", "-q", "--hard", "HEAD~2")
    rewound = find_candidates(plain.project())
    shutil.rmtree(plain.path / ".git/gitkb")
    assert (len(warm), len(rewound)) == (2, 1) and find_candidates(plain.project()) == rewound


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_changes_ends_where_an_empty_cache_does(plain, tmp_path, seed):
    rng = random.Random(seed)
    texts = [*UPLOADS, "Retry all failed uploads with backoff", "Keep jobs small", "Keep all jobs small", "Pin images"]

    def commit():
        teach(plain, f"[{rng.choice(['PATTERN', 'PATTERN', 'PATTERN:api', 'PATTERN:data'])}] {rng.choice(texts)}")

    def add_by_hand():
        plain.write(".gitkb/buffer.md", f"- [PATTERN] {rng.choice(texts)} (source: own{rng.randrange(9)})\n")

    def write_a_page():
        plain.write(f"knowledge/pattern-api-My page {rng.randrange(2)}.md", f"# {rng.choice(texts)}\n")

    def remove_a_file():
        files = sorted([*plain.path.glob("knowledge/*.md"), *plain.path.glob(".gitkb/discarded/*.md")])
        if files:
            rng.choice(files).unlink()
            plain.commit_all("docs: remove a file")

    def discard():
        name = rng.choice([lesson_id("pattern", rng.choice(texts)), "pattern-api-my page 0"])
        plain.write(f".gitkb/discarded/{name}.md", "---\nreason: wrong\n---\n")

    def flush():
        plain.gitkb("flush")

    seen = []
    for step in rng.choices([commit, commit, commit, add_by_hand, write_a_page, remove_a_file, discard, flush], k=30):
        step()
        cold = plain.project()
        cold.cache.move_to(tmp_path / f"cache{len(seen)}")
        seen.append(find_candidates(plain.project()))
        assert seen[-1] == find_candidates(cold), step.__name__
    assert any(seen)
