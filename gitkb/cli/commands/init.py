"""Write .gitkb/config.toml and install the git hooks. It commits nothing, and is safe to repeat."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitkb.cli.output import Line, Output, styled
from gitkb.githooks.managers import line_to_add
from gitkb.githooks.setup import Setup, set_up
from gitkb.store.project import Project
from gitkb.text.plain import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--no-hooks", action="store_true", help="install no hooks; every command works without them")
    recall = "recall the decision records and postmortems that it finds, without asking"
    parser.add_argument("--documents", action="store_true", help=recall)


def run(args: Namespace, out: Output) -> int:
    def choose(places: list[str]) -> list[str]:
        if args.documents:
            return places
        if not out.interactive:
            return []
        from gitkb.cli.prompts import confirm

        return [place for place in places if confirm(f"Recall the documents in {place}?", default=True)]

    out.show(set_up(Project.open(reporter=out), hooks=not args.no_hooks, choose=choose), render)
    return 0


def render(setup: Setup) -> Iterator[Line]:
    yield f"Wrote {setup.config}; commit it for the team." if setup.created else f"Kept {setup.config}."
    if setup.sdd_folder:
        yield f"It points at the pages, buffer and templates of the SDD project in {setup.sdd_folder}."
    if setup.documents:
        yield f"Search and agents read {', '.join(setup.documents)}, as [recall] documents says."
    yield from _hook_lines(setup)
    if setup.offered:
        yield f"Found documents in {', '.join(setup.offered)}; 'gitkb init --documents' has them recalled too."
    if setup.pending:
        yield f"Found {counted(setup.pending, 'pending lesson')}; 'gitkb flush' writes the pages."
    else:
        yield "Next, end a commit message with:  Knowledge: [PATTERN] what you learned"
        yield "'gitkb mine' proposes lessons from the history that is already here."


def _hook_lines(setup: Setup) -> Iterator[Line]:
    installed = [hook for hook in setup.hooks if hook.state == "installed"]
    if installed:
        yield f"Installed {counted(len(installed), 'hook')} in {installed[0].path.parent}."
    chained = [hook.stage for hook in installed if hook.chained]
    if chained:
        yield f"Your own hooks still run first: {', '.join(chained)}."
    for hook in setup.hooks:
        if hook.state != "manual":
            continue
        if hook.manager == "lefthook":
            yield f"{hook.path} is yours to edit. Add a {hook.stage} job that runs:"
        else:
            yield f"{hook.path} is yours to edit. Add this line before its first command:"
        yield styled(f"  {line_to_add(hook.stage, hook.manager)}", "bold")
