"""How much of a real page reaches its raw, and how much of the raw the page never said.

    python tests/benchmarks/wiki_extraction.py FOLDER [--every N]

FOLDER holds HTML pages, at any depth. The raw is rendered as CommonMark, so that a broken fence or escape counts. It is
compared with the page's `role="main"` element or, where there is none, with its body less `#footer`. Text is compared
as runs of three words, so that order counts; code blocks are compared letter for letter, line ends aside.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import lxml.html
from markdown_it import MarkdownIt

from gitkb.wiki.formats.extract import from_html, parse_html
from gitkb.wiki.web.charsets import decode
from gitkb.wiki.web.errors import SourceError

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SEPARATE = ("p", "div", "li", "dt", "dd", "td", "th", "br", "pre", "sup", "sub", "h1", "h2", "h3", "h4", "h5", "h6")


def main_part(html):
    tree = parse_html(html, "page")
    for element in tree.xpath("//script | //style | //nav | //*[@id='footer'] | //a[@class='headerlink']"):
        element.drop_tree()
    return (tree.xpath("//*[@role='main']") or tree.xpath("//body") or [tree])[0]


def code_blocks(tree):
    texts = (pre.text_content() for pre in tree.xpath(".//pre[not(ancestor::table[.//th])]"))
    return Counter(re.sub(r"[ \t]+$", "", text, flags=re.M).strip("\n") for text in texts if text.strip())


def triples(tree):
    for element in tree.iter(*SEPARATE):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    words = re.findall(r"[^\W_]+", tree.text_content())
    return Counter(zip(words, words[1:], words[2:], strict=False))


def compare(html, name):
    page = main_part(html)
    raw = lxml.html.fragment_fromstring(MARKDOWN.render(from_html(html, name).text), create_parent=True)
    code, fences = code_blocks(page), code_blocks(raw)
    said, written = triples(page), triples(raw)
    return Counter(
        said=said.total(),
        written=written.total(),
        kept=(said & written).total(),
        code=code.total(),
        intact=(code & fences).total(),
        with_false_code=bool(fences - code),
    )


def main(folder, every):
    total = Counter()
    for file in sorted(file for file in folder.rglob("*.html") if not file.is_symlink())[::every]:
        try:
            counts = compare(decode(file.read_bytes(), "", file.name), file.name)
        except SourceError as error:
            print(error.message)
            total["refused"] += 1
            continue
        is_short = counts["kept"] < 0.95 * counts["said"]
        if is_short or counts["intact"] < counts["code"] or counts["with_false_code"]:
            print(file.relative_to(folder), dict(counts))
        total.update(counts, pages=1, short=is_short)
    print(f"{total['pages']} pages, and {total['refused']} refused")
    print(f"text kept: {total['kept'] / total['said']:.2%}; pages under 95%: {total['short']}")
    print(f"text of the raws that is not the page's main text: {1 - total['kept'] / total['written']:.2%}")
    print(f"code blocks intact: {total['intact']} of {total['code']}")
    print(f"pages with a code block that the page lacks: {total['with_false_code']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth page, by name")
    main(**vars(parser.parse_args()))
