"""Search pages, pending lessons, other worktrees, documents and the wiki.

A query is plain words, in English or Japanese: a question, an error message or an identifier. Nothing in it is syntax.
"""

from argparse import ArgumentParser, Namespace

from gitkb.cli.output import Output
from gitkb.cli.parser import positive
from gitkb.cli.searching import DEFAULT_LIMIT, show_search


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="put -- before one that starts with a hyphen")
    parser.add_argument("--type", metavar="T", help="only pattern, incident, reference, document or wiki")
    parser.add_argument("--category", metavar="C", help="only this category")
    limit = f"at most N hits (default {DEFAULT_LIMIT})"
    parser.add_argument("--limit", type=positive, default=DEFAULT_LIMIT, metavar="N", help=limit)


def run(args: Namespace, out: Output) -> int:
    show_search(args.query, out, kind=args.type, category=args.category, limit=args.limit)
    return 0
