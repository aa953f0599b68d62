"""Spells JSON data as TOML on one line, so that it can also stand in a comment."""

from __future__ import annotations

import json
import re


class Variable(str):
    """The name of an environment variable that stands in for a value."""


def toml_value(value: object) -> str:
    if isinstance(value, Variable):
        return f'"${{{value}}}"'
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
