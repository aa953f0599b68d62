"""Chooses arguments for a tool from its input schema: defaults, then examples, then made-up values."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Literal

from mcp_app_debug.protocol import JsonObject, dig

_DEEPEST = 8
_LONGEST = 1000
_FORMATS = {
    "date": "2026-01-15",
    "date-time": "2026-01-15T12:00:00Z",
    "time": "12:00:00Z",
    "duration": "PT1H",
    "email": "user@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/",
    "url": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def choose_arguments(schema: Any) -> tuple[JsonObject, Literal["none-taken", "schema", "invented"]]:
    maker = _Maker(schema)
    whole = maker.flattened(schema)
    if not _properties(whole) and not _required(whole):
        return {}, "none-taken"
    example = next((example for example in _listed(whole, "examples") if isinstance(example, dict)), {})
    arguments = maker.object(whole, 0, example)
    return arguments, "invented" if maker.invented else "schema"


def vary_arguments(schema: Any, first: JsonObject) -> JsonObject | None:
    """`first` with one property changed within its schema, or None where there is nothing to vary."""
    from mcp_app_debug.json_schema import schema_errors  # jsonschema is slow to import.

    maker = _Maker(schema)
    properties = _properties(maker.flattened(schema))
    faults = len(schema_errors(schema, first)) if properties else 0
    for name in sorted(properties, key=lambda name: name not in first):
        part = maker.flattened(properties[name])
        others = _neighbours(part, first[name]) if name in first else [maker.value(part, 1)]
        for other in others:
            varied = first | {name: other}
            if varied != first and len(schema_errors(schema, varied)) <= faults:
                return varied
    return None


def _neighbours(schema: JsonObject, value: Any) -> Iterator[Any]:
    yield from _listed(schema, "enum") or _listed(schema, "examples")
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        step = _number(schema, "multipleOf") or 1
        yield from (value + step, value - step)
    elif isinstance(value, str) and "format" not in schema:
        yield from (f"{value}-2", value[:-1] + ("2" if value[-1:] != "2" else "3"))
    elif isinstance(value, list) and value:
        yield from (value[:-1], [*value, value[-1]]) if len(value) > 1 else ([*value, value[-1]],)


def _listed(schema: JsonObject, key: str) -> list[Any]:
    return value if isinstance(value := schema.get(key), list) else []


def _properties(schema: JsonObject) -> JsonObject:
    return value if isinstance(value := schema.get("properties"), dict) else {}


def _required(schema: JsonObject) -> list[str]:
    return [name for name in _listed(schema, "required") if isinstance(name, str)]


def _number(schema: JsonObject, key: str) -> Any:
    value = schema.get(key)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and abs(value) < 1e300 else None  # type: ignore[arg-type]


def _size(schema: JsonObject, least_key: str, most_key: str, usual: int) -> int:
    most = _number(schema, most_key)
    return int(
        max(0, min(max(usual, _number(schema, least_key) or 0), _LONGEST if most is None else most, _LONGEST))
    )


class _Maker:
    def __init__(self, root: Any) -> None:
        self.invented = False
        self._root = root
        self._budget = 10 * _LONGEST

    def flattened(self, schema: Any, depth: int = 0) -> JsonObject:
        """One plain schema in place of a `$ref`, an `allOf`, or the first real choice of an `anyOf`."""
        self._budget -= 1
        if not isinstance(schema, dict) or depth > _DEEPEST or self._budget < 0:
            return {}
        parts = list(_listed(schema, "allOf"))
        if isinstance(reference := schema.get("$ref"), str) and reference.startswith("#"):
            path = [step.replace("~1", "/").replace("~0", "~") for step in reference.split("/")[1:]]
            parts.append(dig(self._root, *path))
        choices = _listed(schema, "anyOf") or _listed(schema, "oneOf")
        parts += sorted(choices, key=lambda choice: dig(choice, "type") == "null")[:1]
        merged: JsonObject = {}
        for part in [*(self.flattened(part, depth + 1) for part in parts), schema]:
            joined = {
                "properties": _properties(merged) | _properties(part),
                "required": _required(merged) + _required(part),
            }
            merged = merged | part | joined
        return {key: value for key, value in merged.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}

    def object(self, schema: JsonObject, depth: int, example: JsonObject) -> JsonObject:
        made, required = dict(example), _required(schema)
        for name in dict.fromkeys([*_properties(schema), *required]):
            part = self.flattened(_properties(schema).get(name))
            if part.get("default") is not None:
                made[name] = part["default"]
            elif name not in made and (name in required or _listed(part, "examples")):
                made[name] = self.value(part, depth + 1)
        return made

    def value(self, schema: JsonObject, depth: int) -> Any:
        if "const" in schema:
            return schema["const"]
        if schema.get("default") is not None:
            return schema["default"]
        if given := _listed(schema, "examples") or _listed(schema, "enum"):
            return given[0]
        kinds = _listed(schema, "type") or [schema.get("type")]
        kind = next((kind for kind in kinds if kind != "null"), "null")
        if depth > _DEEPEST or self._budget < 0 or kind == "null":
            return None
        if kind == "object" or (kind is None and _properties(schema)):
            return self.object(schema, depth, {})
        self.invented = True
        if kind == "array":
            return self._array(schema, depth)
        if kind in ("integer", "number"):
            return _made_up_number(schema, whole=kind == "integer")
        if kind == "boolean":
            return False
        if isinstance(form := schema.get("format"), str) and form in _FORMATS:
            return _FORMATS[form]
        return ("test" * _LONGEST)[: _size(schema, "minLength", "maxLength", 4)]

    def _array(self, schema: JsonObject, depth: int) -> list[Any]:
        fixed = _listed(schema, "prefixItems") or _listed(schema, "items")
        length = _size(schema, "minItems", "maxItems", len(fixed) or int(depth < _DEEPEST // 2))
        parts = [*fixed, *[schema.get("items")] * length][:length]
        return [self.value(self.flattened(part), depth + 1) for part in parts]


def _made_up_number(schema: JsonObject, *, whole: bool) -> float:
    def fits(value: float) -> bool:
        low, high, above, below = bounds
        return (
            (low is None or value >= low)
            and (high is None or value <= high)
            and (above is None or value > above)
            and (below is None or value < below)
        )

    bounds = [_number(schema, key) for key in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")]
    edges = [bound for bound in bounds if bound is not None]
    step = max(_number(schema, "multipleOf") or 1, 1e-6)
    candidates = [
        step,
        *((math.floor(edge / step) + offset) * step for edge in edges for offset in (0, 1, -1)),
    ]
    if not whole:
        candidates += [(one + other) / 2 for one in edges for other in edges]
    return next(filter(fits, candidates), 1)
