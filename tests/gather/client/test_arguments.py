"""The arguments that the gate chooses for a tool, and how it varies them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from mcp_app_debug.gather.client.arguments import choose_arguments, vary_arguments
from tests.support.any_json import damaged, with_each_type_everywhere

STRING, INTEGER, BOOLEAN = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}


def needing(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def offering(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize(
    ("schema", "arguments", "origin"),
    [
        (None, {}, "none-taken"),
        (offering(), {}, "none-taken"),
        (offering() | {"additionalProperties": False}, {}, "none-taken"),
        (offering() | {"additionalProperties": STRING}, {}, "schema"),
        (offering(city=STRING), {}, "schema"),
        (needing(city=STRING | {"default": "Oslo", "examples": ["Rome"]}), {"city": "Oslo"}, "schema"),
        (needing(city=STRING | {"examples": ["Rome"]}), {"city": "Rome"}, "schema"),
        (needing(city=STRING) | {"examples": [{"city": "Lima"}]}, {"city": "Lima"}, "schema"),
        (offering(days={"default": 0}, all={"default": False}), {"days": 0, "all": False}, "schema"),
        (offering(city={"anyOf": [STRING, {"type": "null"}], "default": None}), {}, "schema"),
        (needing(kind={"enum": ["only"]}), {"kind": "only"}, "schema"),
        (needing(action={"enum": ["erase", "keep"]}), {"action": "keep"}, "invented"),
        (needing(city=STRING, days=INTEGER), {"city": "London", "days": 1}, "invented"),
    ],
)
def test_defaults_come_first_then_examples_then_made_up_values(schema, arguments, origin):
    assert choose_arguments(schema) == (arguments, origin)


@pytest.mark.parametrize(
    ("part", "value"),
    [
        (STRING | {"format": "date"}, "2026-01-15"),
        (STRING | {"pattern": "^[A-Z]{3}$"}, "USD"),
        (STRING | {"pattern": r"^\p{L}+$"}, "test"),
        ({"anyOf": [{"type": "null"}, INTEGER]}, 1),
        ({"type": ["null", "boolean"]}, False),
        (INTEGER | {"minimum": 5, "exclusiveMinimum": True}, 6),
        (INTEGER | {"multipleOf": 2.5}, 5),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        ({"type": "array", "items": INTEGER, "minItems": 3, "uniqueItems": True}, [1, 2, 3]),
        ({"$ref": "#/$defs/a%20b/anyOf/1"}, 7),
    ],
)
def test_a_made_up_value_follows_its_schema(part, value):
    definitions = {"$defs": {"a b": {"anyOf": [STRING, {"const": 7}]}}}
    assert choose_arguments(needing(it=part) | definitions)[0] == {"it": value}


NUMBER, STRINGS = {"type": "number"}, {"type": "array", "items": STRING}


@pytest.mark.parametrize(
    ("part", "description", "value", "origin"),
    [
        (STRING, "The user's city, e.g. 'Lima'", "Lima", "schema"),
        (STRING, 'A place (e.g., "San Francisco, CA", "Oslo")', "San Francisco, CA", "schema"),
        (STRING, "A day, for example: 2024-01-31.", "2024-01-31", "schema"),
        (STRING, "Ticker (e.g. NVDA, TSLA)", "NVDA", "schema"),
        (STRING, "A gene such as BRCA1 or TP53", "BRCA1", "schema"),
        (STRING, "Examples:\n- `a > 1`\n- `b`", "a > 1", "schema"),
        (STRING, "Something like \u201cred shoes\u201d", "red shoes", "schema"),
        (STRING, 'As JSON, e.g. {"a": [1]}', '{"a": [1]}', "schema"),
        (INTEGER, "How many. Default: 10", 10, "schema"),
        (INTEGER | {"maximum": 50}, "e.g. 100 or 20", 20, "schema"),
        (NUMBER, "Degrees (e.g. -33.87 for Sydney)", -33.87, "schema"),
        (INTEGER, "Dollars, e.g. 250,000", 250000, "schema"),
        (STRINGS, "Tickers, e.g. ['A', 'B']", ["A", "B"], "schema"),
        (STRINGS, "Tags, e.g. 'a', 'b'", ["a", "b"], "schema"),
        ({"type": "object"}, 'Example: {"x": true}', {"x": True}, "schema"),
        ({"enum": ["a", "b"]}, "Defaults to b", "b", "schema"),
        (STRING, "One of bar, line, pie", "bar", "invented"),
        (STRING, "Either 'delete' or 'list'", "list", "invented"),
        (STRING, "The unit: 'celsius' or 'fahrenheit'", "celsius", "invented"),
        (STRING, "In the form DD/MM/YYYY", "15/01/2026", "invented"),
        (STRING, "Format: 'YYYY-MM-DD HH:mm'", "2026-01-15 12:00", "invented"),
        (INTEGER, "Between 10 and 20", 10, "invented"),
        (STRING, "An id from 'list_items'", "test", "invented"),
        (STRING, "Anything you like to see, such as a word", "test", "invented"),
        (STRING, "Defaults to the current folder", "test", "invented"),
        (STRING, "e.g. '<your id>'", "test", "invented"),
        (STRING, "Never give a command, e.g. 'rm'", "test", "invented"),
        (STRING | {"format": "date"}, "e.g. 'today'", "2026-01-15", "invented"),
        (INTEGER, "e.g. 2024-01-31", 1, "invented"),
        (BOOLEAN, "Go ahead, e.g. true", False, "invented"),
    ],
)
def test_a_description_gives_a_value_and_only_its_examples_count_as_the_schemas(
    part, description, value, origin
):
    assert choose_arguments(needing(it=part | {"description": description})) == ({"it": value}, origin)


@pytest.mark.parametrize(
    ("schema", "description", "arguments", "origin"),
    [
        (needing(it=STRING), "The weather in a city, e.g. 'New York'.", {"it": "New York"}, "schema"),
        (needing(it=STRING), "For questions like 'Is it going to rain?'", {"it": "test"}, "invented"),
        (needing(a=STRING, b=INTEGER), 'Call it as plot(a="sin", b=4)', {"a": "sin", "b": 4}, "schema"),
        (needing(a=STRINGS, b=INTEGER), 'Example: {"a": ["x"], "b": 4}', {"a": ["x"], "b": 4}, "schema"),
        (
            needing(a=STRING, b=STRING),
            "Args:\n    a (str): A gene,\n        e.g. TP53\n    b: A species (e.g. mouse)",
            {"a": "TP53", "b": "mouse"},
            "schema",
        ),
        (offering(zip=STRING, city=STRING), "Provide either city or zip.", {"city": "London"}, "invented"),
        (offering(cursor=STRING | {"description": "e.g. 'abc'"}), "Lists.", {}, "schema"),
    ],
)
def test_the_tools_own_description_is_read_too(schema, description, arguments, origin):
    assert choose_arguments(schema, description) == (arguments, origin)


POINT = needing(lat=NUMBER, lng=NUMBER)


@pytest.mark.parametrize(
    ("name", "part", "value"),
    [
        ("cityName", STRING, "London"),
        ("city_id", STRING, "test"),
        ("imageURL", STRING, "https://example.com/"),
        ("email_address", STRING, "user@example.com"),
        ("time_zone", STRING, "Europe/London"),
        ("fillColor", STRING, "#336699"),
        ("start_date", STRING, "2026-01-15"),
        ("end_date", STRING, "2026-01-16"),
        ("country", STRING | {"description": "ISO code"}, "US"),
        ("country", STRING | {"maxLength": 2, "pattern": "^[A-Z]+$"}, "US"),
        ("query", STRING | {"description": "The place to look for"}, "London"),
        ("latitude", NUMBER, 51.5074),
        ("year", INTEGER | {"maximum": 2000, "minimum": 1990}, 1990),
        ("destination", POINT, {"lat": 48.8566, "lng": 2.3522}),
        ("center", {"type": "array", "items": NUMBER}, [-0.1278, 51.5074]),
        ("cities", STRINGS, ["London", "Paris", "Berlin"]),
        ("words", STRINGS | {"maxItems": 2}, ["test", "test2"]),
        ("kinds", {"type": "array", "items": {"enum": ["a", "b"]}}, ["a", "b"]),
        (
            "rows",
            {"type": "array", "items": needing(label=STRING, y=INTEGER)},
            [{"label": "Alpha", "y": 1}, {"label": "Beta", "y": 2}, {"label": "Gamma", "y": 3}],
        ),
        ("order", STRING | {"pattern": r"^(?:ORD|INV)-\d{4}(-[A-Z]+)?$"}, "ORD-1111"),
        ("wallet", STRING | {"pattern": "^0x[a-f0-9]{40}$"}, "0x" + "1" * 40),
    ],
)
def test_a_made_up_value_suits_its_name_and_pattern(name, part, value):
    assert choose_arguments(needing(**{name: part})) == ({name: value}, "invented")


def test_no_address_of_a_third_party_is_made_up():
    pinned = needing(it=STRING | {"pattern": r"^https://shop\.test/\w+$"})
    assert choose_arguments(pinned)[0] == {"it": "test"}
    for given_by_user, varied in [
        ("https://shop.test", "https://example.com/"),
        ("shop.test", "example.com"),
    ]:
        assert vary_arguments(offering(it=STRING), {"it": given_by_user}) == {"it": varied}


_PROSE = st.lists(
    st.sampled_from([*"'\"`[]{}(),:\n1", "e.g. ", "one of ", "it=", "default ", "1e999", "YYYY", "-MM", " "])
    | st.text(max_size=3)
).map("".join)


@given(_PROSE, st.sampled_from([STRING, INTEGER, NUMBER, STRINGS, {"type": "object"}]))
def test_any_description_gives_arguments_that_fit(text, part):
    schema = needing(it=part | {"description": text})
    arguments, _ = choose_arguments(schema, text)
    Draft202012Validator(schema).validate(json.loads(json.dumps(arguments, allow_nan=False)))


def test_a_schema_that_holds_itself_gives_a_value_of_bounded_size():
    tree = needing(left={"$ref": "#"}, rest={"type": "array", "items": {"$ref": "#"}, "minItems": 10**9})
    assert len(json.dumps(choose_arguments(tree)[0])) < 200_000


@pytest.mark.parametrize(
    ("schema", "first", "second"),
    [
        (offering(city=STRING), {"city": "Tokyo"}, {"city": "Tokyo-2"}),
        (offering(city=STRING), {"city": "London"}, {"city": "Paris"}),
        (offering(gene=STRING | {"description": "e.g. A1, B2"}), {"gene": "A1"}, {"gene": "B2"}),
        (offering(code=STRING | {"maxLength": 2}), {"code": "JP"}, {"code": "J2"}),
        (offering(unit={"enum": ["C", "F"]}), {"unit": "C"}, {"unit": "F"}),
        (offering(unit={"oneOf": [{"const": "C"}, {"const": "F"}]}), {"unit": "C"}, {"unit": "F"}),
        (offering(days=INTEGER | {"maximum": 7}), {"days": 7}, {"days": 6}),
        (offering(day=STRING | {"format": "date"}), {"day": "2026-01-15"}, {"day": "2026-01-16"}),
        (offering(query=needing(days=INTEGER)), {"query": {"days": 1}}, {"query": {"days": 2}}),
        (offering(days=INTEGER), {}, {"days": 1}),
        (offering(metric=BOOLEAN), {"metric": True}, {"metric": False}),
        (offering(kind={"const": "a"}), {"kind": "a"}, None),
        (offering(), {}, None),
    ],
)
def test_the_second_call_changes_one_property_within_the_schema(schema, first, second):
    assert vary_arguments(schema, first) == second


@pytest.mark.parametrize(
    ("schema", "first", "second"),
    [
        (needing(action={"enum": ["list", "clear"]}), {"action": "list"}, None),
        (needing(op={"enum": ["pay", "show", "archive", "stats"]}), {"op": "show"}, {"op": "stats"}),
        (offering(action={"enum": ["toggle", "reset"]}), {}, None),
        (offering(reset=BOOLEAN | {"default": False}), {"reset": False}, None),
        (offering(addItem=STRING, page=INTEGER | {"examples": [2]}), {"page": 2}, {"page": 3}),
        (needing(price={"enum": ["close", "open"]}), {"price": "close"}, {"price": "open"}),
    ],
)
def test_neither_call_orders_a_change(schema, first, second):
    assert choose_arguments(schema)[0] == first
    assert vary_arguments(schema, first) == second


def test_a_switch_that_keeps_a_tool_from_writing_is_never_thrown():
    schema = needing(dryRun=BOOLEAN, confirm=BOOLEAN)
    first, _ = choose_arguments(schema)
    assert first == {"dryRun": True, "confirm": False}
    assert vary_arguments(schema, first) is None
    assert vary_arguments(offering(dry_run=BOOLEAN), {}) is None


def _between(kind, low_key, high_key, lows):
    return st.builds(
        lambda low, room: {"type": kind, low_key: low, high_key: low + room}, lows, st.integers(2, 20)
    )


_PLAIN = st.one_of(
    st.sampled_from([STRING, INTEGER, BOOLEAN, {"enum": ["a", "b", None]}, STRING | {"format": "email"}]),
    _between("string", "minLength", "maxLength", st.integers(0, 30)),
    _between("integer", "exclusiveMinimum", "exclusiveMaximum", st.integers(-1000, 1000)),
    _between("number", "minimum", "exclusiveMaximum", st.floats(-1000, 1000)),
    st.builds(
        lambda step, low: INTEGER | {"multipleOf": step, "minimum": low},
        st.integers(1, 9),
        st.integers(-99, 99),
    ),
)


def _objects(parts):
    return st.dictionaries(st.sampled_from("abc"), parts, min_size=1).map(lambda found: needing(**found))


def _containers(parts):
    arrays = st.builds(
        lambda part, least: {"type": "array", "items": part, "minItems": least}, parts, st.integers(0, 3)
    )
    return _objects(parts) | arrays | parts.map(lambda part: {"anyOf": [{"type": "null"}, part]})


@given(_objects(st.recursive(_PLAIN, _containers, max_leaves=4)))
def test_made_up_and_varied_arguments_fit_their_schema(schema):
    validator = Draft202012Validator(schema)
    first, _ = choose_arguments(schema)
    validator.validate(first)
    if (second := vary_arguments(schema, first)) is not None:
        validator.validate(second)
        assert sum(first[name] != second[name] for name in first) == 1


EVERY_KEYWORD = needing(
    a=STRING | {"minLength": 1, "maxLength": 9, "pattern": "^t", "format": "x", "description": "e.g. t"},
    b=INTEGER | {"minimum": 1, "exclusiveMaximum": 9, "multipleOf": 2},
    c={"type": ["array"], "items": {"$ref": "#/$defs/d"}, "minItems": 2, "uniqueItems": True},
    e={"allOf": [{"default": 1, "multipleOf": 0.5}], "anyOf": [{"const": 1}], "examples": [1]},
) | {"$defs": {"d": {"enum": [1, 2]}}, "examples": [{}]}


def _gives_arguments(schema):
    first, _ = choose_arguments(schema)
    second = vary_arguments(schema, first)
    assert isinstance(first, dict) and (second is None or isinstance(second, dict))
    json.dumps([first, second], allow_nan=False)


def test_a_schema_with_any_type_anywhere_still_gives_arguments():
    for schema in with_each_type_everywhere(EVERY_KEYWORD):
        _gives_arguments(schema)


@given(damaged(EVERY_KEYWORD))
def test_a_schema_with_any_json_in_it_still_gives_arguments(schema):
    _gives_arguments(schema)


@pytest.mark.parametrize(
    ("name", "said", "of_the_tool", "opening"),
    [
        ("toml_text", "", "", "title = "),
        ("source", "The diagram in PlantUML, not Mermaid.", "", "@startuml"),
        ("code", "", "Renders a Mermaid diagram.", "graph TD"),
        ("content", "SVG markup.", "Turns Markdown into a picture.", "<svg"),
        ("smiles", "", "", "CCO"),
        ("note_id", "", "Shows a Markdown note.", "test"),
    ],
)
def test_a_text_in_a_known_notation_gets_a_sample_of_it(name, said, of_the_tool, opening):
    arguments, origin = choose_arguments(needing(**{name: STRING | {"description": said}}), of_the_tool)
    assert arguments[name].startswith(opening)
    assert origin == "invented"


@pytest.mark.parametrize("nullable", [{"anyOf": [STRING, {"type": "null"}]}, {"type": ["string", "null"]}])
def test_null_takes_the_place_of_a_meaningless_word_only_where_that_is_asked_for(nullable):
    schema = needing(session=nullable, city=nullable, name=STRING)
    assert choose_arguments(schema, prefers_null=True)[0] == {
        "session": None,
        "city": "London",
        "name": "test",
    }
    assert choose_arguments(schema)[0]["session"] == "test"
