"""`wiki ingest`, which also registers feeds and backfills dates."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from gitkb.cli.commands.wiki import common
from gitkb.cli.output import Line, Output, styled
from gitkb.text.plain import counted

if TYPE_CHECKING:
    from gitkb.wiki.modes.backfill import Backfilled
    from gitkb.wiki.modes.ingest import Ingested
    from gitkb.wiki.modes.ingest_many import Batch


def configure(add: common.AddMode) -> None:
    parser = add("ingest", "snapshot URLs or files, and write the cited pages of each in one commit")
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="a URL, a .md, .txt, .rst, .html or .pdf file, or a folder of them"
    )
    common.add_version(parser, "the version that the source describes")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--type", choices=["practice"], help="also write a page on what you tried")
    kind.add_argument("--feature", metavar="SLUG", default="", help="also add to this feature's page")
    parser.add_argument("--watch", action="store_true", help="have refresh-watchlist follow it")
    parser.add_argument(
        "--feed",
        default="",
        help="a feed's URL for discover-watchlist; alone, also a sitemap or SOURCE:SELECTOR",
    )
    parser.add_argument("--label", default="", help="a name for a feed that has no target")
    parser.add_argument("--tier", type=str.upper, choices=["A", "B"], help="A is official (default: by its host)")
    parser.add_argument("--claims", metavar="FILE", help="your own summary and claims as JSON; - is stdin")
    parser.add_argument("--backfill-dates", action="store_true", help="instead, fill in the dates that raws lack")
    parser.add_argument("--dry-run", action="store_true", help="with --backfill-dates, write nothing")
    common.add_model(parser)
    common.add_yes(parser, "ask nothing: also follow moved sources, and let Tier B move the baseline")
    parser.set_defaults(handler=partial(run, parser))


def run(parser: ArgumentParser, args: Namespace, out: Output) -> int:
    describes_a_target = args.type or args.feature or args.watch or args.tier or args.claims or args.source_version
    if args.backfill_dates:
        if args.targets or args.feed or describes_a_target:
            parser.error("--backfill-dates takes no target, and no flag but --dry-run")
        return _backfill(args, out)
    if args.dry_run:
        parser.error("--dry-run goes with --backfill-dates")
    if not args.targets and (describes_a_target or not args.feed):
        parser.error("name a URL, a file or a folder to ingest")
    return _ingest(args, out) if args.targets else _register(args.feed, args, out)


def _ingest(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.ingest import Options, ingest
    from gitkb.wiki.modes.ingest_many import ingest_many, is_folder
    from gitkb.wiki.web.feeds import NotAPage

    claims = common.read_claims(args.claims)
    options = Options(
        bool(args.type), args.feature, args.watch, args.feed, args.tier or "", claims, args.source_version
    )
    vault = common.open_vault(out)
    target, *others = args.targets
    if others or is_folder(target):
        batch = ingest_many(vault, args.targets, options, yes=args.yes, model=args.model)
        out.show(batch, _batch_lines)
        return int(bool(batch.failed))
    try:
        out.show(ingest(vault, target, options, common.approvals_for(args, out), model=args.model), _ingest_lines)
    except NotAPage as error:
        out.warn(f"{error.message}; subscribing to it")
        return _register(f"{error.kind}:{target}", args, out)
    return 0


def _register(feed: str, args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.registry import register_feed

    result = register_feed(common.open_vault(out), feed, common.approvals_for(args, out), args.label)
    outcome = "is registered; 'gitkb wiki discover-watchlist' reads it" if result.commit else "was registered already"
    out.show(result, lambda _: [f"{result.source}:{result.selector} {outcome}."])
    return 0


def _backfill(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.backfill import backfill_dates

    out.show(backfill_dates(common.open_vault(out), dry_run=args.dry_run), partial(_backfill_lines, args.dry_run))
    return 0


def _ingest_lines(result: "Ingested") -> Iterator[Line]:
    if result.commit is None:
        yield f"Nothing new: {result.pages[0]} holds this text already."
        return
    yield f"Ingested in {result.commit[:7]}:"
    yield from (f"  {path}" for path in (result.raw, *result.pages))
    if result.contradictions:
        yield _contradictions_line(result.contradictions)


def _batch_lines(batch: "Batch") -> Iterator[Line]:
    for target, done in batch.sources.items():
        yield f"{'ingested' if done.commit else 'unchanged'} {target}: {done.pages[0]}"
    for target, reason in batch.failed.items():
        yield [styled("failed", "red"), f" {target}: {reason.removeprefix(f'{target} ')}"]
    new = sum(done.commit is not None for done in batch.sources.values())
    yield f"{new} ingested, {len(batch.sources) - new} unchanged, {len(batch.failed)} failed."
    contradictions = sum(done.contradictions for done in batch.sources.values())
    if contradictions:
        yield _contradictions_line(contradictions)


def _contradictions_line(count: int) -> Line:
    return styled(f"{counted(count, 'contradiction')} with other claims; both sides are kept.", "yellow")


def _backfill_lines(dry_run: bool, result: "Backfilled") -> Iterator[Line]:
    for path, fields in result.filled.items():
        days = (f"{key}={day}({fields[f'{key}_source']})" for key, day in fields.items() if f"{key}_source" in fields)
        yield f"{'would-fill' if dry_run else 'filled'} {path}: {' '.join(days)}"
    yield f"{counted(result.scanned, 'raw')}: new dates for {len(result.filled)}, none found for {len(result.unknown)}."
