"""Changes the text of the config, and keeps its comments and layout. Import it late, since tomlkit loads slowly."""

from collections.abc import Iterable, Mapping

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gitkb.errors import GitkbError
from gitkb.store.config import CONFIG_PATH


def with_settings(text: str, table_name: str, settings: Mapping[str, str | list[str]]) -> str:
    """Sets keys of one table, which is added if it is missing."""
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise GitkbError(f"cannot edit {CONFIG_PATH}: {error}", hint="make the change by hand") from error
    table_name = _as_spelled(table_name, document)
    if table_name not in document:
        document[table_name] = tomlkit.table()
    table = document[table_name]
    if not isinstance(table, dict):
        raise GitkbError(f"{CONFIG_PATH}: '{table_name}' must be a table")
    for key, value in settings.items():
        table[_as_spelled(key, table)] = value
    return document.as_string()


def with_defaults_replaced(template: str, settings: Mapping[str, str]) -> str:
    """Puts each setting in the place of the comment that shows its default, as in `# key = "default"`."""
    document = tomlkit.document()
    for key, item in tomlkit.parse(template).body:
        commented_key = item.as_string().removeprefix("# ").partition(" = ")[0]
        if key is None and commented_key in settings:
            document.append(commented_key, settings[commented_key])
        else:
            document.append(key, item)
    return document.as_string()


def _as_spelled(name: str, existing_names: Iterable[str]) -> str:
    """Finds the file's own spelling of a name, since gitkb reads names in any letter case."""
    for existing in existing_names:
        if existing.lower() == name:
            return existing
    return name
