"""Times search, context and the agent hook as whole processes, against a bare Python start from the same run.

python tests/benchmarks/recall_speed.py [--commits 100000] [--lessons 10000]
"""

import argparse
import json
import shutil
import tempfile
from itertools import count

from workload import lesson_texts, peak_megabytes, python_start, report, repository_with, tagged_messages


def measure(repo, texts):
    sessions, floor = count(), python_start(repo)
    question = f"why does {texts[0][:40]} fail"

    def hook(name, **fields):
        event = {"hook_event_name": name, "session_id": str(next(sessions)), "cwd": str(repo.path), **fields}
        return repo.gitkb("agent", "hook", stdin=json.dumps(event)).stdout

    def read():
        assert hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(repo.path / "lib/p0/m0.py")})

    def prompt():
        assert hook("UserPromptSubmit", prompt=f"Please look into {texts[0]}")

    def search():
        assert repo.json("search", question)["hits"]

    def commit():
        repo.git("-c", "core.hooksPath=/dev/null", "commit", "-q", "--allow-empty", "-m", "A change")

    def learn():
        repo.plant(f"A change\n\nKnowledge: [PATTERN] Lesson number {next(sessions)}\n")

    def drop_the_cache():
        shutil.rmtree(repo.path / ".git/gitkb")

    drop_the_cache()
    peaks = []
    report("search, no cache", lambda: peaks.append(peak_megabytes(repo, "gitkb", "search", question)), floor, runs=1)
    print(f"{'  peak memory':34} {peaks[0]:7.0f} MB")
    report("search", search, floor, runs=15)
    print(f"{'  peak memory':34} {peak_megabytes(repo, 'gitkb', 'search', question):7.0f} MB")
    report("context for a file", lambda: repo.gitkb("context", "lib/p0/m0.py"), floor, runs=15)
    report("agent hook on a file", read, floor, runs=15)
    report("agent hook on a prompt", prompt, floor, runs=15)
    report("agent hook just after a commit", lambda: (commit(), read()), floor, minus=commit)
    report("  one that holds a lesson", lambda: (learn(), read()), floor, minus=learn)
    drop_the_cache()
    report("agent hook, no cache", lambda: hook("UserPromptSubmit", prompt=question), floor, runs=1)
    while repo.json("agent", "refresh")["entries"] is None:  # The one that the hook started must end first.
        continue


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=100_000)
    parser.add_argument("--lessons", type=int, default=10_000)
    args = parser.parse_args()
    texts = lesson_texts(args.lessons)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = repository_with(folder, tagged_messages(args.commits, texts))
        repo.gitkb("flush")
        measure(repo, texts)


if __name__ == "__main__":
    main()
