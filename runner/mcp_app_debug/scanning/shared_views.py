"""Decides which of the tools that share a view are tested in full.

One page may draw quite different screens, and results of different shapes are the sign of that.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mcp_app_debug.evidence.result_data import data_of
from mcp_app_debug.evidence.survey import ModelCall

_MOST_IN_FULL = 3
_DEEPEST = 4
_ITEMS_LOOKED_AT = 5
_NAMING_A_SCREEN = frozenset(("view", "screen", "page", "mode", "kind", "type", "component", "widget"))

_Shape = frozenset[str]


@dataclass(frozen=True)
class TriedInFull:
    """The tools with one view that have been, so far, each with the shape of its result."""

    tools: tuple[tuple[str, _Shape], ...] = ()

    def standing_in_for(self, call: ModelCall) -> str | None:
        """The tool whose tests also hold for this result, if there is one."""
        shape = _shape_of(call)
        alike = [name for name, other in self.tools if shape <= other]
        if alike or len(self.tools) < _MOST_IN_FULL:
            return next(iter(alike), None)
        return self.tools[0][0]

    def after(self, tool: str, call: ModelCall) -> TriedInFull:
        is_news = call.has_data and not self.standing_in_for(call)
        return TriedInFull((*self.tools, (tool, _shape_of(call)))) if is_news else self


def _shape_of(call: ModelCall) -> _Shape:
    data = data_of(call.result) if call.result and call.has_data else None
    screens = data.items() if isinstance(data, dict) else ()
    named = (f"{key}={value}" for key, value in screens if key in _NAMING_A_SCREEN and isinstance(value, str))
    return frozenset((*named, *_places(data, "", _DEEPEST)))


def _places(data: object, place: str, depth: int) -> Iterator[str]:
    if isinstance(data, list) and depth:
        for item in data[:_ITEMS_LOOKED_AT]:
            yield from _places(item, place, depth - 1)
    elif isinstance(data, dict) and depth:
        for key, value in data.items():
            yield f"{place}.{key}"
            yield from _places(value, f"{place}.{key}", depth - 1)
