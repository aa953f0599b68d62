"""Chooses arguments for a tool from its input schema: defaults, then examples, then made-up values."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Literal
from urllib.parse import unquote

from mcp_app_debug.protocol import JsonObject, dig

_DEEPEST = 8
_LONGEST = 1000
_LONGEST_MATCHED = 16
"""A server's pattern may take exponential time, so only short texts are held against it."""
_HUGE = 1e300
_FIXING_KEYS = {"const", "enum", "examples"}
_FORMATS = {
    "date": ("2026-01-15", "2026-01-16"),
    "date-time": ("2026-01-15T12:00:00Z", "2026-01-16T12:00:00Z"),
    "time": ("12:00:00Z", "13:00:00Z"),
    "duration": ("PT1H", "PT2H"),
    "email": ("user@example.com", "other@example.com"),
    "hostname": ("example.com", "example.org"),
    "ipv4": ("192.0.2.1", "192.0.2.2"),
    "ipv6": ("2001:db8::1", "2001:db8::2"),
    "uri": ("https://example.com/", "https://example.org/"),
    "url": ("https://example.com/", "https://example.org/"),
    "uuid": ("00000000-0000-4000-8000-000000000000", "00000000-0000-4000-8000-000000000001"),
}
_FOR_PATTERNS = ("1", "US", "USD", "TEST", "2026", "12345", "12:00", "2026-01", "2026-01-15", "#336699")
# A tool need not say that it writes. These switches keep such a tool from doing so, or tell it to.
_HOLDS_BACK = re.compile(r"dry|preview|simulat|sandbox|read.?only|test.?mode", re.IGNORECASE)
_GOES_AHEAD = re.compile(
    r"confirm|force|commit|apply|execute|delete|write|save|send|publish|live", re.IGNORECASE
)


def choose_arguments(schema: Any) -> tuple[JsonObject, Literal["none-taken", "schema", "invented"]]:
    maker = _Maker(schema)
    whole = maker.flattened(schema)
    if not _properties(whole) and not _required(whole):
        return {}, "schema" if _takes_unnamed(whole) else "none-taken"
    example = next((example for example in _listed(whole, "examples") if isinstance(example, dict)), {})
    arguments = maker.object(whole, 0, example)
    return arguments, "invented" if maker.invented else "schema"


def vary_arguments(schema: Any, first: JsonObject) -> JsonObject | None:
    """`first` with one property changed within its schema, or None where there is nothing to vary."""
    from mcp_app_debug.json_schema import schema_errors  # jsonschema is slow to import.

    maker = _Maker(schema)
    faults = None
    for varied in itertools.islice(maker.neighbours(maker.flattened(schema), first, 0), _LONGEST):
        faults = len(schema_errors(schema, first)) if faults is None else faults
        if varied != first and len(schema_errors(schema, varied)) <= faults:
            return dict(varied)
    return None


def _takes_unnamed(schema: JsonObject) -> bool:
    others = schema.get("additionalProperties")
    is_open = others is True or isinstance(others, dict)
    return is_open or bool(schema.get("patternProperties") or schema.get("minProperties"))


def _is_switch(name: str, schema: JsonObject, value: Any) -> bool:
    is_boolean = isinstance(value, bool) or schema.get("type") == "boolean"
    return is_boolean and bool(_HOLDS_BACK.search(name) or _GOES_AHEAD.search(name))


def _format(schema: JsonObject) -> tuple[str, ...]:
    return _FORMATS.get(form, ()) if isinstance(form := schema.get("format"), str) else ()


def _pointed_at(root: Any, reference: str) -> Any:
    for escaped in reference.split("/")[1:]:
        step = unquote(escaped).replace("~1", "/").replace("~0", "~")
        root = dig(
            {str(index): item for index, item in enumerate(root)} if isinstance(root, list) else root, step
        )
    return root


def _listed(schema: JsonObject, key: str) -> list[Any]:
    return value if isinstance(value := schema.get(key), list) else []


def _properties(schema: JsonObject) -> JsonObject:
    return value if isinstance(value := schema.get("properties"), dict) else {}


def _required(schema: JsonObject) -> list[str]:
    return [name for name in _listed(schema, "required") if isinstance(name, str)]


def _number(schema: JsonObject, key: str) -> Any:
    value = schema.get(key)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and abs(value) < _HUGE else None  # type: ignore[arg-type]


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
            parts.append(_pointed_at(self._root, reference))
        choices = _listed(schema, "anyOf") or _listed(schema, "oneOf")
        if constants := [choice["const"] for choice in choices if dig(choice, "const") is not None]:
            parts.append({"enum": constants})
        else:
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
                if made[name] is False and _HOLDS_BACK.search(name) and not part.keys() & _FIXING_KEYS:
                    made[name] = True
        return made

    def neighbours(self, schema: JsonObject, value: Any, depth: int) -> Iterator[Any]:
        """Values that differ a little from `value`. Not all of them need fit the schema."""
        if depth:
            yield from _listed(schema, "enum") or _listed(schema, "examples")
        if isinstance(value, bool):
            yield not value
        elif isinstance(value, int | float) and abs(value) < _HUGE:
            step = _number(schema, "multipleOf") or 1
            yield from (value + step, value - step, value / 2)
        elif isinstance(value, str) and "format" in schema:
            yield from _format(schema)
        elif isinstance(value, str):
            yield from (f"{value}-2", value[:-1] + ("2" if value[-1:] != "2" else "3"))
        elif isinstance(value, list) and value:
            yield from (value[:-1], [*value, value[-1]]) if len(value) > 1 else ([*value, value[-1]],)
        elif isinstance(value, dict) and depth < _DEEPEST:
            properties = _properties(schema)
            for name in sorted(properties, key=lambda name: name not in value):
                part, given = self.flattened(properties[name]), value.get(name)
                if _is_switch(name, part, given):
                    continue
                is_unset = given is None or given == []
                others = (
                    [self.value(part, depth + 1)] if is_unset else self.neighbours(part, given, depth + 1)
                )
                yield from (value | {name: other} for other in others)

    def value(self, schema: JsonObject, depth: int) -> Any:
        if "const" in schema:
            return schema["const"]
        if schema.get("default") is not None:
            return schema["default"]
        if examples := _listed(schema, "examples"):
            return examples[0]
        if choices := _listed(schema, "enum"):
            self.invented |= len(choices) > 1
            return next((choice for choice in choices if choice is not None), None)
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
        return _format(schema)[0] if _format(schema) else _made_up_text(schema)

    def _array(self, schema: JsonObject, depth: int) -> list[Any]:
        fixed = _listed(schema, "prefixItems") or _listed(schema, "items")
        length = _size(schema, "minItems", "maxItems", len(fixed) or int(depth < _DEEPEST // 2))
        parts = [*fixed, *[schema.get("items")] * length][:length]
        items: list[Any] = []
        for part in map(self.flattened, parts):
            item = self.value(part, depth + 1)
            if schema.get("uniqueItems") is True and item in items:
                others = self.neighbours(part, items[-1], depth + 1)
                item = next((other for other in others if other not in items), item)
            items.append(item)
        return items


def _made_up_text(schema: JsonObject) -> str:
    text = ("test" * _LONGEST)[: _size(schema, "minLength", "maxLength", 4)]
    if not isinstance(pattern := schema.get("pattern"), str) or len(text) > _LONGEST_MATCHED:
        return text
    try:
        return next((other for other in (text, *_FOR_PATTERNS) if re.search(pattern, other)), text)
    except (re.error, RecursionError, OverflowError):
        return text  # The pattern is in JavaScript's dialect, which has forms that Python's lacks.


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
    for index, key in enumerate(("exclusiveMinimum", "exclusiveMaximum")):
        if schema.get(key) is True:  # Draft 4 has a flag beside the bound.
            bounds[index + 2] = bounds[index]
    edges = [bound for bound in bounds if bound is not None]
    step = max(_number(schema, "multipleOf") or 1, 1e-6)
    if whole:
        step = Fraction(str(step)).numerator
    candidates = [
        step,
        *((math.floor(edge / step) + offset) * step for edge in edges for offset in (0, 1, -1)),
    ]
    if not whole:
        candidates += [(one + other) / 2 for one in edges for other in edges]
    return next(filter(fits, candidates), 1)
