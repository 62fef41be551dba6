"""Shows one thing that a person is about to decide on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitkb.cli.output import Line, styled
from gitkb.text.plain import one_line


class Card(NamedTuple):
    title: str
    texts: Sequence[str]
    facts: Sequence[tuple[str, str]]


def card_lines(card: Card) -> Iterator[Line]:
    """Gives the card as plain lines, for a listing or a pipe."""
    yield styled(card.title, "bold")
    yield from (f"  {text}" for text in card.texts)
    yield from (styled(f"  {label}: {value}", "dim") for label, value in card.facts)
    yield ""


def show_card(card: Card, position: int, total: int) -> None:
    from rich.console import Console
    from rich.panel import Panel
    from rich.text import Text

    lines = [Text(one_line(text), style="bold") for text in card.texts]
    lines += [Text.assemble((f"{label}: ", "dim"), one_line(value)) for label, value in card.facts]
    title = Text(one_line(card.title), style="cyan")
    subtitle = f"{position} of {total}"
    panel = Panel(Text("\n").join(lines), title=title, title_align="left", subtitle=subtitle, subtitle_align="right")
    Console().print(panel)
