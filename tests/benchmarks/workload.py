"""What the speed benchmarks share: a large made-up history, and timing as a ratio within one run."""

import random
import statistics
import sys
import time
from itertools import accumulate
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import Repo

TAGS = ("PATTERN", "INCIDENT", "REFERENCE")


def lesson_texts(count, sentences=()):
    """Halves of sentences, spliced, so that each text has near neighbours. Made-up ones follow Zipf's law."""
    rng = random.Random(7)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(5000)]
    weights = list(accumulate(1 / (rank + 10) for rank in range(len(words))))
    sentences = sentences or [rng.choices(words, cum_weights=weights, k=12) for _ in range(max(50, count // 5))]
    texts = {}
    while len(texts) < count:
        texts[" ".join(rng.choice(sentences)[:6] + rng.choice(sentences)[-5:]).capitalize()] = None
    return list(texts)


def repository_with(folder, messages):
    """A repository that has adopted gitkb, with a commit for each message that changes one of 2,000 files."""
    repo = Repo.create(Path(folder) / "repo")
    stream = []
    for number, message in enumerate(messages):
        slot = number * 31 % 2000
        stream.append(
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_500_000_000 + 300 * number} +0000\n"
            f"data <<EOT\n{message}\nEOT\nM 644 inline lib/p{slot % 50}/m{slot}.py\ndata <<EOT\nn = {number}\nEOT\n\n"
        )
    repo.git("fast-import", "--quiet", stdin="".join(stream))
    repo.git("reset", "-q", "--hard")
    return repo.adopt()


def tagged_messages(commits, texts):
    """The lessons are spread evenly over the commits."""
    step = max(1, commits // len(texts))
    for number in range(commits):
        index, rest = divmod(number, step)
        lesson = f"Knowledge: [{TAGS[index % 3]}] {texts[index]}\n" if not rest and index < len(texts) else ""
        trailers = f"{lesson}Reviewed-by: Dev <dev@example.com>"
        yield f"fix(part{number % 29}): step {number}\n\nA line that says why.\n\n{trailers}"


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def python_start(repo):
    return "Python starts", lambda: repo.run(sys.executable, "-c", "pass")


def git_scan(repo):
    greps = [f"--grep=[{tag}]" for tag in TAGS]
    return "git's scan", lambda: repo.git("rev-list", "-F", "-i", *greps, "HEAD")


def report(name, action, floor, *, runs=9, minus=lambda: None):
    """Prints (action - minus) / floor, from the medians of runs that take turns."""
    unit, baseline = floor
    samples = [(seconds(action), seconds(minus), seconds(baseline)) for _ in range(runs)]
    took, spared, base = map(statistics.median, zip(*samples, strict=True))
    print(f"{name:34} {(took - spared) * 1000:7.0f} ms {(took - spared) / base:6.1f} x {unit} ({base * 1000:.0f} ms)")


def peak_megabytes(repo, *command):
    """The most memory that the command, or any process it starts, held."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(repo.run(sys.executable, "-c", probe, *command).stdout) / 1024
