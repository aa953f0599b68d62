"""Turns a schema into fields to fill in, and what was typed into them into arguments."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from mcp_app_debug.errors import SettingsError
from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.text import clip, compact_json
from mcp_app_debug.tooldefs.definitions import Parameter, parameters_of, prompt_arguments_of, text_of

_JSON_TYPES: dict[str, type | tuple[type, ...]] = {
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": list,
    "object": dict,
    "null": type(None),
}


@dataclass(frozen=True, kw_only=True)
class FormField:
    name: str
    control: Literal["text", "number", "choice", "json"] = "text"
    required: bool = False
    description: str = ""
    initial: str = ""
    choices: tuple[str, ...] = ()
    types: tuple[str, ...] = ()


def tool_fields(tool: JsonObject) -> list[FormField]:
    return [_field(parameter) for parameter in parameters_of(tool)]


def prompt_fields(prompt: JsonObject) -> list[FormField]:
    return [
        FormField(
            name=one["name"],
            required=one.get("required") is True,
            description=text_of(one.get("description")),
        )
        for one in prompt_arguments_of(prompt)
    ]


def typed_arguments(tool: JsonObject, texts: Mapping[str, str]) -> JsonObject:
    """Each text as the type that its parameter has, so that `007` stays a string where one is wanted."""
    parameters = {parameter.name: parameter for parameter in parameters_of(tool)}
    return {name: _typed(name, text, parameters.get(name)) for name, text in texts.items()}


def parse_arguments(text: str, what: str) -> JsonObject:
    example = """Write an object, such as {"city": "Oslo"}."""
    try:
        arguments = _strict_json(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{what} is not valid JSON: {error}.", example) from None
    if not isinstance(arguments, dict):
        raise SettingsError(f"{what} is not a JSON object.", example)
    return arguments


def _field(parameter: Parameter) -> FormField:
    types = tuple(name for name in parameter.types if name != "null")
    choices = _choices(parameter) or ([True, False] if types == ("boolean",) else [])
    control: Literal["text", "number", "choice", "json"] = "text"
    if choices:
        control = "choice"
    elif types and {"integer", "number"}.issuperset(types):
        control = "number"
    elif types and {"array", "object"}.issuperset(types):
        control = "json"
    default = parameter.keyword("default")
    return FormField(
        name=parameter.name,
        control=control,
        required=parameter.required,
        description=parameter.description,
        initial="" if default is None else _as_text(default),
        choices=tuple(map(_as_text, choices)),
        types=types,
    )


def _choices(parameter: Parameter) -> list[Any]:
    """Empty unless the listed values are the only ones allowed."""
    choices = []
    for variant in parameter.variants:
        if isinstance(variant.get("enum"), list):
            choices += variant["enum"]
        elif "const" in variant:
            choices.append(variant["const"])
        elif variant is not parameter.variants[0] and variant.get("type") not in (None, "null"):
            return []
    return choices


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else compact_json(value)


def _typed(name: str, text: str, parameter: Parameter | None) -> Any:
    for choice in _choices(parameter) if parameter else ():
        if _as_text(choice) == text:
            return choice
    types = parameter.types if parameter else ()
    others = [name for name in types if name in _JSON_TYPES and (name != "null" or "string" not in types)]
    try:
        value = _strict_json(text)
    except (ValueError, RecursionError):
        value = text
    if not types or any(_is_a(value, name) for name in others):
        return value
    if "string" in types or not others:
        return text
    wanted = " or ".join(others)
    raise SettingsError(
        f'"{clip(name, 80)}" has the type {wanted}, but got "{clip(text, 80)}".',
        "Write its value as JSON.",
    )


def _is_a(value: object, type_name: str) -> bool:
    return isinstance(value, _JSON_TYPES[type_name]) and isinstance(value, bool) == (type_name == "boolean")


def _strict_json(text: str) -> Any:
    def refuse(word: str) -> NoReturn:
        raise ValueError(f"JSON has no {word}")

    value = json.loads(text, parse_constant=refuse)
    json.dumps(value, allow_nan=False)  # 1e999 parses, and cannot be sent.
    return value
