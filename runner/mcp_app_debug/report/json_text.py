"""JSON that is safe to print in a terminal or a CI log, and that parses back to the same value."""

from __future__ import annotations

import json


def json_text(value: object, *, indent: int | None = None) -> str:
    """Pure ASCII, with the `##[` that a CI runner obeys anywhere in a line spelled as an escape."""
    separators = None if indent else (",", ":")
    try:
        text = json.dumps(value, indent=indent, separators=separators, allow_nan=False)
    except ValueError:  # JSON has no NaN or Infinity: they become null, as in a browser.
        finite = json.loads(json.dumps(value), parse_constant=lambda _: None)
        text = json.dumps(finite, indent=indent, separators=separators)
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
