"""A request that DevTools has paused, and the ways to let it go on."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import httpx2

_ALLOW_ORIGIN = "access-control-allow-origin"
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding", "connection")
_ERROR_REASONS = {
    "NAME_NOT_RESOLVED": "NameNotResolved",
    "NAME_RESOLUTION": "NameNotResolved",
    "INTERNET_DISCONNECTED": "InternetDisconnected",
    "UNREACHABLE": "AddressUnreachable",
    "PROXY": "AddressUnreachable",
    "TUNNEL": "AddressUnreachable",
    "CONNECTION_REFUSED": "ConnectionRefused",
    "CONNECTION_RESET": "ConnectionReset",
    "TIMED_OUT": "TimedOut",
}


@dataclass(frozen=True, kw_only=True)
class InterceptedRequest:
    method: str
    url: str
    body: str
    origin: str
    frame_id: str
    has_idempotency_key: bool = False

    @classmethod
    def of(cls, paused: dict[str, Any]) -> InterceptedRequest:
        request = paused["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        parts = (base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        return cls(
            method=request["method"],
            url=request["url"],
            body=b"".join(parts).decode(errors="replace"),
            origin=headers.get("origin", ""),
            frame_id=paused["frameId"],
            has_idempotency_key=any("idempoten" in name for name in headers),
        )


@dataclass(frozen=True)
class Handling:
    """A command of DevTools. The default sends the request."""

    command: str = "Fetch.continueRequest"
    params: dict[str, Any] = field(default_factory=dict)


HOLD = Handling()
"""The request is not sent, and never answered."""


def answered_with(status: int, headers: Iterable[tuple[str, str]], body: bytes) -> Handling:
    answer = response_head(status, headers) | {"body": base64.b64encode(body).decode()}
    return Handling("Fetch.fulfillRequest", answer)


def failed_with(reason: str) -> Handling:
    return Handling("Fetch.failRequest", {"errorReason": reason})


def response_head(status: int, headers: Iterable[tuple[str, str]]) -> dict[str, Any]:
    return {
        "responseCode": status,
        "responsePhrase": httpx2.codes.get_reason_phrase(status) or "Unknown",
        "responseHeaders": header_entries(headers),
    }


def header_entries(headers: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers]


@dataclass(frozen=True, kw_only=True)
class HttpAnswer:
    """What one mount's request got."""

    status: int = 0
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""
    cookies: tuple[Any, ...] = ()
    """The sender's for that host, afterwards. Each tab has cookies of its own."""
    failure: str = ""
    """Chromium's name for it."""

    def for_origin(self, origin: str) -> Handling:
        """The sender could read it, so its CORS header is made to name the origin that asks now."""
        if self.failure:
            reasons = (reason for sign, reason in _ERROR_REASONS.items() if sign in self.failure)
            return failed_with(next(reasons, "Failed"))
        headers = [
            (name, origin if name.lower() == _ALLOW_ORIGIN and value != "*" else value)
            for name, value in self.headers
            if name.lower() not in _OF_THE_TRANSFER
        ]
        return answered_with(self.status, headers, self.body)
