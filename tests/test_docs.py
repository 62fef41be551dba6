"""The commands of the README and the tutorial run as written, and the docs keep up with the command line."""

import dataclasses
import re
from argparse import ArgumentParser
from pathlib import Path

import pytest

import gitkb
from gitkb.cli.parser import load_command
from gitkb.cli.summaries import SUMMARIES
from gitkb.text.markdown import unfenced_lines
from support import CHECKOUT, Repo, sealed_environment, source_copy

pytestmark = pytest.mark.usefixtures("fresh_processes")

README = (CHECKOUT / "README.md").read_text(encoding="utf-8")
PAGES = {path: path.read_text(encoding="utf-8") for path in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]}
STEP = re.compile(r"(?P<command>.*<<'EOF'.*\n(?:.*\n)*?EOF\n|(?:.*\\\n)*.*\n)(?P<shown>(?:.*\n)*)")
CHARGE = 'def charge(client, order):\n    return client.post("/charge", retries=3{})\n'


def readme_block(holding):
    return next(block for block in re.findall(r"(?ms)^```\w+\n(.*?)^```", README) if holding in block)


def without_hashes_or_dates(text):
    text = re.sub(r"\b[0-9a-f]{7,8}\b", "HASH", text)
    return re.sub(r"\b\d{4}-\d\d-\d\d\b", "DATE", text)


def replay(transcript, repo):
    """Runs each `$ command`, checks that it prints what is shown, and gives the number of commands.

    A command goes on after a backslash, or through a here-document that ends in `EOF`. In what is shown, a line of
    `...` stands for any lines. Only `cd FOLDER` lasts beyond its line. A command that fails needs `|| true`.
    """
    folder = Path()
    steps = re.split(r"(?m)^\$ ", transcript)[1:]
    for step in steps:
        command, shown = STEP.fullmatch(step).group("command", "shown")
        printed = repo.run("sh", "-c", command, cwd=folder).output
        pieces = map(re.escape, without_hashes_or_dates(shown).split("...\n"))
        assert re.fullmatch("(?s:.*)".join(pieces), without_hashes_or_dates(printed)), f"$ {command}{printed}"
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ").strip()
    return len(steps)


def test_the_transcript_is_real(repo):
    repo.commit("Charge orders", files={"charge.py": CHARGE.format("")})
    repo.write("charge.py", CHARGE.format(', headers={"Idempotency-Key": order.id}'))
    assert replay(readme_block("$ gitkb flush"), repo) == 5


def test_the_tutorial_runs_as_written(tmp_path):
    tutorial = PAGES[CHECKOUT / "docs/tutorial.md"]
    transcript = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", tutorial))
    nowhere = Repo(tmp_path, sealed_environment(tmp_path / "home"))
    assert replay(transcript, nowhere) == tutorial.count("\n$ ") > 0


def test_the_tutorial_goes_from_init_to_a_caught_mistake_in_five_commands():
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", PAGES[CHECKOUT / "docs/tutorial.md"])
    history, steps = blocks[0], blocks[1].split("$ ")[1:]
    assert "gitkb" not in history and "Knowledge:" not in history
    assert len(steps) == 5 and steps[0].startswith("gitkb init") and "[undoes-fix]" in steps[-1]


def test_one_command_installs_and_runs_the_demo(tmp_path, install_environment):
    clone = source_copy(tmp_path / "gitkb")
    assert "Flushed 3 lessons" in clone.run("sh", "-c", readme_block("gitkb demo"), env=install_environment).stdout


def test_the_first_steps_work_in_a_repository_that_has_never_met_gitkb(plain):
    plain.run("sh", "-ec", readme_block("gitkb init"))
    assert (plain.path / ".gitkb/site/index.html").exists() and "gitkb" in plain.read(".claude/settings.json")


def flags_of(parser):
    for action in parser._actions:
        yield from action.option_strings
        for choice in action.choices.values() if isinstance(action.choices, dict) else ():
            yield from flags_of(choice) if isinstance(choice, ArgumentParser) else ()


@pytest.mark.parametrize("command", SUMMARIES)
def test_every_command_and_flag_is_documented(command):
    assert re.search(f"(?m)^\\| `{command}\\b", PAGES[CHECKOUT / "docs/commands.md"])
    documented = {*re.findall(r"--[a-z][a-z-]*", "\n".join(PAGES.values())), "-h"}
    assert set(flags_of(load_command(command)[1])) - documented == set()


@pytest.mark.parametrize("record", ["Lesson", "Source", "Candidate", "Finding", "Hit"])
def test_every_key_of_a_record_is_documented(record):
    row = re.search(f"(?m)^\\| {record} \\|(.*)", PAGES[CHECKOUT / "docs/commands.md"])[1]
    keys = re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", row))
    assert keys == [field.name for field in dataclasses.fields(getattr(gitkb, record))]


def anchors_of(text):
    headings = (line.lstrip("# ") for _, line in unfenced_lines(text) if line.startswith("#"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", "\n".join(line for _, line in unfenced_lines(PAGES[page])))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / name).resolve() if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(PAGES[target])), f"{name}#{anchor}"
    assert page.name == "README.md" or f"docs/{page.name}" in README
