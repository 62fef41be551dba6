"""Builds the site of a small invented web shop, and takes its pictures. docs/images/site.png is `home-light.png`.

python tests/benchmarks/site_example.py FOLDER
"""

import os
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from chromium import open_chromium

from support import Repo

# Day, file, tag, lesson, and what the commit says besides.
STORY = [
    ("01-14", "orders/charge.py", "INCIDENT:api", "A gateway timeout left orders paid but never confirmed", ""),
    ("02-03", "db/migrate.py", "PATTERN:data", "Add a column as nullable, fill it, then make it required", ""),
    ("02-20", "cart/session.py", "INCIDENT:state", "Two open tabs overwrote each other's cart", ""),
    ("03-05", "orders/charge.py", "PATTERN:data", "Keep money as whole minor units, never as a float", ""),
    ("03-11", "auth/tokens.py", "REFERENCE:security", "Signing keys rotate monthly and overlap for two days", ""),
    ("03-27", "workers/queue.py", "INCIDENT:async", "One malformed job held up the whole mail queue", ""),
    ("04-08", "workers/queue.py", "PATTERN:async", "Retry failed jobs with exponential backoff and jitter", ""),
    ("04-22", "auth/tokens.py", "PATTERN:security", "Compare webhook signatures in constant time", ""),
    ("05-06", "orders/charge.py", "INCIDENT:data", "Rounding each line made refunds one cent short", ""),
    ("05-13", "shipping/rates.py", "REFERENCE:integration", "The carrier's sandbox resets every Sunday", ""),
    ("05-19", "db/migrate.py", "PATTERN:data", "Build indexes on large tables concurrently", ""),
    ("05-28", "cart/session.py", "PATTERN:state", "Save a cart only if its version has not moved", ""),
    ("06-10", "db/migrate.py", "INCIDENT:data", "A backfill in one transaction locked the orders table", ""),
    ("06-24", "shipping/rates.py", "PATTERN:api", "Give every outgoing request a timeout", ""),
    ("07-02", "workers/queue.py", "INCIDENT:async", "Jobs ran before the order they named was committed", ""),
    ("07-15", "workers/mail.py", "PATTERN:async", "Retry failed mail jobs with exponential backoff and jitter", ""),
    ("07-21", "orders/tax.py", "PATTERN:api", "Give every outgoing request a timeout", ""),
    ("07-29", "orders/tax.py", "REFERENCE:integration", "The tax service allows 50 requests a second", ""),
    ("08-12", "orders/charge.py", "INCIDENT:api", "A late webhook marked a refunded order as paid", ""),
    ("08-18", "cart/session.py", "INCIDENT:state", "Signing in emptied a guest's cart", ""),
    ("08-26", "auth/tokens.py", "PATTERN:security", "Issue a new session id at every sign-in", ""),
    (
        "09-02",
        "search/names.py",
        "PATTERN:data",
        "商品名は NFKC で正規化してから索引に入れる",
        "半角カナで登録された商品が、全角の検索語では見つからなかった。",
    ),
    (
        "09-09",
        "catalog/cache.py",
        "PATTERN:state",
        "Cache prices per currency for five minutes",
        "The listing page asked the pricing service once for every product on it.",
    ),
    (
        "09-16",
        "workers/queue.py",
        "INCIDENT:async",
        "Workers that retried in step took the stock service down",
        "After a short outage every worker woke at the same second, again and again.",
    ),
    (
        "09-23",
        "orders/charge.py",
        "INCIDENT:api",
        "Retrying a timed-out charge billed the customer twice",
        "The gateway had taken the first request; only its answer was lost.",
    ),
]
PENDING = (
    "09-24",
    "orders/charge.py",
    "PATTERN:api",
    "Send the order's id as the `Idempotency-Key` of a charge",
    "A repeated key gets the first answer back, so a retry can never move money.",
)
CODE = '''def attempt_{number}(order):
    """Safe to run again."""
    return gateway.post(order.total, key=order.id, timeout={number})
'''
NOTES = """# How the gateway treats a repeated charge

The gateway remembers the answer to every idempotency key for 24 hours.

A charge that repeats a key with a different amount is refused with status 409.

A request that timed out may still have succeeded, so a client must retry it with the same key.
"""


def commit(repo, day, path, tag, lesson, explanation):
    before = repo.read(path) if (repo.path / path).exists() else ""
    repo.write(path, before + CODE.format(number=before.count("def ") + 1))
    repo.git("add", path)
    message = f"fix({path.partition('/')[0]}): harden {Path(path).stem}\n\n{explanation}\n\nKnowledge: [{tag}] {lesson}"
    repo.git("commit", "-qm", message, "--date", f"2025-{day}T12:00:00Z")
    return repo.head()


def build(folder):
    repo = Repo.create(folder / "webshop")
    repo.commit("Start", files={"README.md": "A web shop.\n"})
    commits = [commit(repo, *told) for told in STORY]
    repo.git("revert", "--no-edit", commits[-3])
    repo.gitkb("flush")
    commit(repo, *PENDING)
    repo.gitkb("wiki", "init")
    repo.commit_all("Start the wiki")
    (folder / "gateway.md").write_text(NOTES)
    repo.gitkb("wiki", "ingest", folder / "gateway.md", "--yes")
    return repo


def photograph(repo, folder):
    top = repo.json("site")["url"].removesuffix("index.html")
    views = {
        "home": "index.html",
        "search": "index.html?q=retries",
        "lesson": f"lessons/{repo.json('search', 'billed twice')['hits'][0]['id']}.html",
        "doubted": f"lessons/{repo.json('search', 'cache prices')['hits'][0]['id']}.html",
        "cited": f"wiki/{min(os.listdir(repo.path / '.gitkb/site/wiki'))}",
        **{name: f"{name}.html" for name in ("wiki", "skills", "charts")},
    }
    with sync_playwright() as playwright:
        browser = open_chromium(playwright)
        for look, scheme, width in (("light", "light", 1200), ("dark", "dark", 1200), ("phone", "light", 375)):
            page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
            for name, address in views.items():
                page.goto(top + address)
                page.screenshot(path=folder / f"{name}-{look}.png")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    photograph(build(target), target)
