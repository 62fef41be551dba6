"""Describes what programs and scripts can rely on. Run as a script, it prints that for the gitkb that is installed."""

import dataclasses
import inspect
import json
import re
import subprocess
import sys

import gitkb
from gitkb.cli.parser import load_command


def describe():
    return {"exports": gitkb.__all__, "records": records(), "methods": methods(), "commands": commands()}


def records():
    """Gives the fields of each exported dataclass, in order."""
    fields = {}
    for name in gitkb.__all__:
        value = getattr(gitkb, name)
        if dataclasses.is_dataclass(value):
            fields[name] = [field.name for field in dataclasses.fields(value)]
    return fields


def methods():
    """Gives the parameters of each public method. A property has none."""
    described = {}
    for name in gitkb.__all__:
        owner = getattr(gitkb, name)
        if not inspect.isclass(owner):
            continue
        for attribute in vars(owner):
            is_constructor = attribute == "__init__" and not dataclasses.is_dataclass(owner)
            if attribute.startswith("_") and not is_constructor:
                continue
            member = getattr(owner, attribute)
            if inspect.isroutine(member):
                described[f"{name}.{attribute}"] = _parameters(member)
            elif isinstance(member, property):
                described[f"{name}.{attribute}"] = {"positional": [], "keyword": []}
    return described


def _parameters(method):
    parameters = {"positional": [], "keyword": []}
    for parameter in inspect.signature(method).parameters.values():
        kind = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else "positional"
        parameters[kind].append(str(parameter.replace(annotation=parameter.empty)))
    return parameters


def commands():
    """Gives the flags of each command and subcommand, separated by spaces."""
    flags = {}
    usage = subprocess.check_output([sys.executable, "-P", "-m", "gitkb", "--help"], text=True)
    for name in re.findall(r"(?m)^ +([a-z]+) {2,}\S", usage):
        _, parser = load_command(name)
        flags.update(_flags(name, parser))
    return flags


def _flags(command, parser):
    own = []
    for action in parser._actions:
        own += action.option_strings
        if action.nargs == "A...":
            for name, subparser in action.choices.items():
                yield from _flags(f"{command} {name}", subparser)
    yield command, " ".join(own)


if __name__ == "__main__":
    print(json.dumps(describe()))
