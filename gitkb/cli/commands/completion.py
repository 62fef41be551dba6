"""Print the script that completes gitkb's commands and flags in a shell. For example:

bash  gitkb completion bash > ~/.local/share/bash-completion/completions/gitkb
zsh   gitkb completion zsh > ~/.zfunc/_gitkb      (a folder in $fpath)
fish  gitkb completion fish > ~/.config/fish/completions/gitkb.fish"""

from argparse import ArgumentParser, Namespace, _SubParsersAction

from gitkb.cli.output import Output
from gitkb.cli.parser import add_global_options, load_command
from gitkb.cli.summaries import SUMMARIES

_SHELLS = ("bash", "zsh", "fish")
_FILE_METAVARS = ("FILE", "PAGE", "PATH", "TARGET")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=_SHELLS, metavar="SHELL", help=", ".join(_SHELLS))


def run(args: Namespace, out: Output) -> int:
    import shtab

    parser = _whole_parser()
    _mark_path_arguments(parser, args.shell)
    script = shtab.complete(parser, args.shell)
    out.show({"shell": args.shell, "script": script}, lambda _: [script])
    return 0


def _whole_parser() -> ArgumentParser:
    """Puts every command's own parser under one root. A normal run loads only the one that it needs."""
    root = ArgumentParser(prog="gitkb")
    add_global_options(root)
    commands = root.add_subparsers()
    for name, summary in SUMMARIES.items():
        commands.add_parser(name, help=summary, parents=[load_command(name)[1]], add_help=False)
    return root


def _mark_path_arguments(parser: ArgumentParser, shell: str) -> None:
    """Says which arguments are paths, here and in each subcommand."""
    import shtab

    offers = {"DIR": shtab.DIRECTORY, **dict.fromkeys(_FILE_METAVARS, shtab.FILE)}
    for action in parser._actions:
        offer = offers.get(str(action.metavar))
        if isinstance(action, _SubParsersAction):
            for subparser in action.choices.values():
                _mark_path_arguments(subparser, shell)
        elif offer:
            vars(action)["complete"] = offer
        elif shell == "zsh" and not action.option_strings and not action.choices:
            vars(action)["complete"] = {"zsh": "()"}  # Or a flag before this argument would take a second Tab.
        elif isinstance(action.metavar, str):
            action.metavar = action.metavar.replace(":", " ")  # zsh would take what follows for a command.
