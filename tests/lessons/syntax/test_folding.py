import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitkb.lessons.syntax.details import detail_lines
from gitkb.lessons.syntax.folding import MAX_LINE_WIDTH, folded_trailer
from gitkb.lessons.syntax.message import parse_message

ENGLISH = "Render each invoice in a worker, so that a slow font download never makes the customer's request time out"
JAPANESE = "キャッシュの無効化は、トランザクションが確定した後に行う。" * 4
LINKED = f"The quota is in https://example.com/{'limits/' * 20}index.html and it changes"

words = st.sampled_from(
    [
        *(
            "word",
            " ",
            " ",
            " ",
            "競合",
            "、",
            "Ａ",
            "🙂" * 9,
            "x" * 45,
            "\\",
            "-",
            " - ",
            " 2. ",
            " #12",
            " --- ",
            " ``` ",
        ),
        *(" Spec: ", " Note: ", " [INCIDENT] ", " Fixes #1", " Closes AB-1", " <!-- ", " --> ", "(", ")", " > "),
    ]
)


def read(body):
    return parse_message(f"s\n\n{body}\n").mentions


@settings(max_examples=300)
@given(st.lists(words, min_size=10, max_size=80).map("".join))
def test_a_folded_lesson_has_short_lines_and_reads_back_the_same(text):
    for mention in read(f"[PATTERN] Start {text} (source: cart Builder, task 1.2)"):
        folded = folded_trailer(mention)
        assert max(len(line.encode("utf-16-le")) // 2 for line in folded.split("\n")) <= MAX_LINE_WIDTH
        (again,) = read(folded)
        assert (again.id, again.text, again.spec, again.task) == (mention.id, mention.text, "cart", "1.2")


@settings(max_examples=300)
@given(st.lists(words, min_size=10, max_size=60).map("".join))
def test_a_folded_guard_has_short_lines_and_reads_back_the_same(pattern):
    (mention,) = read(f"Knowledge: [PATTERN] Start\nGuard: /{pattern}/ in *.py")
    folded = "\n".join(detail_lines(mention))
    assert max(len(line.encode("utf-16-le")) // 2 for line in folded.split("\n")) <= MAX_LINE_WIDTH
    (again,) = read(f"Knowledge: [PATTERN] Start\n{folded}")
    assert again.guards == mention.guards


@pytest.mark.skipif(not shutil.which("commitlint"), reason="commitlint is not installed")
def test_commitlint_passes_a_squash_a_capture_and_a_recovery(repo):
    program = Path(shutil.which("commitlint")).resolve()
    rules = program.parents[1] / "config-conventional/lib/index.js"
    base = repo.head()
    repo.git("switch", "-qc", "topic")
    repo.learn(ENGLISH)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-qm", "fix(invoices): render in a worker")
    files = ", ".join(f"src/invoices/part_{number}.py" for number in range(9))
    repo.gitkb("capture", stdin=f"BUILDER_COMPLETE\nFeature: cache\nFiles: {files}\n\n[PATTERN] {JAPANESE}\n")
    repo.learn(LINKED)
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.gitkb("recover", "--apply")
    repo.gitkb("add", "pattern", "Name it well", "--name", "long-" * 19 + "name")

    assert repo.pending() == sorted([ENGLISH, JAPANESE, LINKED])
    assert repo.git("log", "--format=%(trailers:key=Knowledge,unfold)").count("Knowledge: ") == 3
    repo.run("commitlint", "--config", rules, "--from", base, env={})
