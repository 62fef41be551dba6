"""`wiki query` and `wiki synthesize`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitkb.cli.commands.wiki import common
from gitkb.cli.output import Line, Output, styled
from gitkb.cli.parser import positive

if TYPE_CHECKING:
    from gitkb.wiki.modes.query import Answer


def configure(add: common.AddMode) -> None:
    parser = add("query", "answer a question from the wiki, with citations")
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument("--limit", type=positive, default=5, metavar="N", help="at most N passages (default: 5)")
    common.add_model(parser)
    parser.set_defaults(handler=run_query)

    parser = add("synthesize", "gather what the wiki says on a theme into one cited page")
    parser.add_argument("theme", nargs="+", metavar="THEME")
    parser.add_argument("--claims", metavar="FILE", help="your own summary and claims as JSON; - is stdin")
    common.add_model(parser)
    common.add_yes(parser, "go on although the vault has uncommitted changes")
    parser.set_defaults(handler=run_synthesize)


def run_query(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.query import query

    out.show(query(common.open_vault(out), " ".join(args.question), limit=args.limit, model=args.model), _answer_lines)
    return 0


def run_synthesize(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.synthesize import synthesize

    theme, claims, approvals = " ".join(args.theme), common.read_claims(args.claims), common.approvals_for(args, out)
    result = synthesize(common.open_vault(out), theme, approvals, claims=claims, model=args.model)
    outcome = f"is written, in {result.commit[:7]}" if result.commit else "is up to date"
    kept = ["What its judge wrote stands; only --claims writes it anew."] if result.kept else []
    out.show(result, lambda _: [f"{result.pages[0]} {outcome}.", *kept])
    return 0


def _answer_lines(answer: "Answer") -> Iterator[Line]:
    if not answer.covered:
        yield "The wiki does not answer that. Add a source that does with 'gitkb wiki ingest URL'."
        if answer.missing and answer.nearest:
            yield styled(f"  not found: {', '.join(answer.missing)}", "dim")
        yield from (styled(f"  nearest: {page}", "dim") for page in answer.nearest)
    for number, passage in enumerate(answer.passages):
        if number:
            yield ""
        if passage.header:
            yield styled(passage.header, "dim")
        yield from passage.text.split("\n")
        if passage.quote not in " ".join(passage.text.split()):
            yield f"  “{passage.quote}”"
        if passage.outdated:
            yield styled("  Out of date: the source no longer says this, or a newer version supersedes it.", "yellow")
        if passage.disputed:
            yield styled("  Another source contradicts this; the page has both sides.", "yellow")
        yield styled(f"  page: {passage.page}", "dim")
        place = f", p. {passage.pdf_page}" if passage.pdf_page else ""
        yield styled(f"  raw:  {passage.raw}{place} (fresh: {passage.fresh})", "dim")
    if answer.covered and answer.missing:
        yield from ["", styled(f"These pages say nothing of: {', '.join(answer.missing)}", "yellow")]
