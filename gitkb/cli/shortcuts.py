"""Knows the usual forms of search and the agent hook, which spares them the half Python start that argparse costs."""

from collections.abc import Callable, Sequence

from gitkb.cli.output import Output


def shortcut_for(argv: Sequence[str]) -> Callable[[Output], None] | None:
    """Gives None for any other command line, and the parser then reads it."""
    match argv:
        case ["agent", "hook"]:
            return _agent_hook("claude")
        case ["agent", "hook", "--for", agent] if _are_plain([agent]):
            return _agent_hook(agent)
        case ["search", *words] if _are_plain(words):
            return _search(words, as_json=False)
        case ["search", *words, "--json"] | ["search", "--json", *words] if _are_plain(words):
            return _search(words, as_json=True)
    return None


def _are_plain(words: Sequence[str]) -> bool:
    return bool(words) and not any(word.startswith("-") for word in words)


def _agent_hook(agent: str) -> Callable[[Output], None]:
    from gitkb.cli.agent_hook import answer_hook

    return lambda out: answer_hook(agent, out)


def _search(words: Sequence[str], *, as_json: bool) -> Callable[[Output], None]:
    from gitkb.cli.searching import show_search

    def run(out: Output) -> None:
        out.json = as_json
        show_search(words, out)

    return run
