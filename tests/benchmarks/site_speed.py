"""How long a large site takes to build, and to use in Chromium from file://.

python tests/benchmarks/site_speed.py [PAGES]
"""

import random
import resource
import shutil
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from chromium import CHROMIUM, open_chromium

from support import Repo

RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("bcdfgklmnprstvaeiou", k=RANDOM.randint(4, 9))) for _ in range(8000)]
KANJI = ["".join(chr(RANDOM.randrange(0x4E00, 0x5600)) for _ in range(2)) for _ in range(8000)]
ZIPF = list(accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))
TAGS = ("PATTERN", "PATTERN", "INCIDENT", "REFERENCE")
# From a change of the search box to the end of the layout that shows its results, in milliseconds.
KEYSTROKE = """text => {
  const start = performance.now();
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def sentence(length, japanese=False):
    words = RANDOM.choices(KANJI if japanese else WORDS, cum_weights=ZIPF, k=length)
    return "の".join(words) + "。" if japanese else " ".join(words).capitalize() + "."


def commits(count):
    """For fast-import: a lesson every two hours, a tenth in Japanese, each with an explanation and some code."""
    for number in range(count):
        japanese = number % 10 == 0
        lesson = f"Knowledge: [{TAGS[number % 4]}] {sentence(10, japanese)}"
        message = f"fix: {sentence(5)}\n\n{sentence(40, japanese)}\n\n{lesson}\n".encode()
        code = "".join(f"{RANDOM.choice(WORDS)} = {RANDOM.choice(WORDS)}({line})\n" for line in range(6)).encode()
        head = f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_670_000_000 + 7200 * number} +0000\n"
        file = f"\nM 644 inline src/{number % 40}/{RANDOM.choice(WORDS[:40])}.py\ndata {len(code)}\n"
        yield f"{head}data {len(message)}\n".encode() + message + file.encode() + code + b"\n"


def timed(label, run):
    def clocks():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    before, result = clocks(), run()
    wall, cpu = (after - earlier for earlier, after in zip(before, clocks(), strict=True))
    print(f"{label}: {wall:.1f} s, {cpu:.1f} s of CPU", flush=True)
    return result


def building(repo):
    parser = MarkdownIt("commonmark").enable("table")
    bodies = [page.read_text("utf-8").split("---\n", 2)[2] for page in repo.pages()]
    timed(f"markdown-it alone on {len(bodies):,} pages", lambda: list(map(parser.render, bodies)))
    shutil.rmtree(repo.path / ".git/gitkb")
    timed("first build, with no cache", lambda: repo.json("site"))
    shutil.rmtree(repo.path / ".gitkb/site")
    timed("every page, with the cache", lambda: repo.json("site"))
    repo.learn(sentence(10))
    built = timed("again after one new lesson", lambda: repo.json("site"))
    sizes = {path.name: path.stat().st_size / 1e6 for path in (repo.path / built["out"]).rglob("*.*")}
    print(f"{built['written']} files were written again")
    print(f"{sum(sizes.values()):.0f} MB; the list {sizes['rows.js']:.1f} MB, the texts {sizes['texts.js']:.1f} MB")
    return built["url"]


def using(url):
    with sync_playwright() as playwright:
        page = open_chromium(playwright).new_page()
        for address in ("index.html", f"index.html?q={WORDS[50]}", "all.html", "skills.html"):
            samples = []
            for _ in range(3):
                page.goto(url.replace("index.html", address))
                page.wait_for_selector("#results[aria-busy=true]", state="detached")
                samples.append(page.evaluate("document.body.offsetHeight, performance.now()"))
            print(f"opening {address}: {median(samples):.0f} ms")
        page.goto(f"{url}?q=a")
        page.wait_for_selector("#results[aria-busy=false]", state="attached")
        for label, japanese in (("English", False), ("Japanese", True)):
            queries = [sentence(3, japanese) for _ in range(5)]
            samples = [page.evaluate(KEYSTROKE, query[:end]) for query in queries for end in range(1, len(query))]
            print(f"a keystroke in {label}: median {median(samples):.0f} ms, slowest {max(samples):.0f} ms")


def large_repository(path, count):
    repo = Repo.create(path)
    repo.git("fast-import", "--quiet", stdin=b"".join(commits(count)))
    repo.git("checkout", "-qf", "main")
    repo.gitkb("flush")
    return repo


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        index = building(large_repository(Path(folder, "large"), int(sys.argv[1]) if sys.argv[1:] else 10_000))
        if CHROMIUM:
            using(index)
