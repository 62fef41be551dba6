"""Search pages, pending lessons, other worktrees, documents and the wiki.

A query is plain words, in English or Japanese: a question, an error message or an identifier. Nothing in it is syntax.
"""

from argparse import ArgumentParser, Namespace

from gitkb.cli.output import Output
from gitkb.cli.parser import positive
from gitkb.store.lookahead import looking_ahead


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="put -- before one that starts with a hyphen")
    parser.add_argument("--type", metavar="T", help="only pattern, incident, reference, document or wiki")
    parser.add_argument("--category", metavar="C", help="only this category")
    parser.add_argument("--limit", type=positive, default=10, metavar="N", help="at most N hits (default 10)")


@looking_ahead()
def run(args: Namespace, out: Output) -> int:
    from gitkb.cli.hits import hit_lines
    from gitkb.git.repository import Repository
    from gitkb.recall.search import search
    from gitkb.store.project import Project

    # `KnowledgeBase.search` makes this same call, but importing dataclasses for its hits costs nearly a Python start.
    project = Project(Repository.discover(read_head=True), out)
    hits = search(project, " ".join(args.query), kind=args.type, category=args.category, limit=args.limit)
    out.show({"hits": [hit.record() for hit in hits]}, lambda _: hit_lines(hits) if hits else ["Nothing matches."])
    return 0
