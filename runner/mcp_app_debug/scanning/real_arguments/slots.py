"""The places in a tool's arguments for which we have only a guess, and what each is for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from mcp_app_debug.gather.client.arguments import is_switch, plain_schemas
from mcp_app_debug.gather.client.arguments.keywords import (
    description_of,
    fits_number,
    fits_text,
    listed,
    properties_of,
    required_of,
    type_of,
)
from mcp_app_debug.gather.client.arguments.made_up import other_texts
from mcp_app_debug.protocol.names import JsonObject, dig

Role = Literal["id", "lookup", "query", "content", "choice", "other"]
"""`id` and `lookup` name a thing that must exist: an id cannot be guessed, and a city may be."""

_DEEPEST = 2
_MOST_SLOTS = 40
_LONGEST_VALUE = 500
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ID_WORDS = _set("id uuid guid uid identifier slug key sku ref reference handle hash sha pk isbn arn urn")
_NAMING_WORDS = _set("name number no num nr code path uri url file filename filepath login")
IDENTIFYING = _ID_WORDS | _NAMING_WORDS
_LOOKED_UP = _set("""
    city town country region location place address airport station symbol ticker user username login owner
    repo repository account customer team project channel category tag table dataset database collection
""")
_QUERIES = _set("q query search keyword term filter")
_CONTENT = _set("""
    text title subtitle label message content body description caption note comment prompt markdown html svg
    code source script diagram mermaid json csv data value expression formula color colour question
""")
_SECRET = re.compile(r"(?i)token|secret|passw|credential|cookie|(api|access|private).?key|authorization")
_FILLERS = _set("""
    a an the of for by to in on or and with from my all get list show display render open search find
    fetch read load browse lookup describe detail info tool ui mcp result data
""")
_VAGUE_THINGS = _set("view app widget card item row record")


@dataclass(frozen=True, eq=False)
class Slot:
    path: tuple[str, ...]
    schema: JsonObject
    """Of one value, where the argument is a list of them."""
    description: str
    role: Role
    is_list: bool
    is_guess: bool
    """The tool needs it, and its schema leaves the value open."""

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def words(self) -> list[str]:
        return words_of(self.path[-1])

    def fitted(self, value: Any) -> Any:
        """`value` in the slot's type, or None if the schema refuses it."""
        kind = type_of(self.schema)
        if kind in ("integer", "number"):
            if isinstance(value, str) and re.fullmatch(r"[0-9]{1,15}", value):
                value = int(value)
            is_number = isinstance(value, int | float) and abs(value) < 2**63
            return value if is_number and fits_number(self.schema, value) else None
        text = str(value)
        if self.schema.get("format") == "uuid" and not _UUID.fullmatch(text):
            return None
        fits = kind in ("string", None) and len(text) <= _LONGEST_VALUE and fits_text(self.schema, text)
        return text if fits else None


def words_of(name: str) -> list[str]:
    """In lower case and in the singular."""
    words = re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+", name[:300])
    return [_singular(word.lower()) for word in words]


def nouns_of(name: str) -> frozenset[str]:
    """The words of a name that say what it is about: an order for `order_card`, but a card for `card_id`."""
    nouns = frozenset(words_of(name)) - _FILLERS - _ID_WORDS
    return nouns - _VAGUE_THINGS or nouns


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name))


def _singular(word: str) -> str:
    """Only a key for comparing: "movies" and "movie" both give "movy"."""
    if len(word) > 4 and word.endswith(("ies", "ie")):
        return word.removesuffix("s").removesuffix("ie") + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith("ss") else word


def slots_of(tool: JsonObject, arguments: JsonObject) -> list[Slot]:
    """`arguments` are those that we chose for the tool."""
    root = tool.get("inputSchema")
    plain = plain_schemas(root)

    def within(schema: JsonObject, given: JsonObject, path: tuple[str, ...]) -> Iterator[Slot]:
        for name, written in list(properties_of(schema).items())[:_MOST_SLOTS]:
            part, value = plain(written), given.get(name)
            if "const" in part or is_secret(name) or is_switch(name, part, value):
                continue
            if isinstance(value, dict) and properties_of(part) and len(path) < _DEEPEST:
                yield from within(part, value, (*path, name))
                continue
            is_list = type_of(part) == "array"
            one = plain(part.get("items")) if is_list else part
            role = _role(name, one, description_of(part), is_list=is_list)
            is_sent = name in given or name in required_of(schema)
            is_guess = is_sent and part.get("default") is None and role != "choice"
            yield Slot((*path, name), one, description_of(part), role, is_list, is_guess)

    return list(within(plain(root), arguments, ()))


def _role(name: str, schema: JsonObject, description: str, *, is_list: bool) -> Role:
    kind, words = type_of(schema), words_of(name) or [""]
    if listed(schema, "enum") or kind == "boolean":
        return "choice"
    if kind in ("object", "array"):
        return "content"
    is_called_an_id = re.match(r"(?i)\W*(\w+\W+){0,4}(ids?|uuid|identifier|slug)\b", description)
    if words[-1] in _ID_WORDS or schema.get("format") == "uuid" or is_called_an_id:
        return "id"
    if words[-1] in _QUERIES or words[0] == "search":
        return "query"
    if words[-1] in _LOOKED_UP or (words[-1] in _NAMING_WORDS and words not in (["name"], ["code"])):
        return "lookup"
    return "content" if is_list or words[-1] in _CONTENT else "other"


def with_values(arguments: JsonObject, values: Mapping[tuple[str, ...], Any]) -> JsonObject:
    changed = dict(arguments)
    for (key, *rest), value in values.items():
        inner = changed.get(key)
        if rest:
            changed[key] = with_values(inner if isinstance(inner, dict) else {}, {tuple(rest): value})
        else:
            changed[key] = value
    return changed


def other_guess(arguments: JsonObject, slots: list[Slot]) -> JsonObject:
    """`arguments` with another made-up value in each of `slots` that has room for one."""
    others = {}
    for slot in slots:
        given = dig(arguments, *slot.path)
        if slot.is_list:
            given = given[0] if isinstance(given, list) and given else None
        candidates: list[Any] = []
        if isinstance(given, int | float):
            candidates = [given + 1, given - 1]
        elif isinstance(given, str | None):
            candidates = [*other_texts(slot.schema, given or "test", slot.path[-1]), 1]
        fitting = (slot.fitted(candidate) for candidate in candidates if candidate != given)
        if (other := next((value for value in fitting if value is not None), None)) is not None:
            others[slot.path] = [other] if slot.is_list else other
    return with_values(arguments, others)
