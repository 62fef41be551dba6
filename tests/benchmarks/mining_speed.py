"""`gitkb mine --json` against git's own scan of the same history. The target is 6 times, on 100,000 commits.

python tests/benchmarks/mining_speed.py [COMMITS]
"""

import random
import sys
import tempfile

from workload import git_scan, lesson_texts, report, repository_with

SHARES = (0.001, 0.02, 0.05)
RECORDS = ("Constraint", "Rejected", "Directive", "Warn", "learned(area)")


def messages(commits, share):
    """`share` of them hold a proposal, and as many again only look as if they might."""
    rng = random.Random(1)
    for number, text in enumerate(lesson_texts(commits)):
        subject, sha = f"fix(area): step {number}", f"a1{rng.getrandbits(152):038x}"
        revert, plain = f'Revert "{subject}"\n\nThis reverts commit {sha}.\n\n', f"{subject}\n\n{text}.\n\n"
        proposals = [
            f"{revert}{text}.\n\n",
            f'{plain}Fixes: {sha[:12]} ("An earlier step")\n',
            f"{subject}\n\nA line that says why.\n\n{rng.choice(RECORDS)}: {text}\n",
        ]
        decoys = [revert, f"{plain}Fixes: #12\n", f"{plain}The limit was rejected.\n\n"]
        draw = rng.random()
        kinds = proposals if draw < share else decoys if draw < 2 * share else [plain]
        yield rng.choice(kinds) + "Signed-off-by: Dev <dev@example.com>"


def measure(commits, share):
    with tempfile.TemporaryDirectory() as folder:
        repo = repository_with(folder, messages(commits, share))
        found = len(repo.json("mine")["lessons"])
        report(f"mine, {found:,} proposals", lambda: repo.gitkb("mine", "--json"), git_scan(repo), runs=5)


if __name__ == "__main__":
    for each in SHARES:
        measure(int(sys.argv[1]) if sys.argv[1:] else 100_000, each)
