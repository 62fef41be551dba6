"""The lessons, the texts and which should meet are model-written and model-labelled."""

import pytest

from gitkb.recall.opening import open_index
from gitkb.recall.words.error_output import error_lines
from gitkb.recall.words.relevance import fitting
from support import Repo

LESSONS = {
    "pool": "Set pool_pre_ping so that a connection the proxy dropped is replaced, not used",
    "migration": "Adding a NOT NULL column locks a large Postgres table; add it nullable and backfill",
    "cors": "The browser sends a CORS preflight for any request with an Authorization header",
    "tz": "Store timestamps in UTC and convert to the user's timezone only for display",
    "docker": "Copy the lock file before the source in a Dockerfile, or every build reinstalls the dependencies",
    "email": "SendGrid silently drops mail to addresses on its bounce list",
    "lock": "SQLite says database is locked when two writers overlap; set a busy timeout",
    "flaky": "Tests that use the real clock fail around midnight; freeze the time",
    "upload": "Stream large uploads to disk, since reading them whole ran the workers out of memory",
    "csv": "CSVをExcelで開くと文字化けするので、BOM付きUTF-8で出力する",
    "stock": "在庫の引き当ては行ロックを取ってから更新する。二重販売が起きた",
}
EXPLAINED = (
    "Upgrade\n\nIt died with: certificate verify failed, unable to get local issuer.\n\n[INCIDENT] Ship the CA bundle"
)


@pytest.fixture(scope="module")
def recalled(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("relevance") / "repo")
    repo.commit(EXPLAINED)
    repo.plant(*(f"fix: a change\n\n[PATTERN] {text}" for text in LESSONS.values()))
    names = {text: name for name, text in LESSONS.items()}
    index = open_index(repo.project())
    return lambda text: [names.get(found.entry.text, "explained") for found in fitting(index, text)]


@pytest.mark.parametrize(
    ("prompt", "lesson"),
    [
        ("Add a status column to the orders table", "migration"),
        ("Why am I getting a CORS error from the frontend?", "cors"),
        ("Show each timestamp in the customer's timezone on the invoice page", "tz"),
        ("the docker build is slow, it reinstalls everything", "docker"),
        ("Thanks, that works. Next, some people never get our SendGrid receipts. Can you look into it today?", "email"),
        ("what does pool_pre_ping do here", "pool"),
        ("why does sqlite hang?", "lock"),
        ("fix the uploads", "upload"),
        ("CSV出力の文字化けを直して", "csv"),
        ("在庫を更新する処理を追加してください", "stock"),
    ],
)
def test_a_prompt_recalls_what_fits_it(recalled, prompt, lesson):
    assert recalled(prompt) == [lesson]


@pytest.mark.parametrize(
    "prompt",
    [
        "Make the header blue and the logo a little bigger",
        "Run the tests and fix any that fail",
        "yes, go ahead",
        "Update the README with a table of contents",
        "Can you explain how the user settings page works?",
        "Rename the source folder and commit the change",
        "Write a function that returns a list of primes",
        "What time is it in Tokyo?",
        "copy it",
        "send it",
        "drop that",
        "Open a pull request",
        "ログイン画面のボタンの色を変更してください",
        "テストを実行して",
        "",
    ],
)
def test_most_prompts_recall_nothing(recalled, prompt):
    assert recalled(prompt) == []


TRACEBACK = 'Traceback (most recent call last):\n  File "/srv/app/uploads/stream.py", line 4, in save\n    go()\n'


@pytest.mark.parametrize(
    ("output", "lessons"),
    [
        (f"{'collecting items' * 50}\n" * 500 + f"{TRACEBACK}sqlite3.OperationalError: database is locked", ["lock"]),
        ("ssl.SSLError: certificate verify failed: unable to get local issuer certificate", ["explained"]),
        ("\x1b[1m\x1b[31mdatabase\x1b[0m is \x1b[31mlocked\x1b[0m", ["lock"]),
        (f"{TRACEBACK}KeyError: 'name'", []),
        ("Exit code 1\nFAILED tests/test_a.py::test_total - AssertionError: assert 3 == 4\n1 failed in 0.2s", []),
        ("bash: pyest: command not found", []),
        ("cat: notes.txt: No such file or directory", []),
    ],
    ids=range(7),
)
def test_a_failure_recalls_by_what_went_wrong(recalled, output, lessons):
    assert recalled(error_lines(output)) == lessons
