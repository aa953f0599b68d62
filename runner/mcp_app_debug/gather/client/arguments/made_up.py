"""Makes up one text or number for a property.

A URL or an email address is always at a reserved domain, such as example.com.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, cast

from mcp_app_debug.gather.client.arguments import described_values as described
from mcp_app_debug.gather.client.arguments import sample_values as samples
from mcp_app_debug.gather.client.arguments.keywords import (
    LONGEST,
    LONGEST_MATCHED,
    bounds_of,
    description_of,
    fits_number,
    fits_text,
    is_within,
    number_at,
    size_within,
    type_of,
)
from mcp_app_debug.gather.client.arguments.pattern_text import text_matching
from mcp_app_debug.protocol.names import JsonObject

_ADDRESS = re.compile(r"://|@|\.[a-z]{2,}(?:[:/]|$)|^[\d.]{7,}$", re.IGNORECASE)
"""What a server might contact. We make up none but the samples, which are reserved for examples."""
MEANINGLESS = "test"
_FOR_PATTERNS = ("1", "US", "USD", "TEST", "2026", "12345", "12:00", "2026-01", "2026-01-15", "#336699")


def format_samples(schema: JsonObject) -> tuple[str, ...]:
    return samples.FORMATS.get(form, ()) if isinstance(form := schema.get("format"), str) else ()


def nth(values: Sequence[Any], turn: int) -> Any:
    return values[turn % len(values)]


def plausible_text(schema: JsonObject, name: str, turn: int) -> str:
    if format_samples(schema):
        return str(nth(format_samples(schema), turn))
    if named := [
        text for text in samples.sample_texts(name, description_of(schema)) if fits_text(schema, text)
    ]:
        return str(nth(named, turn))
    word = f"{MEANINGLESS}{turn + 1}" if turn else MEANINGLESS
    plain = (word * LONGEST)[: size_within(schema, "minLength", "maxLength", len(word))]
    if not isinstance(pattern := schema.get("pattern"), str):
        return plain
    known = (text for text in (plain, *_FOR_PATTERNS) if len(text) <= LONGEST_MATCHED)
    built = text_matching(pattern)
    fallback = built if built and not _ADDRESS.search(built) else plain
    return next((text for text in known if fits_text(schema, text)), fallback)


def other_texts(schema: JsonObject, text: str, name: str) -> Sequence[str]:
    if "format" in schema:
        return format_samples(schema)
    named = samples.sample_texts(name, description_of(schema))
    if text in named:
        return named
    if _ADDRESS.search(text):
        if "://" in text:
            return samples.URLS
        return samples.EMAILS if "@" in text else samples.HOSTS
    return (f"{text}-2", text[:-1] + ("2" if text[-1:] != "2" else "3"))


def plausible_number(schema: JsonObject, name: str, turn: int) -> float:
    bounded = described.range_in(description_of(schema)) | schema
    if named := [number for number in samples.sample_numbers(name) if fits_number(bounded, number)]:
        return cast("float", nth(named, turn))
    first = _made_up_number(bounded, whole=type_of(schema) == "integer")
    if not fits_number(schema, first):
        first = _made_up_number(schema, whole=type_of(schema) == "integer")
    moved = first + turn * (number_at(schema, "multipleOf") or 1)
    return moved if fits_number(bounded, moved) else first


def _made_up_number(schema: JsonObject, *, whole: bool) -> float:
    edges = [bound for bound in bounds_of(schema) if bound is not None]
    step = max(number_at(schema, "multipleOf") or 1, 1e-6)
    if whole:
        step = Fraction(str(step)).numerator
    candidates = [
        step,
        *((math.floor(edge / step) + offset) * step for edge in edges for offset in (0, 1, -1)),
    ]
    if not whole:
        candidates += [(one + other) / 2 for one in edges for other in edges]
    return next((candidate for candidate in candidates if is_within(schema, candidate)), 1)
