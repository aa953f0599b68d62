"""Bytes to JSON-RPC messages, in bounded memory: lines, server-sent events and strict JSON."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mcp_app_debug import limits
from mcp_app_debug.errors import LimitError, ServerError
from mcp_app_debug.protocol import JsonObject

_EDGE_BYTES = 200
_ENDLESS_FACTOR = 4
"""A line is skipped up to this many times the limit. After that we stop hoping for its end."""
_ID_FIRST = re.compile(rb'\s*(?:data:\s*)?\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*)?"id"\s*:\s*"?(\d{1,18})\b')
_ID_LAST = re.compile(rb'"id"\s*:\s*"?(\d{1,18})"?\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}\s*$')
_BOM = b"\xef\xbb\xbf"


class MalformedError(ServerError):
    """What came is not UTF-8, not JSON, or not JSON-RPC."""


@dataclass(frozen=True)
class Oversized:
    """A message past the limit, of which only the two ends were kept."""

    edges: bytes


@dataclass(frozen=True)
class Event:
    name: str
    data: bytes | Oversized


def too_large() -> LimitError:
    limit = limits.MESSAGE_BYTES
    return LimitError(
        f"The server sent a message of more than {limit.value:,} bytes.",
        f"Make it smaller, or raise {limit.setting}.",
    )


def encode(message: JsonObject) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def decode(data: bytes | Oversized) -> list[JsonObject]:
    """The messages in one frame: several only in a batch, which revision 2025-03-26 allowed."""
    if isinstance(data, Oversized) or len(data) > limits.MESSAGE_BYTES.value:
        raise too_large()
    value = parse_json(data)
    messages = value if isinstance(value, list) and value else [value]
    if not all(map(_is_message, messages)):
        raise MalformedError(
            "The server sent JSON that is not a JSON-RPC message.",
            'A response needs an "id" and either a "result" or an "error".',
        )
    return messages


def parse_json(data: bytes) -> Any:
    """As strict as a browser, and no deeper than the limit."""
    try:
        value = json.loads(data.decode("utf-8-sig"), parse_constant=_refuse, parse_float=_finite)
    except UnicodeDecodeError as error:
        raise MalformedError(
            f"The server sent invalid UTF-8 (byte 0x{error.object[error.start]:02x} at {error.start:,}).",
            "Make it encode its messages as UTF-8.",
        ) from None
    except ValueError as error:
        raise MalformedError(
            f"The server sent invalid JSON ({error}).", "Make it write each message with a JSON encoder."
        ) from None
    except RecursionError:
        raise _too_deep() from None
    _check_depth(value)
    return value


def claimed_id(data: bytes | Oversized) -> str | None:
    """The id of a message that cannot be decoded, if it stands where encoders put it."""
    raw = data.edges if isinstance(data, Oversized) else data
    found = _ID_FIRST.match(raw[:_EDGE_BYTES]) or _ID_LAST.search(raw[-_EDGE_BYTES:])
    return found[1].decode() if found else None


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("method"), str):
        return True
    return ("id" in value or "jsonrpc" in value) and ("result" in value or value.get("error") is not None)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def _finite(number: str) -> float | None:
    # 1e999 is valid JSON but cannot be written back. JavaScript hosts pass it on as null.
    return value if math.isfinite(value := float(number)) else None


def _check_depth(value: Any) -> None:
    if limits.is_deeper_than(value, limits.JSON_DEPTH.value):
        raise _too_deep()


def _too_deep() -> LimitError:
    limit = limits.JSON_DEPTH
    return LimitError(
        f"The server sent JSON nested more than {limit.value:,} deep.",
        f"Flatten it, or raise {limit.setting}.",
    )


class Lines:
    """Splits a byte stream at line feeds."""

    def __init__(self) -> None:
        # With room for an event's field name. `decode` applies the exact limit.
        self._limit = limits.MESSAGE_BYTES.value + len("data: \r")
        self._line = bytearray()
        self._length = 0

    def feed(self, chunk: bytes) -> Iterator[bytes | Oversized]:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._extend(end)
            line, length = bytes(self._line), self._length
            self._line, self._length = bytearray(), 0
            yield Oversized(line) if length > self._limit else line.removesuffix(b"\r")
        self._extend(rest)
        if self._length > self._limit * _ENDLESS_FACTOR:
            raise too_large()

    def _extend(self, part: bytes) -> None:
        self._line += part
        self._length += len(part)
        if self._length > self._limit:
            del self._line[_EDGE_BYTES:-_EDGE_BYTES]


class Events:
    """Splits a byte stream into server-sent events. Unlike httpx2's parser, it leaves bad UTF-8 as it is."""

    def __init__(self) -> None:
        self.last_id: str | None = None
        self.retry_seconds = 0.25
        self._lines = Lines()
        self._limit = limits.MESSAGE_BYTES.value
        self._name = ""
        self._data = bytearray()
        self._oversized: Oversized | None = None
        self._after_return = False

    def feed(self, chunk: bytes) -> Iterator[Event]:
        skip = self._after_return and chunk.startswith(b"\n")
        self._after_return = chunk.endswith(b"\r")
        for line in self._lines.feed(chunk[skip:].replace(b"\r\n", b"\n").replace(b"\r", b"\n")):
            if isinstance(line, Oversized):
                self._oversized = line
            elif line:
                self._take_field(line)
            else:
                event = Event(self._name or "message", self._oversized or bytes(self._data).strip())
                self._name, self._data, self._oversized = "", bytearray(), None
                if event.data:
                    yield event

    def _take_field(self, line: bytes) -> None:
        name, _, value = line.removeprefix(_BOM).partition(b":")
        value = value.removeprefix(b" ")
        if name == b"data":
            if len(self._data) > self._limit:
                raise too_large()
            self._data += value
            self._data += b"\n"
        elif name == b"event":
            self._name = value.decode(errors="replace")
        elif name == b"id" and b"\0" not in value:
            self.last_id = value.decode(errors="replace").strip() or None
        elif name == b"retry" and value.isdigit() and len(value) < 10:
            self.retry_seconds = int(value) / 1000
