"""`.gitkb/config.toml`. It is tracked, so it names no command and no path outside the repository."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeVar

from gitkb.errors import GitkbError

CONFIG_PATH = ".gitkb/config.toml"
DEFAULT_PAGES_DIR = "knowledge"
DISCARDS_DIR = ".gitkb/discarded"
SDD_FOLDERS = (".claude/sdd", ".sdd")
# How the path of each rule file that `agent export` writes begins.
RULE_PREFIXES = {
    "claude": ".claude/rules/gitkb-",
    "cursor": ".cursor/rules/gitkb-",
    "copilot": ".github/instructions/gitkb-",
}
MAX_CONFIG_BYTES = 256 << 10
_MAX_KEY_PARTS = 64
_MAX_SUBJECT_LENGTH = 100  # commitlint's conventional limit, which a page's name can pass.
FORMAT = 1

TYPES = ("pattern", "incident", "reference")
PHASES = ("specifications", "design", "tasks", "impl")
SEVERITIES = ("critical", "high", "medium", "low")
CATEGORIES = ("state", "api", "async", "data", "security", "integration")
# Tables that a feature reads for itself, with `Config.section`.
FEATURE_TABLES = ("skills", "recall", "agent", "wiki", "explore")
_SUBJECTS = (
    *("flush", "flush_wave", "recover", "capture", "add"),
    *("review", "edit", "discard", "fold", "approve", "reject"),
)

Settings = TypeVar("Settings")
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class ConfigError(GitkbError):
    """A mistake on one line of the config."""

    def __init__(self, line: int, problem: str, hint: str | None = None) -> None:
        super().__init__(f"{CONFIG_PATH}:{line}: {problem}", hint)
        self.line = line
        self.problem = problem

    def __reduce__(self) -> tuple[type["ConfigError"], tuple[int, str, str | None]]:
        """Lets the error cross a process pool, as its base class can."""
        return ConfigError, (self.line, self.problem, self.hint)


class ConfigFile(NamedTuple):
    """The parsed file with its text, so that an error can name the line."""

    text: str = ""
    tables: Mapping[str, Any] = {}

    def error(self, key: str, problem: str, hint: str | None = None) -> ConfigError:
        """`key` is dotted for a key inside a table."""
        lines, number = self.text.lower().split("\n"), 0
        for part in key.lower().split("."):
            start = re.compile(rf"""(?:^[\s\[]*|[.{{,] ?)["']?{re.escape(part)}["']?\s*[=\].]""")
            number = next((n for n in range(number, len(lines)) if start.search(lines[n])), number)
        return ConfigError(number + 1, f"'{key}' {problem}", hint)

    def checked(self, table: object, defaults: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
        """Gives the table's values, each known and of its default's type."""
        if not isinstance(table, dict):
            raise self.error(prefix.rstrip("."), "must be a table")
        values = {}
        for spelled, value in table.items():
            key = spelled.lower()
            if key not in defaults:
                raise self.unknown(prefix + spelled, defaults)
            values[key] = self._typed(prefix + spelled, value, defaults[key])
        return values

    def unknown(self, key: str, known: Collection[str]) -> ConfigError:
        from difflib import get_close_matches

        close = get_close_matches(key.rpartition(".")[2].lower(), known, 1)
        hint = f"did you mean '{close[0]}'?" if close else f"the settings are: {', '.join(known)}"
        return self.error(key, "is not a setting", hint)

    def _typed(self, key: str, value: object, default: object) -> object:
        if isinstance(default, tuple):
            if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
                raise self.error(key, 'must be a list of text, such as ["a", "b"]')
            return tuple(item.strip() for item in value)
        if isinstance(default, dict):
            if not isinstance(value, dict):
                raise self.error(key, "must be a table whose values are text")
            return {name: self._typed(f"{key}.{name}", item, "") for name, item in value.items()}
        if type(value) is not type(default) and (type(value), type(default)) != (int, float):
            raise self.error(key, f"must be {_KIND_NAMES[type(default)]}")
        return value.strip() if isinstance(value, str) else value

    def path(self, key: str, value: str) -> str:
        """Gives a path from the config, normalised, and refused unless it stays inside the work tree."""
        parts = [part for part in value.replace("\\", "/").split("/") if part not in ("", ".")]
        escapes = re.match(r"[/\\~]|\w:", value) or {"..", ".git"} & {part.lower() for part in parts}
        if escapes or not parts or not value.isprintable():
            raise self.error(key, f"must be a path inside the repository, not {value!r}")
        return "/".join(parts)


class Config(NamedTuple):
    format: int = FORMAT
    pages_dir: str = DEFAULT_PAGES_DIR
    buffer: str = ".gitkb/buffer.md"
    templates_dir: str = ".gitkb/templates"
    skill_dirs: tuple[str, ...] = (".claude/skills",)
    categories: tuple[str, ...] = CATEGORIES
    excerpts: bool = True
    reserved_prefixes: tuple[str, ...] = ("sdd-",)
    allowed_skills: tuple[str, ...] = ()
    trailers: Mapping[str, str] = {}
    subjects: Mapping[str, str] = {}
    file: ConfigFile = ConfigFile()

    def section(self, name: str, settings: type[Settings]) -> Settings:
        """Gives a feature's table, read into a NamedTuple whose defaults give the keys and their types."""
        defaults = settings._field_defaults  # type: ignore[attr-defined]
        return settings(**self.file.checked(self.file.tables.get(name, {}), defaults, f"{name}."))

    def subject(self, operation: str, default: str, **fields: object) -> str:
        """Gives the commit subject for an operation, with each `{field}` filled in."""
        template = self.subjects.get(operation) or default
        subject = " ".join(re.sub(r"\{(\w+)\}", lambda name: str(fields.get(name[1], name[0])), template).split())
        if template == default and len(subject) > _MAX_SUBJECT_LENGTH:
            return subject[: _MAX_SUBJECT_LENGTH - 1] + "…"
        return subject

    def reserved_prefix_of(self, skill: str) -> str | None:
        name = skill.lower()
        if name in self.allowed_skills:
            return None
        return next((prefix for prefix in self.reserved_prefixes if prefix and name.startswith(prefix)), None)


def parse_config(text: str) -> Config:
    if [line for line in text.split("\n") if line and line[0] != "#"] == [f"format = {FORMAT}"]:
        return Config()  # As `init` wrote it, and importing the parser costs most of a Python start.
    import tomllib

    # The parser's time and memory grow with the square of a key's parts.
    long_key = re.search(rf"""(?:\. *+[\w"'-]++ *+){{{_MAX_KEY_PARTS}}}""", text)
    if long_key:
        line = text.count("\n", 0, long_key.start()) + 1
        raise ConfigError(line, f"a dotted key is over the limit of {_MAX_KEY_PARTS} parts")
    try:
        tables = {key.lower(): value for key, value in tomllib.loads(text).items()}
    except (ValueError, RecursionError) as error:
        raise _syntax_error(text, error) from error
    file = ConfigFile(text, tables)
    # Before anything else: a newer format may hold keys that this version would call mistakes.
    version = tables.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise file.error("format", f"is {version}, newer than this gitkb reads ({FORMAT})", hint="upgrade gitkb")
    defaults = {key: value for key, value in Config._field_defaults.items() if key != "file"}
    own = {key: value for key, value in tables.items() if key not in FEATURE_TABLES}
    config = Config(**file.checked(own, defaults), file=file)
    _refuse_bad_values(config)
    return _normalised(config)


def _syntax_error(text: str, error: Exception) -> ConfigError:
    lines = text.rstrip("\n").split("\n")
    at_line = re.search(r"at line (\d+)", str(error))
    number = min(int(at_line[1]), len(lines)) if at_line else len(lines)
    problem = str(error).partition(" (at ")[0]
    return ConfigError(number, f"not valid TOML ({problem}): {lines[number - 1].strip()[:80]}")


def _refuse_bad_values(config: Config) -> None:
    file = config.file
    if config.format < 1:
        raise file.error("format", f"must be {FORMAT}")
    if not config.buffer.lower().endswith(".md"):
        raise file.error("buffer", "must name a Markdown file")
    if not config.skill_dirs:
        raise file.error("skill_dirs", "must name at least one folder")
    for category in config.categories:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9-]{0,31}", category):
            raise file.error("categories", f"holds {category!r}", hint="use up to 32 letters, digits and hyphens")
    for key, kind in config.trailers.items():
        if not re.fullmatch("[A-Za-z][A-Za-z0-9-]{0,63}", key) or kind.strip().lower() not in TYPES:
            raise file.error(f"trailers.{key}", f"must map a trailer's key to one of: {', '.join(TYPES)}")
    for key in config.subjects:
        if key.lower() not in _SUBJECTS and not key.lower().startswith(("wiki-", "explore-")):
            raise file.unknown(f"subjects.{key}", _SUBJECTS)


def _normalised(config: Config) -> Config:
    file = config.file
    pages_dir = file.path("pages_dir", config.pages_dir)
    buffer = file.path("buffer", config.buffer)
    if buffer.startswith(f"{pages_dir}/"):
        raise file.error("buffer" if "buffer" in file.tables else "pages_dir", "puts the buffer among the pages")
    return config._replace(
        pages_dir=pages_dir,
        buffer=buffer,
        templates_dir=file.path("templates_dir", config.templates_dir),
        skill_dirs=tuple(file.path("skill_dirs", folder) for folder in config.skill_dirs),
        categories=tuple(dict.fromkeys([*CATEGORIES, *map(str.lower, config.categories)])),
        reserved_prefixes=tuple(map(str.lower, config.reserved_prefixes)),
        allowed_skills=tuple(map(str.lower, config.allowed_skills)),
        trailers={key.lower(): kind.strip().lower() for key, kind in config.trailers.items()},
        subjects={key.lower(): subject for key, subject in config.subjects.items()},
    )
