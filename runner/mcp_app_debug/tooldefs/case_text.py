"""Spells a case for mcp-app-debug.toml. Each value takes one line, so it can also stand in a comment."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from mcp_app_debug.config.cases import NULL, TO_FILL_IN, Lookup, without
from mcp_app_debug.protocol.names import JsonObject
from mcp_app_debug.tooldefs.definitions import allows_null, entries_for, referred_to
from mcp_app_debug.util.text import clip, whole_sentences

_WIDTH = 100
_LONGEST_REMARK = 160
_MOST_OPTIONAL = 10


class Variable(str):
    """The name of an environment variable that stands in for a value."""


class AsWritten(str):
    """A text as a config has it, in which `${NAME}` is a variable."""


def case_text(tool: JsonObject, arguments: JsonObject, lookups: Mapping[str, Lookup] | None = None) -> str:
    """A case to paste: two lines, or a line for each argument where they are too long for one.

    An argument with a lookup is written as that lookup, since its value may be another in the next run.
    """
    arguments = _nulls_spelt(without(arguments, lookups or {}))
    lines = [f"arguments = {toml_value(arguments)}"]
    if len(lines[0]) > _WIDTH:
        lines = [f"arguments.{toml_key(key)} = {toml_value(value)}" for key, value in arguments.items()]
    if lookups and not arguments:
        lines = []
    return "\n".join([_heading(tool), *lines, *map(_lookup_line, (lookups or {}).items())])


def _nulls_spelt(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _nulls_spelt(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_nulls_spelt(item) for item in value]
    return NULL if value is None else value


def case_to_fill_in(
    tool: JsonObject, lookups: Mapping[str, Lookup], is_demanded: Callable[[str], bool] = lambda _: False
) -> str:
    """A line for each parameter, under its description. The optional ones are comments."""
    root = tool.get("inputSchema")
    needed: list[str] = []
    optional: list[str] = []
    for path, schema, is_required in _parameters(root, root, ()):
        name, key = ".".join(path), ".".join(map(toml_key, path))
        described = schema.get("description") or " ".join(entries_for(name, str(tool.get("description", ""))))
        said = whole_sentences(_printable(str(described)), _LONGEST_REMARK)
        line = f"arguments.{key} = {toml_value(f'{TO_FILL_IN}{_kind_of(schema, root)}>')}"
        if is_required and allows_null(schema):
            line += f'  # or "{NULL}"'
        if name in lookups:
            line = _lookup_line((name, lookups[name]))
        if is_required or name in lookups or is_demanded(name):
            needed += [f"# {said}", line] if said else [line]
        else:
            optional.append(f"# {line}  # {said}" if said else f"# {line}")
    if len(optional) > _MOST_OPTIONAL:
        optional[_MOST_OPTIONAL:] = [f"# And {len(optional) - _MOST_OPTIONAL:,} more."]
    if optional:
        optional.insert(0, "# Optional:")
    return "\n".join([_heading(tool), *needed, *optional])


def _parameters(
    written: object, root: object, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], JsonObject, bool]]:
    """A required object at the top stands for its own parameters."""
    schema = _plain(written, root)
    properties, required = schema.get("properties"), schema.get("required")
    if not isinstance(properties, dict):
        return
    for name, given in properties.items():
        part = _plain(given, root)
        is_required = isinstance(required, list) and name in required
        if is_required and not path and part.get("properties") and part.get("required"):
            yield from _parameters(part, root, (name,))
        else:
            yield (*path, name), part, is_required


def _plain(schema: object, root: object) -> JsonObject:
    if not isinstance(schema, dict):
        return {}
    choices = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(choices, list):
        real = (it for it in choices if isinstance(it, dict) and it.get("type") != "null")
        schema = next(real, {}) | schema
    return dict((referred_to(schema, root) or {}) | schema)


def _kind_of(schema: JsonObject, root: object) -> str:
    if isinstance(choices := schema.get("enum"), list):
        return _one_line("one of " + ", ".join(map(str, choices)))
    if schema.get("type") == "array":
        return f"list of {_kind_of(_plain(schema.get('items'), root) | {'items': None}, root)}"
    if isinstance(properties := schema.get("properties"), dict) and properties:
        return _one_line(f"table with {', '.join(properties)}")
    kind = schema.get("format") or schema.get("type")
    return _one_line(kind) if isinstance(kind, str) else "value"


def _one_line(text: str) -> str:
    return clip(_printable(text), _LONGEST_REMARK)


def _printable(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text[:1000]).split())


def _heading(tool: JsonObject) -> str:
    return f"[[cases.{toml_key(str(tool.get('name', '')))}]]"


def _lookup_line(entry: tuple[str, Lookup]) -> str:
    name, lookup = entry
    return f"arguments_from.{toml_key(name)} = {toml_value(lookup.model_dump(exclude_defaults=True))}"


def case_with_steps(
    tool: JsonObject,
    arguments: JsonObject,
    keys: JsonObject,
    steps: list[JsonObject],
    lookups: Mapping[str, Lookup] | None = None,
) -> str:
    lines = [
        case_text(tool, arguments, lookups),
        *(f"{key} = {toml_value(value)}" for key, value in keys.items()),
    ]
    listed = ["steps = [", *(f"  {toml_value(step)}," for step in steps), "]"]
    return "\n".join([*lines, *(listed if steps else [])])


def toml_value(value: object) -> str:
    if isinstance(value, Variable):
        return f'"${{{value}}}"'
    if isinstance(value, AsWritten):
        return _quoted(value)
    if isinstance(value, str):
        return _quoted(value.replace("${", "$${"))
    if isinstance(value, dict):
        pairs = [f"{toml_key(key)} = {toml_value(item)}" for key, item in value.items() if item is not None]
        return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(toml_value(item) for item in value if item is not None)}]"
    return json.dumps(value) if isinstance(value, bool) else repr(value)


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _quoted(key)


def _quoted(text: str) -> str:
    quoted = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in quoted)


def holds_null(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_null, value.values() if isinstance(value, dict) else value))
    return value is None
