"""How often the publication date of a real page is found, and how often it is right.

    python tests/benchmarks/wiki_dates.py DATA

DATA holds html/NAME.html and metadata/NAME.json, whose `publish_date` is the answer or null. That is the layout of
tests/data in the source distribution of newspaper4k.
"""

import json
import sys
from pathlib import Path

from gitkb.wiki.formats.bylines import page_dates
from gitkb.wiki.formats.extract import parse_html
from gitkb.wiki.web.charsets import decode


def main(data):
    pages = right = wrong = unlabelled = 0
    for labels in sorted(data.glob("metadata/*.json")):
        expected = (json.loads(labels.read_bytes()).get("publish_date") or "")[:10]
        page = decode((data / "html" / f"{labels.stem}.html").read_bytes(), "", labels.stem)
        found = page_dates(parse_html(page, labels.stem)).published
        given = str(found.day) if found else ""
        pages += 1
        right += bool(given and given == expected)
        wrong += bool(given and expected and given != expected)
        unlabelled += bool(given and not expected)
        print(f"{labels.stem:24} label {expected or '-':10}  given {given or '-'}")
    print(f"{right + wrong + unlabelled} of {pages} dated: {right} right, {wrong} wrong, {unlabelled} without a label")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
