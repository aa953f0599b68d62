"""Reads files that people write, and says where one is wrong."""

from __future__ import annotations

import codecs
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from mcp_app_debug.errors import SettingsError, refuse_newer_format, suggest
from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.text import clip

_Format = TypeVar("_Format", bound=BaseModel)


def read_text(path: Path, what: str) -> str:
    """The file's text, whatever its byte order mark and line ends."""
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SettingsError(f"The {what} {path} cannot be read: {reason}.", "Check the path.") from None
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"Line {line} of the {what} {path} is not UTF-8.", "Save it as UTF-8.") from None
    if "\0" in text:
        raise SettingsError(f"The {what} {path} is not UTF-8 text.", "Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json_object(path: Path, what: str) -> JsonObject:
    return parse_json_object(read_text(path, what), f"The {what} {path}", "Correct the file.")


def parse_json_object(text: str, subject: str, next_step: str) -> JsonObject:
    try:
        value = json.loads(text, object_pairs_hook=_once_each, parse_constant=_finite, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise SettingsError(f"{subject} is not valid JSON: {reason}.", next_step) from None
    if not isinstance(value, dict):
        raise SettingsError(f"{subject} is not a JSON object.", next_step)
    return value


def refuse_newer(version: object, subject: str) -> None:
    refuse_newer_format(version, subject)


def validated(model: type[_Format], data: object, subject: str) -> _Format:
    """`data` as `model`. An error names the key and never the value, which may be a secret."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A mistyped key also shows as a missing one, and is the better explanation.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = problem["loc"]
    if problem["type"] == "extra_forbidden":
        raise SettingsError(
            f"{subject} has an unknown key, {key_path(place)}.",
            _nearest_key(model.model_json_schema(), place),
        )
    if problem["type"] == "missing":
        raise SettingsError(f"{subject} lacks {key_path(place)}.", "Add it.")
    message = _PLAINER.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "literal_error" and problem["input"] == "1":
        message += ", without quotes"
    where = f" at {key_path(place)}" if place else ""
    single_table = problem["type"] == "tuple_type" and place[0] == "cases" and len(place) == 2
    raise SettingsError(
        f"{subject} is wrong{where}: {message[:1].lower()}{message[1:]}.",
        f"Head each case with double brackets: [[{key_path(place)}]]." if single_table else "Correct it.",
    )


def key_path(place: Sequence[str | int]) -> str:
    """`cases.forecast[1].name`. Lists count from 1, as a reader of the file would."""
    parts = (f"[{key + 1}]" if isinstance(key, int) else f".{clip(key, 80)}" for key in place)
    return "".join(parts).removeprefix(".")


_PLAINER = {
    "tuple_type": "it should be a list",
    "dict_type": "it should be a table of keys and values",
    "model_type": "it should be a table of keys and values",
    "recursion_loop": "it is nested too deeply",
}


def _nearest_key(schema: JsonObject, place: Sequence[str | int]) -> str:
    node = schema
    for key in place[:-1]:
        node = _container(node, schema)
        if isinstance(key, int):
            node = node.get("items", {})
        else:
            node = node.get("properties", {}).get(key) or node.get("additionalProperties") or {}
    wrong = str(place[-1])
    for name, child in schema.get("properties", {}).items():
        if len(place) == 1 and wrong in _container(child, schema).get("properties", {}):
            return f"It belongs under [{name}]."
    if len(place) > 1 and wrong in schema.get("properties", {}):
        return "It belongs at the top level of the file, before any table."
    return suggest(wrong, _container(node, schema).get("properties", {}))


def _container(node: JsonObject, schema: JsonObject) -> JsonObject:
    for choice in node.get("anyOf", [node]):
        found: JsonObject = schema["$defs"][choice["$ref"].rpartition("/")[2]] if "$ref" in choice else choice
        if found.get("type") in ("object", "array"):
            return found
    return {}


def _once_each(pairs: list[tuple[str, Any]]) -> JsonObject:
    found: JsonObject = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'the key "{clip(key, 80)}" appears twice')
        found[key] = value
    return found


def _finite(number: str) -> float:
    if not math.isfinite(float(number)):
        raise ValueError(f"{clip(number, 20)} is not a finite number")
    return float(number)
