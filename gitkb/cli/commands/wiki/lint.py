"""`wiki lint`."""

import gc
from argparse import Namespace

from gitkb.cli.commands.wiki import common
from gitkb.cli.output import Output
from gitkb.cli.parser import comma_separated


def configure(add: common.AddMode) -> None:
    parser = add("lint", "check citations, links, age and contradictions; exit 1 on an error")
    parser.add_argument("--check", type=comma_separated, metavar="CSV", help="run only these checks")
    parser.add_argument("--log", action="store_true", help="commit the totals to the log")
    parser.add_argument("--model", help="have this model look for contradictions between topics too")
    common.add_yes(parser, "follow moved sources, and resolve each contradiction that a newer version settles")
    parser.set_defaults(handler=run)


def run(args: Namespace, out: Output) -> int:
    from gitkb.cli.findings import show_findings
    from gitkb.wiki.modes.audit import Audit

    gc.set_threshold(2_000_000)  # It keeps every page that it reads, so a collection finds nothing to free.
    audit, approvals = Audit(common.open_vault(out), args.check, args.model), common.approvals_for(args, out)
    audit.offer_migrations(approvals)
    findings = audit.findings()
    if args.log:
        audit.log(findings)
    status = show_findings(findings, out)
    out.say(*(f"Resolved in {page}." for page in audit.offer_resolutions(approvals)))
    return status
