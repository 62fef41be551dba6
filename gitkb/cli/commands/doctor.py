"""Find what silently stops capture, and say how to mend it. It changes nothing, and exits 1 on any error."""

from argparse import ArgumentParser, Namespace

from gitkb.agents.settings import agent_settings
from gitkb.agents.setup.checks import AGENT_RULES
from gitkb.cli.findings import show_findings
from gitkb.cli.output import Output
from gitkb.explore.workspace.settings import read_settings
from gitkb.githooks.doctor import diagnose
from gitkb.recall.settings import recall_settings
from gitkb.store.lint import run_rules
from gitkb.store.project import Project
from gitkb.wiki.settings import load_settings


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: Namespace, out: Output) -> int:
    project = Project.open(reporter=out)
    findings = diagnose(project, _read_every_table) + run_rules(AGENT_RULES, project)
    if not findings and not out.json:
        out.say("All is well: the hooks reach gitkb, and nothing keeps lessons from their pages.")
    return show_findings(findings, out)


def _read_every_table(project: Project) -> None:
    recall_settings(project)
    agent_settings(project)
    load_settings(project.config)
    read_settings(project.config)
