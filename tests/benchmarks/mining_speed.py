"""`gitkb mine --json` against git's own scan of the same history. Exits 1 if a ratio is over the target.

python tests/benchmarks/mining_speed.py [COMMITS]
"""

import json
import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import Repo

TARGET = 6
SHARES = (0.001, 0.02, 0.05)
RUNS = 5
SCAN = ("git", "rev-list", "-F", "-i", "--grep=[pattern]", "--grep=[incident]", "--grep=[reference]", "HEAD")

_random = random.Random(1)
WORDS = ["".join(_random.choices("bcdfgklmnprstvaeiou", k=_random.randint(4, 9))) for _ in range(8000)]


def sentence(length=10):
    return " ".join(_random.choices(WORDS, k=length)).capitalize()


def message(share):
    """`share` of the messages hold a proposal, and as many again only look as if they might."""
    subject, body, sha = f"fix(area): {sentence(4)}", f"{sentence(8)}.", f"a1{_random.getrandbits(152):038x}"
    revert = f'Revert "{subject}"\n\nThis reverts commit {sha}.\n\n'
    records = ("Constraint", "Rejected", "Directive", "Warn", "learned(area)")
    proposals = [
        f"{revert}{sentence()}\n{sentence()}.\n\n",
        f'{subject}\n\n{body}\n{sentence()}.\n\nFixes: {sha[:12]} ("{sentence(5)}")\n',
        f"{subject}\n\n{body}\n\n{_random.choice(records)}: {sentence()}\n",
    ]
    decoys = [revert, f"{subject}\n\n{body}\n\nFixes: #12\n", f"{subject}\n\nThe limit was rejected. {body}\n\n"]
    draw = _random.random()
    kinds = proposals if draw < share else decoys if draw < 2 * share else [f"{subject}\n\n{body}\n\n"]
    return _random.choice(kinds) + "Signed-off-by: Dev <dev@example.com>\n"


def seconds(repo, command):
    """Wall time and CPU time."""

    def clocks():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), children.ru_utime + children.ru_stime

    before = clocks()
    repo.run(*command)
    return [end - start for start, end in zip(before, clocks(), strict=True)]


def measure(commits, share):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder) / "repo")
        repo.commit("Start")
        repo.plant(*(message(share) for _ in range(commits)))
        mine = (sys.executable, "-m", "gitkb", "mine", "--json")
        found = len(json.loads(repo.run(*mine).stdout)["lessons"])
        samples = [(*seconds(repo, mine), *seconds(repo, SCAN)) for _ in range(RUNS)]
    wall, cpu, scan_wall, scan_cpu = map(statistics.median, zip(*samples, strict=True))
    ratios = f"{wall / scan_wall:.1f} x wall, {cpu / scan_cpu:.1f} x CPU"
    print(f"{found:6,} proposals: {wall:.2f} s against {scan_wall:.2f} s; {ratios}; target {TARGET}", flush=True)
    return wall / scan_wall


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    sys.exit(max(measure(size, share) for share in SHARES) > TARGET)
