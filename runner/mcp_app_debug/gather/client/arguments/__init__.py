"""Chooses a tool's arguments: defaults, examples, what its descriptions offer, and last made-up values."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from mcp_app_debug.gather.client.arguments import described_values as described
from mcp_app_debug.gather.client.arguments import sample_values as samples
from mcp_app_debug.gather.client.arguments.keywords import (
    HUGE,
    LONGEST,
    description_of,
    fits_number,
    fits_text,
    listed,
    number_at,
    properties_of,
    required_of,
    size_within,
    type_of,
)
from mcp_app_debug.gather.client.arguments.made_up import (
    MEANINGLESS,
    format_samples,
    nth,
    other_texts,
    plausible_number,
    plausible_text,
)
from mcp_app_debug.protocol.names import JsonObject, dig
from mcp_app_debug.tooldefs.changing_words import holds_a_write_back, orders_a_change, reads_as_an_order
from mcp_app_debug.tooldefs.definitions import allows_null, referred_to

_DEEPEST = 8
_FIXING_KEYS = {"const", "enum", "examples"}
_USUAL_ITEMS = 3
_NUMERIC = ("integer", "number")
# A tool need not say that it writes. These switches tell such a tool to.
_GOES_AHEAD = re.compile(
    r"confirm|force|commit|apply|execute|delete|write|save|send|publish|live", re.IGNORECASE
)


def choose_arguments(
    schema: Any, description: Any = None, *, prefers_null: bool = False
) -> tuple[JsonObject, Literal["none-taken", "schema", "invented"]]:
    """`description` is the tool's own. With `prefers_null`, null is sent in place of a meaningless word."""
    maker = _Maker(schema)
    whole = maker.flattened(schema)
    if not properties_of(whole) and not required_of(whole):
        return {}, "schema" if _takes_unnamed(whole) else "none-taken"
    example = next((example for example in listed(whole, "examples") if isinstance(example, dict)), {})
    arguments = maker.object(maker.annotated(whole, description), 0, example)
    if prefers_null:
        for name, written in properties_of(whole).items():
            if maker.invented and arguments.get(name) == MEANINGLESS and allows_null(written):
                arguments[name] = None
    return arguments, "invented" if maker.invented else "schema"


def vary_arguments(schema: Any, first: JsonObject, description: Any = None) -> JsonObject | None:
    """`first` with one property changed within its schema, or None where there is nothing to vary."""
    from mcp_app_debug.protocol.json_schema import schema_errors  # jsonschema is slow to import.

    maker = _Maker(schema)
    faults = None
    whole = maker.annotated(maker.flattened(schema), description)
    for varied in itertools.islice(maker.neighbours(whole, first, 0), LONGEST):
        faults = len(schema_errors(schema, first)) if faults is None else faults
        if varied != first and len(schema_errors(schema, varied)) <= faults:
            return dict(varied)
    return None


def plain_schemas(root: Any) -> Callable[[Any], JsonObject]:
    """A function that gives any part of `root` as one plain schema."""
    return _Maker(root).flattened


def _takes_unnamed(schema: JsonObject) -> bool:
    others = schema.get("additionalProperties")
    is_open = others is True or isinstance(others, dict)
    return is_open or bool(schema.get("patternProperties") or schema.get("minProperties"))


def is_switch(name: str, schema: JsonObject, value: Any) -> bool:
    is_boolean = isinstance(value, bool) or schema.get("type") == "boolean"
    return is_boolean and bool(holds_a_write_back(name) or _GOES_AHEAD.search(name))


class _Maker:
    def __init__(self, root: Any) -> None:
        self.invented = False
        self._root = root
        self._budget = 10 * LONGEST

    def flattened(self, schema: Any, depth: int = 0) -> JsonObject:
        """One plain schema in place of a `$ref`, an `allOf`, or the first real choice of an `anyOf`."""
        self._budget -= 1
        if not isinstance(schema, dict) or depth > _DEEPEST or self._budget < 0:
            return {}
        parts = list(listed(schema, "allOf"))
        if referred := referred_to(schema, self._root):
            parts.append(referred)
        choices = listed(schema, "anyOf") or listed(schema, "oneOf")
        if constants := [choice["const"] for choice in choices if dig(choice, "const") is not None]:
            parts.append({"enum": constants})
        else:
            parts += sorted(choices, key=lambda choice: dig(choice, "type") == "null")[:1]
        merged: JsonObject = {}
        for part in [*(self.flattened(part, depth + 1) for part in parts), schema]:
            joined = {
                "properties": properties_of(merged) | properties_of(part),
                "required": required_of(merged) + required_of(part),
            }
            merged = merged | part | joined
        return {key: value for key, value in merged.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}

    def annotated(self, whole: JsonObject, description: Any) -> JsonObject:
        """The tool's schema, with what the tool's description says of each property added to that."""
        if not isinstance(description, str):
            return whole
        properties, required = dict(properties_of(whole)), required_of(whole)
        if (needed := described.one_needed_of(list(properties), description)) and needed not in required:
            required = [*required, needed]
        for name in [name for name in required if name in properties][:LONGEST]:
            part = self.flattened(properties[name])
            said = [description_of(part), described.said_of(name, description)]
            if required == [name] and type_of(part) == "string" and not any(map(described.examples_in, said)):
                # Examples in the tool's opening are of this property, unless they are what a user might say.
                examples = described.examples_in(description.strip().partition("\n")[0][:300])
                said += [
                    f'e.g. "{text}"' for text in examples if re.fullmatch(r'[^\s"{[]+( [A-Z]\S*){0,2}', text)
                ]
            if notation := samples.notation_of(name, description.strip().partition("\n")[0][:300]):
                said.append(f"It is in {notation}.")
            properties[name] = part | {"description": "\n".join(said)}
        return whole | {"properties": properties, "required": required}

    def object(self, schema: JsonObject, depth: int, example: JsonObject, turn: int = 0) -> JsonObject:
        made, required = dict(example), required_of(schema)
        for name in dict.fromkeys([*properties_of(schema), *required]):
            part = self.flattened(properties_of(schema).get(name))
            if part.get("default") is not None:
                made[name] = part["default"]
            elif name not in made and (name in required or listed(part, "examples")):
                made[name] = self.value(part, depth + 1, name, turn)
                if made[name] is False and holds_a_write_back(name) and not part.keys() & _FIXING_KEYS:
                    made[name] = True
        return made

    def neighbours(self, schema: JsonObject, value: Any, depth: int, name: str = "") -> Iterator[Any]:
        """Values that differ a little from `value`. Not all of them need fit the schema."""
        if depth:
            yield from listed(schema, "enum") or listed(schema, "examples")
            yield from self._offered(schema, described.examples_in(description_of(schema)))
            yield from self._offered(schema, described.choices_in(description_of(schema)))
        if isinstance(value, bool):
            yield not value
        elif isinstance(value, int | float) and abs(value) < HUGE:
            step = number_at(schema, "multipleOf") or 1
            yield from (value + step, value - step, value / 2)
        elif isinstance(value, str):
            yield from other_texts(schema, value, name)
        elif isinstance(value, list) and value:
            if len(value) > 1:
                yield value[:-1]
            yield [*value, value[-1]]
        elif isinstance(value, dict) and depth < _DEEPEST:
            properties = properties_of(schema)
            for key in sorted(properties, key=lambda key: key not in value):
                part, given = self.flattened(properties[key]), value.get(key)
                if is_switch(key, part, given) or reads_as_an_order(key):
                    continue
                others: Iterable[Any]
                if given is None or given == []:
                    others = [self.value(part, depth + 1, key)]
                else:
                    others = self.neighbours(part, given, depth + 1, key)
                yield from (value | {key: other} for other in others if not orders_a_change(key, other))

    def value(self, schema: JsonObject, depth: int, name: str, turn: int = 0) -> Any:
        """`turn` counts the items of an array, so that they differ."""
        if "const" in schema:
            return schema["const"]
        if schema.get("default") is not None:
            return schema["default"]
        said = description_of(schema)
        if examples := listed(schema, "examples") or self._offered(schema, described.examples_in(said)):
            return nth(_harmless(name, examples), turn)
        if choices := listed(schema, "enum"):
            self.invented |= len(choices) > 1
            return nth(_harmless(name, [it for it in choices if it is not None]) or [None], turn)
        kind = type_of(schema)
        if depth > _DEEPEST or self._budget < 0 or kind == "null":
            return None
        later = turn + samples.comes_second(name)
        if kind == "object":
            return self.object(schema, depth, {}, later)
        self.invented = True
        if choices := self._offered(schema, described.choices_in(said)):
            return nth(_harmless(name, choices), turn)
        if kind == "array":
            return self._array(schema, depth, name, later)
        if kind in _NUMERIC:
            return plausible_number(schema, name, later)
        return False if kind == "boolean" else plausible_text(schema, name, later)

    def _offered(self, schema: JsonObject, texts: list[str]) -> list[Any]:
        """Those of a description's values that fit the schema."""
        texts = [text for text in texts if not reads_as_an_order(text)]
        if not texts:
            return []
        kind = type_of(schema)
        values = [value for text in texts if (value := described.as_type(text, kind)) not in (None, [], {})]
        if kind == "array" and not values:
            item = self.flattened(schema.get("items"))
            single = [] if type_of(item) == "array" else self._offered(item, list(dict.fromkeys(texts)))
            values = [single[: size_within(schema, "minItems", "maxItems", _USUAL_ITEMS)]] if single else []
        return [value for value in values if self._fits(schema, value)]

    def _fits(self, schema: JsonObject, value: Any) -> bool:
        if "enum" in schema:
            return value in listed(schema, "enum")
        if isinstance(value, str):
            return fits_text(schema, value) and (
                not format_samples(schema) or _resembles(format_samples(schema)[0], value)
            )
        if isinstance(value, int | float):
            return fits_number(schema, value)
        from mcp_app_debug.protocol.json_schema import schema_errors  # jsonschema is slow to import.

        shared = {key: found for key in ("$defs", "definitions") if (found := dig(self._root, key))}
        return not schema_errors(schema | shared, value)

    def _array(self, schema: JsonObject, depth: int, name: str, turn: int) -> list[Any]:
        fixed = listed(schema, "prefixItems") or listed(schema, "items")
        first = self.flattened(fixed[0] if fixed else schema.get("items"))
        if type_of(first) == "number" and (tuples := samples.sample_tuples(name)):
            numbers = list(nth(tuples, turn))
            if self._fits(schema, numbers):
                return numbers
        usual = len(fixed) or (_USUAL_ITEMS if depth < _DEEPEST // 2 else 0)
        least, length = (size_within(schema, "minItems", "maxItems", size) for size in (len(fixed), usual))
        items: list[Any] = []
        parts = [*fixed, *[schema.get("items")] * length][:length]
        for index, part in enumerate(map(self.flattened, parts)):
            item = self.value(part, depth + 1, name, index + turn * (type_of(part) in _NUMERIC))
            if schema.get("uniqueItems") is True and item in items and index < least:
                others = self.neighbours(part, items[-1], depth + 1)
                item = next((other for other in others if other not in items), item)
            if index < least or item not in items:
                items.append(item)
        return items


def _harmless(name: str, choices: list[Any]) -> list[Any]:
    """All of them if none is, and then the write policy sees what the tool is for."""
    return [choice for choice in choices if not orders_a_change(name, choice)] or choices


def _resembles(sample: str, text: str) -> bool:
    """Whether `text` has the punctuation that marks the format of `sample`."""
    marks = re.findall(r"://|@|(?<=\d)[-:T.](?=\d)", sample)
    return all(mark in text for mark in marks)
