"""How `gitkb explore` copes with many tickets and with a huge log.

    python tests/benchmarks/explore_scale.py [TICKETS] [LOG_MIB]

Times are medians of whole commands, start-up included. Peak memory is the largest resident size of any process.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support import Repo

RUNS = 7
PARTS = "parser cache upload retry export login search billing index session queue locale schema router".split()
FAULTS = ["crashes on", "ignores", "doubles", "silently drops", "hangs on", "misreads", "leaks"]


def measured(repo, *argv):
    """Wall seconds, CPU seconds, peak MiB, and what the command printed."""
    started = time.perf_counter()
    with subprocess.Popen(
        argv, cwd=repo.path, env=repo.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, argv
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def report(label, runs, python_start):
    wall, cpu, peak = (statistics.median(run[column] for run in runs) for column in range(3))
    print(f"{label:34} {wall:6.2f} s wall {cpu:6.2f} s CPU {cpu / python_start:6.0f} Python starts {peak:5.0f} MiB")


def write_tickets(repo, count):
    chance = random.Random(1)
    for number in range(1, count + 1):
        part, other = chance.sample(PARTS, 2)
        text = (
            f"# {number:04d}. The {part} {chance.choice(FAULTS)} the {other} option `flag_{number}`\n\n"
            f"## Severity\n\nP{chance.randrange(4)}\n\n## Owner\n\ncat{number % 5 + 1} (iter 1) — reading\n\n"
            f"## Location\n\n- `src/{part}.py:{number}`\n\n## Detail\n\n{'Steps to reproduce it. ' * 30}\n\n"
            f"```\nTraceback\n  in {part}\n```\n\n## Fix proposal\n\nOption (a): check it\n\n"
            f"## Family\n\nC-{number % 11 + 1}\n"
        )
        repo.write(f".local/bench/problems/{number:04d}-{part}.md", text)


def main(folder, tickets=2000, log_mib=1024):
    repo = Repo.create(folder / "repo")
    repo.commit("Start", files={f"src/{part}{n}.py": f"value = {n}\n" for part in PARTS for n in range(10)})
    repo.git("switch", "-qc", "feature")
    repo.learn("The parser reads its options once", files={"src/parser.py": "options = {}\n"})
    repo.configure("[explore]\ndry_iterations = 100")
    repo.gitkb("explore", "start", "bench", "--branch", "feature")
    repo.gitkb("explore", "feedback", "Always read the CI warnings")
    write_tickets(repo, tickets)
    repo.gitkb("explore", "next")
    python_start = statistics.median(measured(repo, sys.executable, "-c", "")[1] for _ in range(RUNS))

    def explore(*words):
        return measured(repo, "gitkb", "explore", *words)

    new = ("ticket", "new", "The parser hangs on an empty option", "--severity", "P2", "--cat", "1")
    report(f"ticket new, {tickets:,} tickets", [explore(*new) for _ in range(RUNS)], python_start)
    report(f"next, {tickets:,} tickets", [explore("next") for _ in range(RUNS)], python_start)

    lines = "$(seq -f 'compiling module %g of the project' 99; echo 'warning: unchecked cast')"
    for mib in (1, log_mib):
        run = explore("run", "--cat", "3", "--json", "--", "sh", "-c", f'yes "{lines}" | head -c {mib << 20}')
        log = repo.path / json.loads(run[3])["log"]
        assert log.stat().st_size == mib << 20
        report(f"run, {mib:,} MiB of output", [run], python_start)
        report(f"ci --log, {mib:,} MiB", [explore("ci", "--log", str(log))], python_start)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
