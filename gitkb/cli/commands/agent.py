"""Connect coding agents, so that lessons come back to them unasked."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from gitkb.cli.agent_hook import AGENTS, answer_hook
from gitkb.cli.output import Line, Output
from gitkb.cli.parser import CommandParser
from gitkb.text.plain import counted

if TYPE_CHECKING:
    from gitkb.agents.rules.export import Exported
    from gitkb.agents.setup.install import Changes

_READ_RULES = ("claude", "cursor", "copilot")


class _ActionParser(CommandParser):
    def parse_known_args(self, *args: Any, **options: Any) -> Any:
        """Claude Code takes a usage error's exit status 2 as an order to block, so the hook ignores what is extra."""
        parsed, extra = super().parse_known_args(*args, **options)
        if self.get_default("action") is _hook:
            return parsed, []
        return parsed, extra


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(prog=parser.prog, required=True, metavar="ACTION", parser_class=_ActionParser)
    for name, action, summary in (
        ("install", _install, "give an agent the hooks, the MCP server, the skills and a paragraph of instructions"),
        ("uninstall", _uninstall, "take out exactly what install added, for every agent"),
        ("export", _export, "write the lessons as rule files, for agents and review bots that run without gitkb"),
        ("hook", _hook, "answer one hook event from stdin; always exits 0"),
        ("refresh", _refresh, "bring the search index up to date now, as the hook does in the background"),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        action_parser = actions.add_parser(name, help=summary, description=description)
        action_parser.set_defaults(action=action)
    which = f"one of {', '.join(AGENTS)} (default: claude)"
    actions.choices["install"].add_argument(
        "--for", dest="agent", type=str.lower, choices=AGENTS, default="claude", metavar="AGENT", help=which
    )
    actions.choices["hook"].add_argument(
        "--for", dest="agent", nargs="?", default="claude", metavar="AGENT", help=which
    )
    readers = f"one of {', '.join(_READ_RULES)} (default: claude)"
    actions.choices["export"].add_argument(
        "--for", dest="agent", type=str.lower, choices=_READ_RULES, default="claude", metavar="AGENT", help=readers
    )
    local = "put Claude Code's hooks in .claude/settings.local.json, for you alone"
    actions.choices["install"].add_argument("--local", action="store_true", help=local)
    no_mcp = "leave out the MCP server, which an agent lists as unavailable to a teammate without gitkb"
    actions.choices["install"].add_argument("--no-mcp", action="store_true", help=no_mcp)
    model = "with gitkb.embeddings on: download the model if need be (default), use only a local one, or use none"
    uses = ("download", "local", "none")
    actions.choices["refresh"].add_argument("--model", choices=uses, default="download", help=model)


def run(args: Namespace, out: Output) -> int:
    args.action(args, out)
    return 0


def _install(args: Namespace, out: Output) -> None:
    from gitkb.agents.setup.install import install
    from gitkb.agents.setup.layouts import LAYOUTS
    from gitkb.store.project import Project

    changes = install(Project.open(reporter=out), args.agent, local=args.local, mcp=not args.no_mcp)
    layout = LAYOUTS[args.agent]
    steps = [f"Restart {layout.title} to load them.", layout.next_step]
    if not args.local:
        steps.append("Commit them to share the set-up.")
    closing = " ".join(filter(None, steps)) if changes.changed or changes.removed else "Already installed."
    out.show(changes, lambda _: _render(changes, "Wrote", closing))


def _uninstall(args: Namespace, out: Output) -> None:
    from gitkb.agents.setup.install import uninstall
    from gitkb.store.project import Project

    changes = uninstall(Project.open(reporter=out))
    out.show(changes, lambda _: _render(changes, "Undid", "Uninstalled." if changes.changed else "Not installed."))


def _render(changes: "Changes", verb: str, closing: str) -> Iterator[Line]:
    yield from (f"{verb} {path}" for path in changes.changed)
    yield from (f"Removed {path}, which held only gitkb's entry" for path in changes.removed)
    yield from (f"Kept {path}, which is not as gitkb writes it" for path in changes.kept)
    yield closing


def _export(args: Namespace, out: Output) -> None:
    from gitkb.agents.rules.export import export_rules
    from gitkb.store.project import Project

    out.show(export_rules(Project.open(reporter=out), args.agent), _render_export)


def _render_export(exported: "Exported") -> Iterator[Line]:
    yield from (f"Wrote {path}" for path in exported.written)
    yield from (f"Removed {path}" for path in exported.removed)
    yield from (f"Kept {path}, which is not as gitkb writes it" for path in exported.kept)
    left_out = {
        "in doubt": exported.doubted,
        "about no file": exported.without_files,
        "repeated or past the limits": exported.without_room,
    }
    if any(left_out.values()):
        yield f"Left out {', '.join(f'{number} {why}' for why, number in left_out.items() if number)}."
    held = f"{counted(exported.lessons, 'lesson')} in {counted(len(exported.files), 'file')}"
    if exported.written or exported.removed:
        yield f"Exported {held}. Commit the changes to share them."
    else:
        yield f"Up to date: {held}." if exported.files else "No lesson to export."


def _hook(args: Namespace, out: Output) -> None:
    answer_hook(args.agent, out)


def _refresh(args: Namespace, out: Output) -> None:
    from gitkb.agents.deadline import refresh
    from gitkb.store.project import Project

    total = refresh(Project.open(reporter=out), args.model)
    said = "Another gitkb is at it." if total is None else f"Up to date: {counted(total, 'entry', 'entries')}."
    out.show({"entries": total}, lambda _: [said])
