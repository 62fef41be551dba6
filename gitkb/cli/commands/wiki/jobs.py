"""The modes that keep a wiki current: refreshing, discovering, reviewing and scheduling."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from gitkb.cli.commands.wiki import common
from gitkb.cli.output import Line, Output, styled
from gitkb.text.plain import counted, shorten

if TYPE_CHECKING:
    from gitkb.wiki.modes.queue import Discovered
    from gitkb.wiki.modes.refresh import Refreshed, SourceChange

_EXAMPLES = 3
_REFRESHES = {
    "refresh-tier-a": "fetch the official sources again, and recompile what changed",
    "refresh-watchlist": "fetch the sources ingested with --watch again, and recompile what changed",
}
_DISCOVERIES = {
    "discover-tier-a": "find official pages that the wiki lacks",
    "discover-watchlist": "find new articles in the registered feeds",
}


def configure(add: common.AddMode) -> None:
    parsers = {mode: add(mode, summary) for mode, summary in (_REFRESHES | _DISCOVERIES).items()}
    parsers["review"] = add("review", "pick from the URLs that came up in an agent's prompts")
    parsers["review"].add_argument("--drop", nargs="+", default=[], metavar="URL", help="forget these URLs, or 'all'")
    for mode, parser in parsers.items():
        if mode in _DISCOVERIES:
            parser.add_argument("--no-prompt", action="store_true", help="only queue what is found")
        if mode in _REFRESHES:
            common.add_version(parser, "the version that the changed sources describe")
        else:
            common.add_yes(parser, "ingest all that would be offered")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")
        common.add_model(parser)
        parser.set_defaults(handler=run_refresh if mode in _REFRESHES else run_discovery)

    parser = add("schedule", "print the scheduler's entry that runs the refreshes and discoveries every night")
    default = "launchd" if sys.platform == "darwin" else "cron"
    parser.add_argument("--format", choices=["cron", "systemd", "launchd"], default=default, help=f"default: {default}")
    parser.set_defaults(handler=run_schedule)


def run_refresh(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.refresh import refresh

    vault = common.open_vault(out)
    result = refresh(vault, args.mode, dry_run=args.dry_run, model=args.model, version=args.source_version)
    out.show(result, partial(_refresh_lines, args))
    return int(bool(result.failed))


def run_discovery(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.discover import discover
    from gitkb.wiki.modes.review import review

    vault, approvals = common.open_vault(out), common.approvals_for(args, out)
    if args.mode == "review":
        result = review(vault, approvals, drop=args.drop, dry_run=args.dry_run, model=args.model)
    else:
        result = discover(vault, args.mode, approvals, dry_run=args.dry_run, model=args.model)
    out.show(result, partial(_discovery_lines, args))
    return int(bool(result.failed))


def run_schedule(args: Namespace, out: Output) -> int:
    from gitkb.wiki.modes.schedule import schedule

    entries = schedule(common.open_vault(out), args.format)
    out.show({"entries": entries}, lambda _: [f"# {place}\n{text}" for place, text in entries.items()])
    return 0


def _refresh_lines(args: Namespace, result: "Refreshed") -> Iterator[Line]:
    if result.skipped:
        yield f"{args.mode} is skipped: {result.skipped}."
        return
    groups = (
        (result.updated, "updated", "would-update"),
        (result.recovered, "recovered", "would-recover"),
        (result.moved, "moved", "would-append-migration-pending"),
        (result.failed, "failed", "would-fail"),
        (result.passed_over, "passed over", "passed over"),
        ([slug for slug in result.unchanged if args.dry_run or slug in result.changes], "unchanged", "unchanged"),
    )
    for slugs, done, planned in groups:
        for slug in slugs:
            yield _outcome(planned if args.dry_run else done, slug, result.details)
            if slug in result.changes and slugs is not result.recovered:
                yield from _change_lines(result.changes[slug])
    yield f"{len(result.updated)} changed, {len(result.unchanged)} unchanged, {len(result.failed)} failed."
    if any(change.gone for change in result.changes.values()) and not args.dry_run:
        yield styled("The claims that are gone are marked; 'gitkb wiki lint --check claim-gone' says where.", "dim")
    if result.moved:
        yield styled("To follow a source that has moved, run 'gitkb wiki lint' on a terminal, or with --yes.", "dim")


def _change_lines(change: "SourceChange") -> Iterator[Line]:
    if change.title:
        yield f"  title: {change.title}"
    if change.version:
        yield f"  version: {change.version}"
    if change.added or change.removed:
        yield f"  {counted(change.added, 'passage')} added, {change.removed:,} removed"
    elif not change.gone and not change.returned:
        yield "  its passages are the same; headings, order or layout differ"
    for sign, passages in (("+", change.first_added), ("-", change.first_removed)):
        yield from (styled(f"  {sign} {shorten(passage, 110)}", "dim") for passage in passages[:_EXAMPLES])
    yield from (styled(f"  claim gone: {shorten(quote, 200)}", "yellow") for quote in change.gone)
    yield from (f"  claim back: {shorten(quote, 200)}" for quote in change.returned)


def _discovery_lines(args: Namespace, result: "Discovered") -> Iterator[Line]:
    if result.skipped:
        yield f"{args.mode} is skipped: {result.skipped}."
        return
    is_review = args.mode == "review"
    for old, new in result.renormalized.items():
        yield f"{'would-renormalize' if args.dry_run else 'renormalized'} {old} -> {new}"
    handled = {*result.ingested, *result.declined, *result.failed}
    untouched = [url for url in result.queued if url not in handled]
    groups = (
        (untouched, "waiting", "waiting") if is_review else (untouched, "queued", "would-append"),
        (result.ingested, "ingested", ""),
        (result.declined, "dropped", "would-drop") if is_review else (result.declined, "declined", "would-decline"),
        (result.failed, "failed", "would-fail"),
    )
    for urls, done, planned in groups:
        for url in urls:
            yield _outcome(planned if args.dry_run else done, url, result.details)
    for feed, count in result.evicted.items():
        yield f"{'would-evict' if args.dry_run else 'evicted'} {count} entries for feed {feed}"
    if result.waiting:
        yield f"{counted(result.waiting, 'URL')} to approve: run 'gitkb wiki {args.mode}' on a terminal, or with --yes."
    else:
        yield "The inbox is empty." if is_review else "Nothing waits for approval."


def _outcome(verb: str, name: str, details: dict[str, str]) -> Line:
    detail = details.get(name, "").removeprefix(f"{name} ")
    return [styled(verb, "red") if "fail" in verb else verb, f" {name}", f": {detail}" if detail else ""]
