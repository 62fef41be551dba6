"""Times the hooks, `buffer` and `flush` as whole processes, against floors from the same run.

python tests/benchmarks/capture_speed.py [--commits 100000] [--lessons 10000]
"""

import argparse
import shutil
import tempfile

from workload import git_scan, lesson_texts, peak_megabytes, python_start, report, repository_with, tagged_messages


def measure(repo, spare):
    def drop_the_cache():
        shutil.rmtree(repo.path / ".git/gitkb")

    def commit(message, hooks=".git/hooks"):
        repo.git("-c", f"core.hooksPath={hooks}", "commit", "-q", "--allow-empty", "-m", message)

    def without_hooks():
        commit("No hooks", hooks="/dev/null")

    def with_a_lesson():
        commit(f"A change\n\nKnowledge: [PATTERN] {next(spare)}")

    def edit(hooks=".git/hooks"):
        path = "lib/p0/m0.py"
        repo.write(path, f"{repo.read(path)}n += 1\n")
        repo.git("-c", f"core.hooksPath={hooks}", "commit", "-qm", "An edit", path)

    def wave():
        repo.plant(*(f"A change\n\nKnowledge: [INCIDENT] {next(spare)}\n" for _ in range(5)))
        repo.gitkb("flush")

    report("buffer, no cache", lambda: (drop_the_cache(), repo.gitkb("buffer", "--json")), git_scan(repo), runs=3)
    drop_the_cache()
    print(f"{'  peak memory':34} {peak_megabytes(repo, 'gitkb', 'buffer', '--json'):7.0f} MB")
    peaks = []
    report("flush everything", lambda: peaks.append(peak_megabytes(repo, "gitkb", "flush")), git_scan(repo), runs=1)
    print(f"{'  peak memory':34} {peaks[0]:7.0f} MB")
    report("hooks, plain commit", lambda: commit("A change"), python_start(repo), minus=without_hooks, runs=15)
    report("hooks, commit with a lesson", with_a_lesson, python_start(repo), minus=without_hooks, runs=15)
    report("hooks, edit of a file with lessons", edit, python_start(repo), minus=lambda: edit("/dev/null"), runs=15)
    report("flush a wave of five", wave, python_start(repo), runs=5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=100_000)
    parser.add_argument("--lessons", type=int, default=10_000)
    args = parser.parse_args()
    texts = lesson_texts(args.lessons + 50)
    with tempfile.TemporaryDirectory() as folder:
        repo = repository_with(folder, tagged_messages(args.commits, texts[: args.lessons]))
        measure(repo, iter(texts[args.lessons :]))


if __name__ == "__main__":
    main()
