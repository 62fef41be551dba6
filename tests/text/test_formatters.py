import shutil

import pytest

from gitkb.text.formatters import shielded, unshielded

EXPLANATION = """\
It broke:
* at 2 * 3 https://acme.io/a_b
1) first
lazily continued

```
\tcode
```
=======
<<<<<<< HEAD"""
RETRY = ["Retry failed HTTP requests with exponential backoff", "Use exponential backoff when retrying HTTP requests"]


def write_every_kind_of_file(repo):
    files = {"a.js": "const  a={b:'retry'}\n", **{f"src/a_folder/module{number}.js": "x\n" for number in range(4)}}
    for text in RETRY:
        repo.commit(f"fix: *it*\n\n{EXPLANATION}\n\nKnowledge: [PATTERN] {text}\n", files=files)
        files = {"b.yml": "retry:   [a,b]\n"}
    repo.gitkb("skills", "approve", repo.json("skills")["candidates"][0]["name"])
    repo.learn('"Quoted": it\'s 2 * 3 at www.acme.io!', tag="INCIDENT")
    repo.learn("キャッシュは確定後に消す。" * 12, tag="REFERENCE")
    repo.learn("Never *mind* https://acme.io " * 5)
    repo.gitkb("discard", repo.lessons()[-1]["id"], "--reason", "1: it's wrong")
    first, second, *_ = repo.json("flush")["pages"]
    repo.gitkb("add", "pattern", "Drain the queue", "--when", "* always")
    repo.gitkb("fold", first, second)
    return repo.git("ls-files", "*/*.md").split("\n")


@pytest.mark.parametrize(
    "command",
    [
        ["prettier", "--check"],
        ["prettier", "--check", "--single-quote", "--tab-width=4"],
        ["markdownlint-cli2"],
    ],
    ids=" ".join,
)
def test_formatters_leave_pages_skills_and_discard_files_alone(repo, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    paths = write_every_kind_of_file(repo)
    assert len(paths) >= 5
    repo.run(*command, *paths)


def test_the_marks_are_not_shown_to_a_reader(repo):
    repo.learn(RETRY[0])
    (path,) = repo.json("flush")["pages"]
    assert "prettier" in repo.read(path) and "prettier" not in repo.gitkb("show", path).output
    assert repo.json("search", "prettier", status=None)["hits"] == []


def test_text_added_after_the_marks_goes_between_them():
    assert unshielded(shielded(shielded("One") + "\nTwo\n")) == "One\n\nTwo\n"


def test_a_page_passes_gits_sample_hook(repo):
    code = "Retry\n=======\n\tretry with backoff\n \tand jitter\n"
    repo.commit(f"fix: it\n\n{EXPLANATION}\n\nKnowledge: [PATTERN] {RETRY[0]}\n", files={"guide.rst": code})
    repo.gitkb("flush")
    repo.git("diff", "--check", "HEAD~")
    assert " =======\n" in repo.page_text()
