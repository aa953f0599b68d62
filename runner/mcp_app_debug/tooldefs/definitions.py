"""Reads tool, resource and prompt definitions as a server sent them, whatever their shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from mcp_app_debug.protocol.names import JsonObject, dig
from mcp_app_debug.util.model import Model
from mcp_app_debug.util.text import clip, compact_json

Kind = Literal["tool", "resource", "template", "prompt"]
IDENTIFIER: dict[Kind, str] = {"tool": "name", "resource": "uri", "template": "uriTemplate", "prompt": "name"}

_TYPE_KEYWORDS = ("type", "$ref", "enum", "const")
_COMBINATORS = ("anyOf", "oneOf", "allOf")
_CONSTRAINTS = frozenset(
    {"enum", "const", "format", "pattern", "multipleOf", "uniqueItems"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
    | {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
)
_LONGEST_DOCSTRING = 4000
_MOST_VARIANTS = 50
_MOST_SUBSCHEMAS, _DEEPEST = 1000, 8
"""At the top of a schema, where references may form a cycle."""


class ListingProblem(Model):
    """A malformed entry of a list, or a list that the server refused to give."""

    kind: Kind
    name: str | None = None
    message: str

    @property
    def line(self) -> str:
        subject = self.kind.capitalize() + (f' "{clip(self.name, 80)}"' if self.name else " list")
        return f"{subject}: {self.message}"


@dataclass(frozen=True, kw_only=True)
class Parameter:
    name: str
    required: bool
    variants: tuple[JsonObject, ...]
    """Its own schema, then those that it refers to or combines."""

    def keyword(self, key: str) -> Any:
        return next((variant[key] for variant in self.variants if key in variant), None)

    @property
    def description(self) -> str:
        return text_of(self.keyword("description"))

    @property
    def typed(self) -> bool:
        return any(key in variant for variant in self.variants for key in _TYPE_KEYWORDS)

    @property
    def constrained(self) -> bool:
        return any(not _CONSTRAINTS.isdisjoint(variant) for variant in self.variants)

    @property
    def types(self) -> tuple[str, ...]:
        given = [variant.get("type") for variant in self.variants]
        names = [name for one in given for name in (one if isinstance(one, list) else [one])]
        return tuple(dict.fromkeys(name for name in names if isinstance(name, str)))


def text_of(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def identified(kind: Kind, items: Sequence[Any]) -> list[JsonObject]:
    """The entries that can be addressed: objects with a name or URI."""
    return [item for item in items if text_of(dig(item, IDENTIFIER[kind]))]


def by_identifier(kind: Kind, items: Sequence[Any]) -> dict[str, JsonObject]:
    """A repeated name becomes `name#2`, so that no definition hides behind another."""
    found: dict[str, JsonObject] = {}
    repeats: dict[str, int] = {}
    for item in identified(kind, items):
        key = name = item[IDENTIFIER[kind]]
        while key in found:
            repeats[name] = repeats.get(name, 1) + 1
            key = f"{name}#{repeats[name]}"
        found[key] = item
    return found


def parameters_of(tool: JsonObject) -> list[Parameter]:
    return _properties_of(flat_input_schema(tool), tool)


def flat_input_schema(tool: JsonObject) -> JsonObject:
    """One list of properties, where the schema's top is a `$ref` or combines several schemas.

    The properties of alternatives stand side by side, and are required only if each alternative says so.
    """
    root = _of_type(dict, tool, "inputSchema")
    budget = iter(range(_MOST_SUBSCHEMAS))

    def flattened(schema: object, depth: int) -> JsonObject:
        if not isinstance(schema, dict) or depth > _DEEPEST or next(budget, None) is None:
            return {}
        flat = {key: value for key, value in schema.items() if key not in (*_COMBINATORS, "$ref")}
        if (target := referred_to(schema, root)) is not None:
            flat = _joined(flat, "allOf", [flattened(target, depth + 1)])
        for key in _COMBINATORS:
            if parts := _of_type(list, schema, key):
                flat = _joined(flat, key, [flattened(part, depth + 1) for part in parts])
        return flat

    return flattened(root, 0)


def _joined(flat: JsonObject, combinator: str, parts: list[JsonObject]) -> JsonObject:
    offered: dict[str, list[Any]] = {}
    for part in parts:
        for name, own in _of_type(dict, part, "properties").items():
            if own not in offered.setdefault(name, []):
                offered[name].append(own)
    joiner = "allOf" if combinator == "allOf" else "anyOf"
    merged = {name: own[0] if len(own) == 1 else {joiner: own} for name, own in offered.items()}
    lists = [_of_type(list, part, "required") for part in parts]
    required = [name for names in lists for name in names]
    if combinator != "allOf":
        required = [name for name in required if all(name in names for names in lists)]
    required = [name for name in (*_of_type(list, flat, "required"), *required) if isinstance(name, str)]
    return flat | {
        "properties": merged | _of_type(dict, flat, "properties"),
        "required": list(dict.fromkeys(required)),
    }


def _of_type(kind: type, schema: object, key: str) -> Any:
    value = dig(schema, key)
    return value if isinstance(value, kind) else kind()


def members_of(parameter: Parameter, tool: JsonObject) -> list[Parameter]:
    """The properties of a parameter that is one kind of object."""
    objects = [variant for variant in parameter.variants if "properties" in variant]
    is_object = len(objects) == 1 and {"object", "null"}.issuperset(parameter.types)
    return _properties_of(objects[0], tool) if is_object else []


def item_of(parameter: Parameter, tool: JsonObject) -> Parameter:
    return Parameter(
        name="", required=True, variants=_variants(parameter.keyword("items"), tool.get("inputSchema"))
    )


def _properties_of(schema: object, tool: JsonObject) -> list[Parameter]:
    return [
        Parameter(
            name=name,
            required=name in _of_type(list, schema, "required"),
            variants=_variants(own, tool.get("inputSchema")),
        )
        for name, own in _of_type(dict, schema, "properties").items()
    ]


def required_of(tool: JsonObject) -> list[str] | None:
    required = flat_input_schema(tool).get("required")
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else None


def prompt_arguments_of(prompt: JsonObject) -> list[JsonObject]:
    arguments = prompt.get("arguments")
    return identified("prompt", arguments) if isinstance(arguments, list) else []


def allows_null(schema: object) -> bool:
    """Only where the schema says so outright."""
    choices = dig(schema, "anyOf") or dig(schema, "oneOf")
    kinds = [dig(part, "type") for part in (choices if isinstance(choices, list) else [schema])]
    return any(kind == "null" or (isinstance(kind, list) and "null" in kind) for kind in kinds)


def referred_to(schema: object, root: Any) -> Any:
    """What the schema's `$ref` points at within `root`, or None."""
    reference = dig(schema, "$ref")
    if not isinstance(reference, str) or reference.partition("/")[0] != "#":
        return None
    for step in reference.split("/")[1:]:
        inside = {str(index): item for index, item in enumerate(root)} if isinstance(root, list) else root
        root = dig(inside, unquote(step).replace("~1", "/").replace("~0", "~"))
    return root


def _variants(own: object, root: object) -> tuple[JsonObject, ...]:
    variants = [own] if isinstance(own, dict) else []
    for variant in variants:
        further = [referred_to(variant, root)]
        for key in _COMBINATORS:
            if isinstance(variant.get(key), list):
                further += variant[key]
        # The cap also ends a cycle of references.
        variants += [one for one in further if isinstance(one, dict)][: _MOST_VARIANTS - len(variants)]
    return tuple(variants)


def problems_in(kind: Kind, items: Sequence[Any]) -> Iterator[ListingProblem]:
    key = IDENTIFIER[kind]
    seen: set[str] = set()
    for position, item in enumerate(items, 1):
        if not text_of(dig(item, key)):
            fault = f'has no "{key}" text' if isinstance(item, dict) else "is not an object"
            yield ListingProblem(
                kind=kind, message=f"entry {position} {fault}: {clip(compact_json(item), 120)}"
            )
            continue
        faults = list(_faults(kind, item))
        if item[key] in seen:
            faults.append(f"an earlier entry has the same {key}")
        seen.add(item[key])
        if faults:
            message = f"{'; '.join(faults)}."
            yield ListingProblem(kind=kind, name=item[key], message=message)


def _faults(kind: Kind, item: JsonObject) -> Iterator[str]:
    if not isinstance(item.get("description"), str | None):
        yield "description is not text"
    if kind == "prompt" and len(prompt_arguments_of(item)) != _length(item.get("arguments") or []):
        yield "arguments is not a list of named objects"
    if kind != "tool":
        return
    schema = item.get("inputSchema")
    if not isinstance(schema, dict):
        yield "inputSchema is missing" if schema is None else "inputSchema is not an object"
        return
    if schema.get("type") != "object":
        yield 'inputSchema.type is not "object"'
    properties = schema.get("properties", {})
    if not isinstance(properties, dict):
        yield "inputSchema.properties is not an object"
    elif wrong := [name for name, own in properties.items() if not isinstance(own, dict | bool)]:
        yield f'the parameter "{clip(wrong[0], 60)}" has no schema'
    required = schema.get("required", [])
    if not isinstance(required, list) or not all(isinstance(name, str) for name in required):
        yield "inputSchema.required is not a list of names"
    if not isinstance(item.get("outputSchema"), dict | None):
        yield "outputSchema is not an object"


def _length(value: object) -> int | None:
    return len(value) if isinstance(value, list) else None


def entries_for(parameter: str, tool_description: str) -> list[str]:
    """What a docstring says of it, in a list of the parameters."""
    name = rf"(?:[-*] |:param )?[`*]*{re.escape(parameter)}[`*]*(?: ?\([^()\n]*\))?"
    entry = rf"(?m)^([ \t]*){name}(?::| [-\u2013\u2014])(.*(?:\n\1[ \t]+\S.*)*)"
    return [found[2].strip() for found in re.finditer(entry, tool_description[:_LONGEST_DOCSTRING])]
