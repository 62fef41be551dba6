"""What the agent hears at a start and for a task. The lessons and tasks are model-written and model-labelled."""

import json

import pytest

from gitkb import KnowledgeBase
from gitkb.agents.hook import answer
from gitkb.agents.reminders import MAX_TOKENS
from gitkb.recall.budget import estimate_tokens
from gitkb.recall.doubts.labels import find_doubts
from gitkb.recall.index import Index
from support import Repo

PATIENT = "[agent]\nwait_seconds = 8\n"


def told(repo, name, session="", **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": str(repo.path), **fields}
    reply = answer(json.dumps(event).encode())
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


@pytest.fixture
def patient(plain):
    plain.configure(PATIENT)
    plain.commit_all("wait for the index")
    return plain


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("tasks") / "repo")
    repo.configure(PATIENT)
    repo.plant(
        "Shrink in a worker\n\n[PATTERN] Make thumbnails off the request thread, or large scans stall every client",
        "Cap the quota\n\n[PATTERN] A quota belongs to an organisation, never to the member who happens to spend it",
        "Wait longer\n\n[PATTERN] Give the mail relay a full minute before treating it as unreachable. "
        "It greylists strangers on their first attempt of the day",
        "Walk the keys\n\n[PATTERN] Listing all keys at once blocks Redis for every other customer",
        "署名を付ける\n\n[PATTERN] 確認メールには署名を付け、セッションの識別子は載せない",
    )
    return repo


@pytest.mark.parametrize(
    ("task", "heard"),
    [
        ("give each album cover a thumbnail in the gallery", "thumbnails"),
        ("raise the quota for trial accounts on weekends", "quota belongs"),
        ("fix the typo in the quota dialog for trial accounts", None),
        ("plot relay races on the sports dashboard", None),
        ("purge stale trailers from redis at midnight", "blocks Redis"),
        ("新しいドメインからメールを送りたい", "確認メール"),
        ("集計ツールに詳細オプションを足して", None),
        ("greet strangers on the landing dashboard", None),
    ],
)
def test_one_word_recalls_a_lesson_only_if_it_is_its_topic_and_the_task_is_no_chore(stocked, task, heard):
    said = told(stocked, "UserPromptSubmit", prompt=task)
    assert heard in said if heard else not said


def test_a_start_gives_every_title_of_a_small_base_once_and_leaves_out_what_was_reverted(patient):
    patient.learn("Keep money in Decimal. Floats lose cents", files={"pay.py": "a = 1\n"})
    patient.learn("Cache every answer")
    patient.git("revert", "--no-edit", "HEAD")
    said = told(patient, "SessionStart", "one", source="startup")
    assert "Keep money in Decimal" in said and "Cache every" not in said and "most important" not in said
    assert "Keep money" not in told(patient, "SessionStart", "one", source="resume")
    assert "Keep money" in told(patient, "SessionStart", "one", source="compact")
    assert "Floats" in told(patient, "PreToolUse", "one", tool_name="Read", tool_input={"file_path": "pay.py"})


def test_a_start_gives_the_most_important_titles_of_a_large_base(patient):
    patient.commit("fix\n\nKnowledge: [INCIDENT] A backup was empty\nSeverity: high\n")
    patient.learn("A full queue blocked the health check", tag="INCIDENT")
    patient.learn("Drain the pool")
    patient.learn("Drain the pool")
    patient.plant(*(f"a\n\n[PATTERN] Rule {number} says {'a good deal more ' * 4}" for number in range(90)))
    titles = told(patient, "SessionStart", source="startup").partition("The titles of the most important")[2]
    assert titles.split('"')[1:6:2] == ["A backup was empty", "Drain the pool", "A full queue blocked the health check"]
    assert estimate_tokens(titles) <= MAX_TOKENS


def supersede(repo, text):
    repo.commit(f"fix: again\n\nKnowledge: [PATTERN] {text}\nSupersedes: {repo.lessons()[-1]['id']}\n")


def test_a_superseded_lesson_comes_after_what_replaced_it_and_what_replaced_that(patient):
    patient.learn("Retry every request", files={"retry.py": "tries = 2\n"})
    supersede(patient, "Send only GET again")
    supersede(patient, "Idempotent methods are safe")
    newest_first = ["Idempotent methods are safe", "Send only GET again", "Retry every request"]
    base = KnowledgeBase.open(patient.path)
    assert [hit.text for hit in base.search("retry")] == newest_first
    assert [hit.text for hit in base.context(["retry.py"])] == newest_first
    said = told(patient, "PreToolUse", tool_name="Read", tool_input={"file_path": "retry.py"})
    assert sorted(newest_first, key=said.index) == newest_first and 'why "replaces k' in said


@pytest.mark.parametrize("doubt", ["reverted", "superseded", "gone", None])
def test_an_index_that_lags_tells_a_doubt_that_it_has_not_indexed(patient, doubt):
    patient.learn("Retry every request", files={"retry.py": "tries = 2\n"})
    patient.gitkb("agent", "refresh")
    if doubt == "reverted":
        patient.git("revert", "--no-edit", "HEAD")
    elif doubt == "superseded":
        supersede(patient, "Send only GET again")
    else:
        patient.git(*(["rm", "retry.py"] if doubt else ["mv", "retry.py", "again.py"]))
        patient.commit_all("tidy")
    lagging = Index(patient.project(), current=False)
    (entry,) = lagging.entries().values()
    assert list(find_doubts(lagging, [entry])[entry.key]) == ([doubt] if doubt else [])


def test_a_hook_with_no_time_never_tells_a_reverted_lesson_without_saying_so(plain):
    plain.learn("Webhooks arrive twice, so deduplicate on the event id")
    plain.gitkb("agent", "refresh")
    plain.git("revert", "--no-edit", "HEAD")
    plain.configure("[agent]\nwait_seconds = 0\n")
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(plain.path), "prompt": "deduplicate the webhooks"}
    said = plain.gitkb("agent", "hook", stdin=json.dumps(event))
    assert ("Webhooks" in said.stdout) == ("reverted by" in said.stdout) and not said.stderr
