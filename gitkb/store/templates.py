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
_STEPS = "steps taken"  # Not a name that a template can spell.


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
    try:
        return project.read_text(f"{project.config.templates_dir}/{name}", MAX_TEMPLATE_BYTES)
    except (GitkbError, OSError) as error:
        project.reporter.warn(f"{error}; using the built-in template")
        return None


def render_source(source: str, values: Mapping[str, Any]) -> str:
    pieces, size = [], 0
    for piece in _compiled(source).generate({**values, _STEPS: count(1)}):
        if (size := size + len(piece)) > MAX_PAGE_BYTES:
            raise GitkbError(f"the template's output is over the limit of {size_label(MAX_PAGE_BYTES)}")
        pieces.append(piece)
    return markdown.tidy("".join(pieces))


@cache
def _shipped(name: str) -> str:
    return bundled(f"templates/{name}").read_text(encoding="utf-8")


@cache
def _compiled(source: str) -> "jinja2.Template":
    import jinja2
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class Sandbox(ImmutableSandboxedEnvironment):
        # Either could fill the memory in one step.
        intercepted_binops = frozenset(["*", "**"])

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
            raise jinja2.TemplateError(f"templates may not use the {operator} operator")

    @jinja2.pass_context
    def counted(context: Any, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            if next(context[_STEPS]) > _MAX_LOOP_STEPS:
                raise jinja2.TemplateError(f"the template's loops are over the limit of {_MAX_LOOP_STEPS:,} steps")
            yield item

    environment = Sandbox(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.globals["range"] = lambda *bounds: range(*bounds)[:_MAX_RANGE]
    del environment.globals["lipsum"]
    filters = (markdown.inline, markdown.cell, markdown.code, markdown.code_block, markdown.prose, counted)
    environment.filters.update({function.__name__: function for function in filters})
    tree = environment.parse(source)
    for loop in list(tree.find_all(jinja2.nodes.For)):
        loop.iter = jinja2.nodes.Filter(loop.iter, counted.__name__, [], [], None, None, lineno=loop.lineno)
    return environment.from_string(tree.set_environment(environment))  # type: ignore[arg-type]
