"""Reads reStructuredText with docutils. What Sphinx adds to the language is kept as text."""

import io
import re
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en
from docutils.writers.html5_polyglot import Writer

from gitkb.wiki.formats.extract import Article, from_html
from gitkb.wiki.web.errors import SourceError

MAX_CHARACTERS = 1_000_000
MAX_FAULTS = 1000
_SETTINGS = {
    # A source may read no file and no URL, and a docutils.conf may not allow it to.
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "embed_stylesheet": False,
    "warning_stream": False,
    "halt_level": 5,
    "traceback": True,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "strip_comments": True,
    "math_output": "LaTeX",
    "output_encoding": "unicode",
}
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "productionlist")
_UNSEEN_DIRECTIVES = "contents currentmodule highlight index tabularcolumns testcleanup testsetup toctree".split()
_PYTHON_ROLES = ("attr", "class", "const", "data", "exc", "func", "meth", "mod", "obj", "paramref")
_PROSE_ROLES = ("abbr", "dfn", "doc", "guilabel", "menuselection", "numref", "ref", "term")
_PROSE_LABELS = {"versionadded": "Added in version", "versionchanged": "Changed in version", "seealso": "See also"}


class _Faults(io.StringIO):
    """Counts docutils' complaints, each of which costs it a search through the rest of a paragraph."""

    count = 0

    def write(self, text: str) -> int:
        self.count += 1
        if self.count > MAX_FAULTS:
            raise SourceError(f"its markup has over {MAX_FAULTS:,} faults")
        return len(text)


class _SphinxDirective(Directive):  # type: ignore[misc]  # docutils ships no types
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        head = "".join(self.arguments).replace("\\\n", " ")
        if name in _UNSEEN_DIRECTIVES:
            return []
        if name in _CODE_DIRECTIVES and self.content:
            language = re.split(r"\s", head)[0]
            return [nodes.literal_block("", "\n".join(self.content), classes=[f"lang-{language}"])]
        body = nodes.container()
        self.state.nested_parse(self.content, self.content_offset, body)
        if name in _PROSE_LABELS or name.startswith("deprecated"):
            remark = re.sub(r"\A([\d.]+)\s", r"\1: ", head)
            words, _ = self.state.inline_text(f"{_PROSE_LABELS.get(name, 'Deprecated')} {remark}", self.lineno)
            return [nodes.paragraph("", "", *words), body]
        item = nodes.definition_list_item("", nodes.term("", f"{self.name} {head}"), nodes.definition("", body))
        return [nodes.definition_list("", item)]


def _sphinx_role(name: str, source: str, text: str, *_: Any, **__: Any) -> tuple[list[nodes.Node], list[Any]]:
    words = re.sub(r"(?s)(?<=\S)\s+<[^<>]*>$", "", nodes.unescape(text)).lstrip("!")
    if name.lower().removeprefix("py:") in _PYTHON_ROLES:
        words = words.lstrip("~.")  # These tell Sphinx how to look the name up and show it.
    return [nodes.Text(words) if name.lower() in _PROSE_ROLES else nodes.literal(source, words)], []


def from_rst(text: str, name: str) -> Article:
    if len(text) > MAX_CHARACTERS:
        raise SourceError(f"{name} is too large: the limit for reStructuredText is {MAX_CHARACTERS:,} characters")
    _register_unknown_names(text)
    try:
        document = publish_doctree(text, settings_overrides=_SETTINGS | {"warning_stream": _Faults()})
        _tidy(document)
        html = publish_from_doctree(document, writer=Writer(), settings_overrides=_SETTINGS | {"report_level": 5})
    except Exception as error:  # docutils has no one error for input that defeats it, such as deep nesting
        raise SourceError(f"cannot read {name} as reStructuredText: {error}") from error
    title = document.next_node(nodes.title)
    return Article(title.astext() if title else "", from_html(html, name, is_all_text=True).text)


def _register_unknown_names(text: str) -> None:
    for name in set(re.findall(r"\.\. +([\w:.+-]{1,60}?) ?::", text.lower())):
        # `class` is a Python class to Sphinx, and a style to docutils.
        if name not in en.directives or name in (*_CODE_DIRECTIVES, *_UNSEEN_DIRECTIVES, "class"):
            directives.register_directive(name, _SphinxDirective)
    for name in set(re.findall(r":([\w:.+-]{1,60}):`", text.lower())):
        if name not in en.roles:
            roles.register_local_role(name, _sphinx_role)


def _tidy(document: nodes.document) -> None:
    """Leaves what docutils could not parse as it was written, and has the writer mark code as code."""
    for literal in document.findall(nodes.literal):
        literal["classes"] = ["code"]
    for message in list(document.findall(nodes.system_message)):
        message.parent.replace(message, list(message.findall(nodes.literal_block)))
    for fault in list(document.findall(nodes.problematic)):
        fault.parent.replace(fault, nodes.Text(fault.astext()))
    for image in list(document.findall(nodes.image)):  # The writer would read one that asks to be embedded.
        image.parent.replace(image, nodes.Text(""))
