"""A program or script written against a release keeps working. Later versions may only add."""

import json
import runpy
from pathlib import Path

import pytest

import gitkb


@pytest.fixture
def released(release):
    return json.loads((release / "interface.json").read_bytes())


@pytest.fixture(scope="module")
def today():
    script = runpy.run_path(str(Path(__file__).with_name("interface.py")))
    return script["describe"]()


def test_every_export_is_still_there(released):
    for name in released["exports"]:
        assert name in gitkb.__all__ and hasattr(gitkb, name)


def test_every_record_starts_with_its_released_fields(released, today):
    for name, fields in released["records"].items():
        assert today["records"][name][: len(fields)] == fields


def test_every_method_takes_its_released_arguments_and_needs_no_others(released, today):
    for name, before in released["methods"].items():
        after = today["methods"][name]
        assert after["positional"][: len(before["positional"])] == before["positional"], name
        old = {*before["positional"], *before["keyword"]}
        new = {*after["positional"], *after["keyword"]}
        assert old <= new, name
        for added in new - old:
            assert "=" in added or added.startswith("*"), f"{name} needs {added}"


def test_every_command_keeps_its_flags(released, today):
    for command, flags in released["commands"].items():
        assert set(flags.split()) <= set(today["commands"][command].split()), command
