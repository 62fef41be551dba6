"""Renders Jinja2 templates. A repository's own may replace the shipped ones, so all run in the sandbox."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any

from gitkb.bundled import bundled
from gitkb.errors import GitkbError
from gitkb.git.memo import once_per_state
from gitkb.store.files import size_label
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.project import Project
from gitkb.text import markdown

if TYPE_CHECKING:
    import jinja2

MAX_TEMPLATE_BYTES = 256 << 10
_MAX_RANGE = 1000
_MAX_LOOP_STEPS = 100_000
_COUNTING_FILTER = "counted"
_STEP_COUNTER = "step counter"  # Not a name that a template can spell.


def render_template(project: Project, name: str, values: Mapping[str, Any]) -> str:
    """Renders the project's `name` if it has one that works, else (with a warning) the shipped one.

    Nothing is escaped for you: use the filters `inline`, `cell`, `code`, `code_block` and `prose`.
    """
    source = override_of(project, name)
    if source is not None:
        try:
            return render_source(source, values)
        except Exception as error:  # A template is a program, and can fail in any way that one can.
            line = f":{error.lineno}" if hasattr(error, "lineno") else ""
            project.reporter.warn(f"{project.config.templates_dir}/{name}{line}: {error}; using the built-in template")
    return render_source(_shipped(name), values)


@once_per_state
def override_of(project: Project, name: str) -> str | None:
    """Returns the project's own template of this name, if it has one."""
    try:
        return project.read_text(f"{project.config.templates_dir}/{name}", MAX_TEMPLATE_BYTES)
    except (GitkbError, OSError) as error:
        project.reporter.warn(f"{error}; using the built-in template")
        return None


def render_source(source: str, values: Mapping[str, Any]) -> str:
    pieces = []
    size = 0
    for piece in _compiled(source).generate({**values, _STEP_COUNTER: count(1)}):
        size += len(piece)
        if size > MAX_PAGE_BYTES:
            raise GitkbError(f"the template's output is over the limit of {size_label(MAX_PAGE_BYTES)}")
        pieces.append(piece)
    return markdown.tidy("".join(pieces))


@cache
def _shipped(name: str) -> str:
    return bundled(f"templates/{name}").read_text(encoding="utf-8")


@cache
def _compiled(source: str) -> "jinja2.Template":
    """Sends the items of every loop through the filter that counts steps, so that no template runs for ever."""
    from jinja2 import nodes

    environment = _sandbox()
    tree = environment.parse(source)
    for loop in list(tree.find_all(nodes.For)):
        loop.iter = nodes.Filter(loop.iter, _COUNTING_FILTER, [], [], None, None, lineno=loop.lineno)
    tree.set_environment(environment)
    return environment.from_string(tree)


@cache
def _sandbox() -> "jinja2.Environment":
    import jinja2
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class Sandbox(ImmutableSandboxedEnvironment):
        # Either could fill the memory in one step.
        intercepted_binops = frozenset(["*", "**"])

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
            raise jinja2.TemplateError(f"templates may not use the {operator} operator")

    @jinja2.pass_context
    def count_steps(context: Any, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            if next(context[_STEP_COUNTER]) > _MAX_LOOP_STEPS:
                raise jinja2.TemplateError(f"the template's loops are over the limit of {_MAX_LOOP_STEPS:,} steps")
            yield item

    environment = Sandbox(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.globals["range"] = lambda *bounds: range(*bounds)[:_MAX_RANGE]
    del environment.globals["lipsum"]
    environment.filters[_COUNTING_FILTER] = count_steps
    for escape in (markdown.inline, markdown.cell, markdown.code, markdown.code_block, markdown.prose):
        environment.filters[escape.__name__] = escape
    return environment
