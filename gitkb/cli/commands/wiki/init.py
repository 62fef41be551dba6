"""`wiki init`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitkb.cli.commands.wiki.common import AddMode, approvals_for
from gitkb.cli.output import Line, Output, styled
from gitkb.wiki.settings import LANGUAGES, PROFILES

if TYPE_CHECKING:
    from gitkb.wiki.modes.setup import Initialised


def configure(add: AddMode) -> None:
    parser = add("init", "create the vault, overwriting nothing")
    parser.add_argument("--vault", metavar="PATH", default="", help="keep it in this separate repository")
    parser.add_argument("--profile", choices=PROFILES, default="", help="settings for one product")
    parser.add_argument("--language", choices=LANGUAGES, default="", help="the language of new pages")
    parser.add_argument("--baseline", metavar="VERSION", default="", help="the version that the wiki describes")
    parser.set_defaults(handler=run)


def run(args: Namespace, out: Output) -> int:
    from gitkb.store.project import Project
    from gitkb.wiki.modes.setup import init

    options = {"link": args.vault, "profile": args.profile, "language": args.language, "version": args.baseline}
    out.show(init(Project.open(reporter=out), approvals_for(args, out), **options), _lines)
    return 0


def _lines(result: "Initialised") -> Iterator[Line]:
    place = f"{result.vault} → {result.linked_to}" if result.linked_to else result.vault
    baseline = "" if result.version == "unknown" else f", baseline {result.version}"
    yield f"The wiki is ready in {place} (schema {result.schema_version}{baseline})."
    if result.created:
        yield "Commit these files:"
        yield from (f"  {path}" for path in result.created)
    yield styled("Add a source with 'gitkb wiki ingest URL'.", "dim")
    yield styled(
        "'gitkb agent install' has an agent told of the wiki as it starts, and its prompts' URLs noted.", "dim"
    )
