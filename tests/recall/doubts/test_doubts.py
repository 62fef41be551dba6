import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitkb import KnowledgeBase
from gitkb.git.diffs import renames
from gitkb.recall.doubts.verdicts import superseded_ids
from support import Repo

LESSON = "Use eventlet for the worker pool"
CODE = "".join(f"setting_{n} = configure('value {n}')\n" for n in range(20))


def hit(repo):
    (found,) = KnowledgeBase.open(repo.path).search("eventlet")
    return found


def doubts(repo):
    """The same from the cache that has followed every step as from none."""
    warm = hit(repo).doubts
    cache = repo.path / ".git/gitkb"
    aside = cache.rename(cache.with_name("aside"))
    assert hit(repo).doubts == warm
    shutil.rmtree(cache)
    aside.rename(cache)
    return warm


def why(repo, path):
    return [found.why for found in KnowledgeBase.open(repo.path).context(path)]


@pytest.fixture(params=["pending", "flushed"])
def taught(plain, request):
    plain.learn(LESSON, files={"pool.py": CODE})
    plain.git("tag", "taught")
    if request.param == "flushed":
        KnowledgeBase.open(plain.path).flush()
    assert hit(plain).doubts == []
    return plain


def test_a_revert_casts_doubt_until_it_is_undone(taught):
    taught.git("revert", "--no-edit", "taught")
    assert doubts(taught) == ["reverted"]
    taught.git("revert", "--no-edit", "HEAD")
    assert doubts(taught) == []
    taught.git("reset", "-q", "--hard", "HEAD~")
    assert doubts(taught) == ["reverted"]
    taught.git("cherry-pick", "taught")
    assert doubts(taught) == []


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Adopt a pool" (#12)\n\nReverts shop/shop#11',
        'Revert "Adopt a pool (#11)"',
        "revert: Adopt a pool",
        "revert(pool): it broke the build\n\nRefs: {hash}",
        "Back out\n\nIt broke the build. This reverts commit {hash}.",
        "Back out\n\nThis reverts commit\n{hash}.",
    ],
)
def test_a_revert_is_known_however_it_is_worded(plain, message):
    plain.commit("Adopt a pool (#3)\n\n[PATTERN] Keep it small")
    taught = plain.commit(f"Adopt a pool (#11)\n\n[PATTERN] {LESSON}")
    revert = message.format(hash=taught[:9])
    plain.commit(revert)
    assert doubts(plain) == ["reverted"]
    assert KnowledgeBase.open(plain.path).search("small")[0].doubts == []
    plain.commit(f'Revert "{revert.splitlines()[0]}" (#13)')
    assert doubts(plain) == []


def test_talk_of_a_revert_and_an_earlier_revert_cast_no_doubt(plain):
    plain.commit('Revert "Adopt a pool"')
    taught = plain.commit(f"Adopt a pool\n\n[PATTERN] {LESSON}")
    plain.commit(f'Explain\n\nRevert "Adopt a pool" if it leaks.\n\n> This reverts commit {taught}.')
    assert doubts(plain) == []


def test_a_revert_is_still_known_after_a_rebase(plain):
    plain.git("switch", "-qc", "topic")
    plain.learn("Keep the pool small")
    plain.learn(LESSON)
    plain.git("revert", "--no-edit", "HEAD")
    plain.git("switch", "-q", "main")
    plain.commit("Meanwhile")
    plain.git("rebase", "-q", "main", "topic")
    assert doubts(plain) == ["reverted"]
    assert KnowledgeBase.open(plain.path).search("small")[0].doubts == []


def test_reverting_a_merge_reverts_what_it_brought(plain):
    plain.git("switch", "-qc", "topic")
    plain.learn(LESSON)
    plain.git("switch", "-q", "main")
    plain.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    plain.git("revert", "--no-edit", "-m", "1", "HEAD")
    assert doubts(plain) == ["reverted"]


@pytest.mark.parametrize("wording", ["This reverts commits {first}..{last}.", "障害のため、{middle}を取り消しました。"])
def test_a_range_or_a_japanese_sentence_reverts_a_lessons_commit(plain, wording):
    first, middle, last = plain.commit("One"), plain.learn(LESSON), plain.commit("Three")
    plain.commit("Drop it\n\n" + wording.format(first=first[:8], middle=middle[:8], last=last[:8]))
    assert doubts(plain) == ["reverted"]


def test_a_superseded_lesson_ranks_below_its_successor(taught):
    old = hit(taught).id
    taught.commit(
        f"Swap\n\nKnowledge: [PATTERN] Use threads for the pool of any worker at all\nSupersedes: {old[:8]}\n"
    )
    new, superseded = KnowledgeBase.open(taught.path).search("worker pool")
    assert (new.doubts, superseded.id, superseded.doubts) == ([], old, ["superseded"])
    taught.git("revert", "--no-edit", "HEAD")
    assert doubts(taught) == []


def test_a_superseded_lesson_that_is_learned_again_stands(taught):
    taught.learn(LESSON)
    taught.commit(f"Squashed\n\n* Supersedes: {hit(taught).id}\n")
    assert doubts(taught) == ["superseded"]
    taught.learn(LESSON)
    assert doubts(taught) == []


def test_an_anchor_follows_renames_until_its_file_is_gone(taught):
    taught.move("pool.py", "workers.py")
    assert why(taught, "workers.py") == ["about workers.py (once pool.py)"]
    taught.write("workers.py", CODE + "extra = 1\n")
    taught.git("add", "workers.py")
    taught.move("workers.py", "ワーカー.py")
    assert doubts(taught) == [] and why(taught, "ワーカー.py") and not why(taught, "workers.py")
    taught.git("rm", "-q", "ワーカー.py")
    taught.git("commit", "-qm", "Remove")
    assert doubts(taught) == ["gone"]
    taught.git("reset", "-q", "--hard", "HEAD~2")
    assert doubts(taught) == [] and why(taught, "workers.py")
    taught.move("workers.py", "pool.py")
    assert doubts(taught) == [] and why(taught, "pool.py") == ["about pool.py"]


def test_rewritten_code_casts_doubt_and_reformatted_code_does_not(taught):
    taught.commit("Format", files={"pool.py": CODE.replace("'", '"').replace("(", "(\n    ") + "more = 1\n" * 100})
    assert doubts(taught) == []
    taught.commit("Rewrite", files={"pool.py": CODE.replace("configure", "other", 15)})
    assert doubts(taught) == ["changed"] and "75%" in hit(taught).doubt_reasons[0]


def test_lint_reports_a_doubt_without_failing_and_not_before_a_commit(taught):
    assert taught.json("lint")["findings"] == []
    taught.git("revert", "--no-edit", "taught")
    (finding,) = taught.json("lint")["findings"]
    assert (finding["check"], finding["severity"]) == ("doubt", "warning") and "reverted by" in finding["message"]
    assert KnowledgeBase.open(taught.path).lint(staged=True) == []


@pytest.mark.parametrize("kind", ["plain", "sha256", "partial"])
def test_renames_are_read_in_every_kind_of_clone(tmp_path, kind):
    repo = Repo.create(tmp_path / "repo", *(["--object-format=sha256"] if kind == "sha256" else []))
    repo.learn(LESSON, files={"pool.py": CODE, "other.py": "unrelated\n"})
    repo.git("rm", "-q", "pool.py", "other.py")
    repo.commit("Move and edit", files={"lib/workers.py": CODE + "extra = 1\n"})
    if kind == "partial":
        repo.git("config", "uploadpack.allowFilter", "true")
        repo = repo.clone("clone", "--filter=blob:none")
    assert renames(repo.project().repo, [repo.head()]) == {repo.head(): {"pool.py": "lib/workers.py"}}
    assert why(repo, "lib/workers.py") and hit(repo).doubts == []


def test_doubts_are_judged_again_only_after_a_commit_that_bears_on_them(taught, monkeypatch):
    assert doubts(taught) == []
    taught.commit("Elsewhere", files={"other.py": "other = 1\n"})
    with monkeypatch.context() as patch:
        patch.setattr("gitkb.recall.doubts.judging.judge", None)
        assert hit(taught).doubts == []
    taught.commit("Rewrite", files={"pool.py": "start_threads()\n"})
    assert doubts(taught) == ["changed"]


def test_a_rewrite_made_in_a_merge_raises_a_doubt(taught):
    taught.git("switch", "-qc", "side")
    taught.commit("Elsewhere", files={"other.py": "other = 1\n"})
    taught.git("switch", "-q", "main")
    assert doubts(taught) == []
    taught.git("merge", "-q", "--no-ff", "--no-commit", "side")
    taught.commit("Merge", files={"pool.py": "start_threads()\n"})
    assert doubts(taught) == ["changed"]


def test_supersedes_takes_several_ids_and_no_quotation():
    message = "s\n\n```\nSupersedes: k000\n```\n    supersedes: K123, `k456` knowledge/pattern-api-x.md.\r\n"
    assert superseded_ids(message) == ["k123", "k456", "pattern-api-x"]


@given(st.text())
def test_any_text_may_follow_supersedes(text):
    assert all(id_ and " " not in id_ for id_ in superseded_ids(f"s\n\nSupersedes: {text}"))


def test_a_renamed_file_counts_once_and_by_its_present_name(plain):
    plain.learn(LESSON, files={"src/pool.py": CODE})
    plain.move("src/pool.py", "src/workers.py")
    assert why(plain, "src") == ["about src/workers.py"]
    (hit,) = KnowledgeBase.open(plain.path).context(diff="HEAD~..HEAD")
    assert hit.why == "about src/workers.py (once src/pool.py)"
