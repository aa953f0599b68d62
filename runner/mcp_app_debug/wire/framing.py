"""Cuts a byte stream into lines, and says of each whether it is a JSON-RPC message."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NoReturn, TypeGuard

from mcp_app_debug.limits import JSON_DEPTH, MESSAGE_BYTES, is_deeper_than
from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.wire.records import Direction, Flaw, Parsed, Unparseable

Frame = Parsed | Unparseable

# SDKs put the envelope's keys before or after the payload, so a broken line is searched at both ends.
_EDGE_BYTES = 512
_MEMBER = r'"\w+"\s*:\s*(?:"[^"\\]*"|-?\d+)'
_ID = r'"[ !#-\[\]-~]*"|-?(?:0|[1-9]\d*)(?![\d.eE])'
_NAME = r'"[\w./-]{1,128}"'
_TOOL = re.compile(r'"params"\s*:\s*\{\s*"name"\s*:\s*"([\w./-]{1,128})"', re.ASCII)


class Framer:
    """Gives the same frames wherever the stream is cut into pieces."""

    def __init__(self, direction: Direction) -> None:
        self._direction = direction
        self._max_bytes = MESSAGE_BYTES.value
        self._max_depth = JSON_DEPTH.value
        self._offset = 0
        self._size = 0
        self._line = bytearray()

    def feed(self, data: bytes) -> Iterator[Frame]:
        *lines, rest = data.split(b"\n")
        for line in lines:
            self._extend(line)
            yield from self._take(newline=True)
        self._extend(rest)

    def finish(self) -> Iterator[Frame]:
        """What the stream ended on, if that was not a newline."""
        return self._take(newline=False)

    def _extend(self, data: bytes) -> None:
        self._size += len(data)
        self._line += data
        if self._size > self._max_bytes:
            del self._line[_EDGE_BYTES:-_EDGE_BYTES]

    def _take(self, *, newline: bool) -> Iterator[Frame]:
        line, offset, length = bytes(self._line), self._offset, self._size
        size = length + newline
        self._offset, self._size, self._line = offset + size, 0, bytearray()
        read: list[JsonObject] | Flaw
        if length > self._max_bytes:
            read = "too-long"
        elif not line.strip():
            return
        else:
            read = _parse(line, self._max_depth) if newline else "no-newline"
        if isinstance(read, str):
            yield salvage(line, read, direction=self._direction, offset=offset, size=size)
        else:
            for message in read:
                yield Parsed(direction=self._direction, offset=offset, size=size, message=message)


def is_request_id(value: object) -> TypeGuard[int | str]:
    return isinstance(value, int | str) and not isinstance(value, bool)


def salvage(line: bytes, reason: Flaw, *, direction: Direction, offset: int, size: int) -> Unparseable:
    """The record of a line that is no message, with as much of its envelope as can be made out."""
    head, tail = (edge.decode(errors="replace") for edge in (line[:_EDGE_BYTES], line[-_EDGE_BYTES:]))

    def member(key: str, value: str) -> Any:
        wanted = rf'"{key}"\s*:\s*({value})'
        found = re.match(rf"\s*\{{\s*(?:{_MEMBER}\s*,\s*)*{wanted}\s*[,}}]", head, re.ASCII) or re.search(
            rf",\s*{wanted}(?:\s*,\s*{_MEMBER})*\s*\}}\s*$", tail, re.ASCII
        )
        return json.loads(found[1]) if found else None

    method, tool = member("method", _NAME), _TOOL.search(head)
    return Unparseable(
        direction=direction,
        offset=offset,
        size=size,
        reason=reason,
        excerpt=head[:200].rstrip(),
        id=member("id", _ID),
        method=method,
        tool=tool[1] if tool and method == "tools/call" else None,
    )


def _parse(line: bytes, max_depth: int) -> list[JsonObject] | Flaw:
    try:
        value = json.loads(line.decode(), parse_constant=_refuse, parse_float=_finite)
    except UnicodeDecodeError:
        return "not-utf8"
    except RecursionError:
        return "too-deep"
    except ValueError:
        return "not-json"
    if is_deeper_than(value, max_depth):
        return "too-deep"
    # Revision 2025-03-26 allows a batch.
    messages = value if isinstance(value, list) else [value]
    return messages if messages and all(map(_is_message, messages)) else "not-jsonrpc"


def _is_message(value: object) -> bool:
    if not isinstance(value, dict) or value.get("jsonrpc") != "2.0":
        return False
    if "method" in value:
        return isinstance(value["method"], str) and ("id" not in value or is_request_id(value["id"]))
    return "result" in value or "error" in value


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _finite(literal: str) -> float | str:
    """A number too large for a float stays text: `Infinity` would make the capture invalid JSON."""
    return number if math.isfinite(number := float(literal)) else literal
