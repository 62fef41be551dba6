"""The wiki's speed, as ratios within one run.

python tests/benchmarks/wiki_speed.py [lint] [ingest] [refresh]
"""

import random
import resource
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from itertools import accumulate
from pathlib import Path
from urllib.request import urlopen

import yaml
from wiki_vault import fill, new_wiki

# isort: split
from wiki.website import Website, html

_random = random.Random(1)
WORDS = ["".join(_random.choices("bcdfgklmnprstvaeiou", k=_random.randint(4, 9))) for _ in range(8000)]
ZIPF = list(accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))


def article(number, sentences=20):
    words = random.Random(number)
    lines = [" ".join(words.choices(WORDS, cum_weights=ZIPF, k=14)).capitalize() + "." for _ in range(sentences)]
    return lines[0][:30].strip(), lines


def measure(run, times=3):
    """The least wall time and the least CPU time, this process's and its children's."""

    def clocks():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    samples = []
    for _ in range(times):
        before = clocks()
        run()
        samples.append([after - earlier for earlier, after in zip(before, clocks(), strict=True)])
    return [min(column) for column in zip(*samples, strict=True)]


def report(label, ours, base):
    ratios = ", ".join(
        f"{kind} {a:.2f} s / {b:.2f} s = {a / b:.2f}" for kind, a, b in zip(("wall", "CPU"), ours, base, strict=True)
    )
    print(f"{label}: {ratios}")


@cache
def vault_of(scratch, pages):
    repo = new_wiki(scratch / f"pages-{pages}")
    texts = ((number, *article(number)) for number in range(pages))
    fill(repo, ((f"page-{n}", title, "\n\n".join(lines), f"https://docs.test/{n}") for n, title, lines in texts))
    return repo


def lint(scratch):
    repo = vault_of(scratch, 5000)

    def parse_front_matter():
        for path in (repo.path / "wiki-vault/wiki/sources").iterdir():
            yaml.load(path.read_text().split("---\n", 2)[1], yaml.CSafeLoader)

    report(
        "lint of 5,000 pages / their front matter",
        measure(lambda: repo.gitkb("wiki", "lint")),
        measure(parse_front_matter),
    )


def ingest(scratch):
    numbers = iter(range(10_000, 11_000))
    with Website() as site:

        def one(repo):
            title, lines = article(number := next(numbers))
            repo.gitkb("wiki", "ingest", site.serve(f"/{number}", html(title, *lines)))

        small, large = vault_of(scratch, 500), vault_of(scratch, 5000)
        report(
            "first ingest, with no cache, 5,000 / 500 pages",
            measure(lambda: one(large), 1),
            measure(lambda: one(small), 1),
        )
        report("ingest, 5,000 / 500 pages", measure(lambda: one(large), 5), measure(lambda: one(small), 5))


def refresh(scratch):
    repo = new_wiki(scratch / "watching")
    with ExitStack() as stack:
        sites = [stack.enter_context(Website(latency=0.2)) for _ in range(10)]

        def publish(edition):
            pages = ((n, *article(n, 20 + edition)) for n in range(100))
            return [(n, title, lines, sites[n % 10].serve(f"/{n}", html(title, *lines))) for n, title, lines in pages]

        pages = publish(0)
        fill(
            repo,
            ((f"page-{n}", title, "\n\n".join([f"# {title}", *lines]), url) for n, title, lines, url in pages),
            watch=True,
        )
        for site in sites:
            repo.git("config", "--add", "gitkb.trustedOrigin", site.url())
        one_by_one = measure(lambda: [urlopen(url).read() for *_, url in pages], 1)[0]
        for edition, outcome in enumerate(("unchanged", "updated")):
            publish(edition)
            started = time.perf_counter()
            assert len(repo.json("wiki", "refresh-watchlist")[outcome]) == 100
            took = time.perf_counter() - started
            print(f"refresh, all {outcome}: {took:.1f} s, {one_by_one / took:.1f} times faster than {one_by_one:.1f} s")
        print(f"most requests at once to one host: {max(site.most_at_once for site in sites)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (lint, ingest, refresh):
            if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
                benchmark(Path(folder))
