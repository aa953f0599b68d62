"""Links an argument to the tools that may list its values, and to the fields of their answers."""

from __future__ import annotations

import re

from mcp_app_debug.protocol.names import JsonObject, dig
from mcp_app_debug.scanning.real_arguments.fields import Field
from mcp_app_debug.scanning.real_arguments.slots import IDENTIFYING, Slot, nouns_of, words_of
from mcp_app_debug.util.text import compact_json

SURE = 7
"""From this score on, the names agree on both the thing and the kind of its id."""
LIKELY = 5
RELATED = 5
"""From this rank on, a tool is about the same thing as the argument."""
_LISTING = frozenset(words_of("list search find browse all query recent available catalog index ls"))
_TITLES = ("name", "title", "label", "subject")
_INTERCHANGEABLE = frozenset(words_of("id uuid guid uid identifier slug key sku code number name handle ref"))
_PLACES = frozenset(words_of("path file filename filepath uri url name"))


def subject_of(slot: Slot, tool: JsonObject) -> frozenset[str]:
    """What the argument names one of: an order, for `order_id` and for the `id` of `show_order`."""
    own = nouns_of(slot.path[-1]) - IDENTIFYING
    if own and slot.role != "query":
        return own
    return nouns_of(str(tool.get("name", ""))) | (_opening_nouns(slot) - IDENTIFYING)


def _opening_nouns(slot: Slot) -> frozenset[str]:
    return nouns_of(" ".join(slot.description.split()[:6]))


def rank(producer: JsonObject, slot: Slot, tool: JsonObject) -> int:
    """How likely `producer` is to give values for `slot`. 0: not worth a call."""
    name, subject = producer["name"], subject_of(slot, tool)
    nouns, words = nouns_of(name), words_of(name)
    is_plural = name.endswith("s") and not name.endswith(("ss", "us"))
    lists = is_plural or not _LISTING.isdisjoint(words)
    points = 0
    if _is_mentioned(name, slot.description):
        points += 12
    elif _is_mentioned(name, str(tool.get("description", ""))):
        points += 5
    if nouns & subject:
        points += 7 if nouns <= subject | nouns_of(str(tool.get("name", ""))) else 5
    elif _returns_a_list_of(producer, subject):
        points += 5
    elif subject & nouns_of(str(producer.get("description", ""))):
        points += 2
    if _has_field_for(producer, slot):
        points += 2
    return points + 2 if lists else points


def lists_values_of(producer: JsonObject, slot: Slot, tool: JsonObject) -> bool:
    """Whether we may say so without having called it.

    A description names other tools for many reasons, such as to learn the tables before writing SQL.
    """
    name = producer["name"]
    if nouns_of(name) & subject_of(slot, tool) or _has_field_for(producer, slot):
        return True
    if slot.role == "id" and _is_mentioned(name, str(tool.get("description", ""))):
        return True
    return slot.role in ("id", "lookup") and _is_mentioned(name, slot.description)


def _is_mentioned(name: str, text: str) -> bool:
    """A name of one word may be there by chance."""
    return len(words_of(name)) > 1 and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def _returns_a_list_of(producer: JsonObject, subject: frozenset[str]) -> bool:
    fields = dig(producer, "outputSchema", "properties")
    lists = (
        [name for name in fields if dig(fields, name, "type") == "array"] if isinstance(fields, dict) else []
    )
    return any(nouns_of(name) & subject for name in lists)


def _has_field_for(producer: JsonObject, slot: Slot) -> bool:
    return f'"{slot.path[-1]}"' in compact_json(producer.get("outputSchema"))


def score(field: Field, slot: Slot, tool: JsonObject) -> int:
    """How likely `field` is to be a value for `slot`. 0: not worth a call."""
    wanted, has = slot.words, words_of(field.key)
    if not wanted or slot.fitted(field.value) is None:
        return 0
    subject, qualifiers = subject_of(slot, tool), nouns_of(field.key) - IDENTIFYING
    is_about_it = bool((qualifiers or field.about) & (subject | _described(slot, wanted)))
    kind, its_kind = wanted[-1], has[-1] if has else ""
    if slot.role == "query" and its_kind in _TITLES:
        return 6 if is_about_it else 3
    if has == wanted and (len(wanted) > 1 or kind not in IDENTIFYING):
        return 10
    if not has:
        return 8 if is_about_it else 2
    if its_kind not in IDENTIFYING:
        return 6 if is_about_it and (its_kind == "title" or its_kind in subject) and kind == "name" else 0
    if its_kind == kind:
        return 9 if is_about_it else 4
    if not is_about_it:
        return 1 if slot.role == "id" and its_kind in _INTERCHANGEABLE else 0
    if its_kind in words_of(slot.description):
        return 7
    is_akin = kind not in IDENTIFYING or any({kind, its_kind} <= it for it in (_INTERCHANGEABLE, _PLACES))
    return 5 if is_akin else 0


def _described(slot: Slot, wanted: list[str]) -> frozenset[str]:
    """`left_id` says little, and its description may say "A product's id"."""
    is_relative = wanted[0] in ("left", "right", "first", "second", "other", "source", "target", "parent")
    return _opening_nouns(slot) if is_relative else frozenset()
