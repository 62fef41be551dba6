"""`gitkb mine --json` against git's own scan of the same history. The target is 6 times.

python tests/benchmarks/mining_speed.py [COMMITS]
python tests/benchmarks/mining_speed.py REPOSITORY    also says how many of its most-fixed files a proposal reaches
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from workload import git_scan, lesson_texts, report, repository_with

from gitkb.text.file_kinds import is_code
from support import Repo, sealed_environment

SHARES = (0.001, 0.02, 0.05)
MOST_FIXED = 20
RECORDS = ("Constraint", "Rejected", "Directive", "Warn", "learned(area)")


def messages(commits, share):
    """`share` of them hold a proposal, and as many again only look as if they might."""
    rng = random.Random(1)
    for number, text in enumerate(lesson_texts(commits)):
        subject, sha = f"fix(area): step {number}", f"a1{rng.getrandbits(152):038x}"
        revert, plain = f'Revert "{subject}"\n\nThis reverts commit {sha}.\n\n', f"{subject}\n\n{text}.\n\n"
        proposals = [
            f"{plain}The lock was kept after an early return, so the next writer deadlocked.\n\n",
            f"{revert}{text}.\n\n",
            f'{plain}Fixes: {sha[:12]} ("An earlier step")\n',
            f"{subject}\n\nA line that says why.\n\n{rng.choice(RECORDS)}: {text}\n",
        ]
        decoys = [revert, f"{plain}Fixes: #12\n", f"{plain}The limit was rejected.\n\n"]
        draw = rng.random()
        kinds = proposals if draw < share else decoys if draw < 2 * share else [plain]
        yield rng.choice(kinds) + "Signed-off-by: Dev <dev@example.com>"


def measure(repo):
    lessons = repo.json("mine")["lessons"]
    report(f"mine, {len(lessons):,} proposals", lambda: repo.gitkb("mine", "--json"), git_scan(repo), runs=5)
    return lessons


def report_reach(repo, lessons):
    """A file's fixes are the commits with "fix" in their message that changed it."""
    names = ("--format=", "--name-only", "--no-renames")
    living = set(filter(is_code, repo.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()))
    fixed = repo.git("log", "-i", "--grep=fix", "--no-merges", *names).splitlines()
    most_fixed = {path for path, _ in Counter(path for path in fixed if path in living).most_common(MOST_FIXED)}
    commits = "\n".join(lesson["sources"][0]["commit"] for lesson in lessons)
    reached = most_fixed.intersection(repo.git("log", "--no-walk", "--stdin", *names, stdin=commits).splitlines())
    print(f"proposals reach {len(reached)} of the {len(most_fixed)} most-fixed files of code")


def main(argument="100000"):
    with tempfile.TemporaryDirectory() as folder:
        if argument.isdigit():
            for share in SHARES:
                measure(repository_with(Path(folder, str(share)), messages(int(argument), share)))
        else:
            repo = Repo(Path(argument).resolve(), sealed_environment(Path(folder)))
            report_reach(repo, measure(repo))


if __name__ == "__main__":
    main(*sys.argv[1:])
