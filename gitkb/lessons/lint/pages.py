"""Rules that look at one page at a time."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gitkb.errors import GitkbError
from gitkb.lessons.lint.scope import File, Scope
from gitkb.lessons.pages.placeholders import PLACEHOLDER
from gitkb.lessons.syntax.guards import checked_guard
from gitkb.store.config import PHASES, SEVERITIES, TYPES
from gitkb.store.files import size_label
from gitkb.store.lint import Problem
from gitkb.store.mirror import MAX_PAGE_BYTES
from gitkb.store.pages import guards_in, listed, stem_of
from gitkb.text.keys import ID_PATTERN
from gitkb.text.markdown import unescaped, unfenced_lines, without_code_spans
from gitkb.text.secrets import find_secrets, redact

_REQUIRED = ("type", "category", "title")
_TEXT_FIELDS = (*_REQUIRED, "discovered_phase", "should_detect_at", "severity", "last_verified", "source")
_LIST_FIELDS = ("lessons", "keywords", "paths", "guards", "phases")
_JINJA_LEFTOVER = r"\{\{ *[a-z_]\w{0,63}(?: *\| *\w{1,32})* *\}\}"

# The key at fault, a message and a hint.
_Fault = tuple[str, str, str]


def size(scope: Scope) -> Iterator[Problem]:
    for path, data in scope.contents.items():
        if data is None:
            message = f"skipped, as it is unreadable or over the limit of {size_label(MAX_PAGE_BYTES)}"
            yield Problem(path, message, hint="split the file")


def front_matter(scope: Scope) -> Iterator[Problem]:
    for file in scope.page_files:
        if file.error:
            yield Problem(file.path, redact(file.error.message), file.error.line, file.error.hint or "mend the YAML")
        elif not file.document or file.document.meta is None:
            hint = "start the file with type, category and title between two lines of ---"
            yield Problem(file.path, "the page has no front matter", 1, hint, file.severity)
        else:
            for key, message, hint in _field_faults(file, file.document.meta, scope.config.categories):
                yield Problem(file.path, redact(message), file.document.line_of(key), hint, file.severity)


def _field_faults(file: File, meta: dict[str, Any], categories: Sequence[str]) -> Iterator[_Fault]:
    if not file.severity:  # A page that predates gitkb's rules may leave these out.
        yield from _missing_fields(meta)
    yield from _wrong_shapes(meta)
    yield from _unknown_choices(meta, categories)
    yield from _malformed_values(meta)


def _missing_fields(meta: dict[str, Any]) -> Iterator[_Fault]:
    for key in _REQUIRED:
        if not str(meta.get(key) or "").strip():
            yield key, f"'{key}' is missing", f"add a line '{key}: ...' to the front matter"


def _wrong_shapes(meta: dict[str, Any]) -> Iterator[_Fault]:
    for key in _TEXT_FIELDS:
        if not isinstance(meta.get(key), str | None):
            yield key, f"'{key}' must be text", "put the value in quotes"
    for key in _LIST_FIELDS:
        value = meta.get(key)
        if isinstance(value, dict) or (isinstance(value, list) and not all(isinstance(item, str) for item in value)):
            yield key, f"'{key}' must be a list of text", f"write it as {key}: [first, second]"


def _unknown_choices(meta: dict[str, Any], categories: Sequence[str]) -> Iterator[_Fault]:
    single_choices = {"type": TYPES, "category": categories, "severity": SEVERITIES}
    phase_choices = dict.fromkeys(("phases", "discovered_phase", "should_detect_at"), PHASES)
    for key, choices in (single_choices | phase_choices).items():
        given = meta.get(key)
        is_one_value = key in single_choices and isinstance(given, str)
        values = [str(given).strip()] if given and is_one_value else listed(given)
        for value in values:
            if value.lower() not in choices:
                yield key, f"'{value[:80]}' is not a valid {key.removesuffix('s')}", f"use one of: {', '.join(choices)}"


def _malformed_values(meta: dict[str, Any]) -> Iterator[_Fault]:
    for id_ in listed(meta.get("lessons")):
        if not re.fullmatch(ID_PATTERN, id_.lower()):
            yield "lessons", f"'{id_[:80]}' is not a lesson's id", "an id is k and 12 hex digits"
    sources = meta.get("sources") or []
    if not isinstance(sources, list) or not all(isinstance(source, dict | str) for source in sources):
        yield "sources", "'sources' must be a list", "start each source with '- '"
    verified = meta.get("last_verified")
    if isinstance(verified, str) and verified.strip() and not _is_date(verified):
        yield "last_verified", f"'{verified[:80]}' is not a date", "write it as YYYY-MM-DD"


def _is_date(text: str) -> bool:
    from datetime import date

    try:
        date.fromisoformat(text.strip())
    except ValueError:
        return False
    return True


def file_name(scope: Scope) -> Iterator[Problem]:
    for file in scope.page_files:
        meta = (file.document and file.document.meta) or {}
        stem = stem_of(file.path).lower()
        kind = str(meta.get("type") or stem.partition("-")[0]).strip().lower()
        category = str(meta.get("category")).strip().lower()
        # A wrong type or category is the front matter's fault, and is reported there.
        if category in scope.config.categories and (kind in TYPES or "type" not in meta):
            prefix = f"{kind if kind in TYPES else 'TYPE'}-{category}-"
            if not stem.startswith(prefix) or stem == prefix:
                message = "the file's name does not match its type and category"
                yield Problem(file.path, message, 1, f"name it {prefix}NAME.md, or mend the metadata", file.severity)


def placeholders(scope: Scope) -> Iterator[Problem]:
    for file in scope.page_files:
        if "{{" not in file.text or not file.document:
            continue
        meta, first = file.document.meta or {}, file.document.body_line
        # A lesson may be about a placeholder.
        quoted = str(meta.get("sources"))
        lines = [(file.document.line_of("title"), str(meta.get("title")))]
        for number, line in enumerate(file.document.body.split("\n"), first):
            if re.fullmatch(PLACEHOLDER, line.strip()) and not meta.get("lessons"):
                lines.append((number, line))  # Alone on its line, it is left over even inside a code block.
        lines += [(first + number, without_code_spans(line)) for number, line in unfenced_lines(file.document.body)]
        for number, line in dict(lines).items():
            found = re.search(f"{PLACEHOLDER}|{_JINJA_LEFTOVER}", line)
            if found and found[0] not in quoted:
                hint = "fill it in or delete the line; if it is meant, put it in backticks"
                yield Problem(file.path, f"the placeholder {found[0]} is left over", number, hint, file.severity)


def broken_links(scope: Scope) -> Iterator[Problem]:
    for file in scope.page_files:
        if not file.document or ("](" not in file.text and "]:" not in file.text):
            continue
        from gitkb.lessons.pages.links import linked_files

        for number, target, path in linked_files(file.path, file.document.body):
            if path.lower().endswith(".md") and not path.startswith("..") and not scope.exists(path):
                message, hint = f"the link to {target} leads nowhere", "point it at a page that exists"
                yield Problem(file.path, message, file.document.body_line + number, hint, file.severity)


def invalid_guards(scope: Scope) -> Iterator[Problem]:
    for file in scope.page_files:
        if not file.document or not file.document.meta:
            continue
        for key in ("guards", "guard"):
            for written in guards_in(file.document.meta.get(key)):
                try:
                    checked_guard(written)
                except GitkbError as error:
                    yield Problem(file.path, error.message, file.document.line_of(key), error.hint)


def secrets(scope: Scope) -> Iterator[Problem]:
    for file in (*scope.page_files, *scope.skill_files):
        for secret in find_secrets(unescaped(file.text)):
            yield Problem(file.path, f"this holds a secret ({secret.kind})", secret.line, "remove it, and revoke it")
