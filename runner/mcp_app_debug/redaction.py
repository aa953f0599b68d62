"""Keeps the secrets that we were given out of everything that we show or write."""

from __future__ import annotations

import base64
import html
import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from mcp_app_debug.errors import GateError
from mcp_app_debug.target import Target

SHORTEST_SECRET = 8
MASK = "REDACTED"

_SHORTEST_INHERITED_SECRET = 16
_SECRET_NAME = re.compile(
    r"(?i)(token|secret|passw(or)?d|bearer|credentials?|authorization|(api|access|private)[-_]?key|\bkey|_key)$"
)
_PUBLIC_HEADER = re.compile(
    r"(?i)accept(-\w+)?|content-type|cache-control|user-agent|host|origin|x-forwarded-\w+|mcp-protocol-version"
)
# A value such as the one in `?only=resources` is no secret, and masking it would break every reply.
_PROTOCOL_WORDS = (
    "structuredContent contents resources resourceTemplates resourceUri resourceDomains connectDomains "
    "frameDomains permissions visibility description inputSchema outputSchema properties required "
    "annotations arguments messages capabilities extensions io.modelcontextprotocol/ui complete "
    "text/html;profile=mcp-app application/json 2026-07-28 2025-11-25 localhost"
)
_URL = re.compile(r"([a-zA-Z][\w+.-]*://)(?:([^/?#\s]*)@)?([^?#\s]*)(?:\?([^#\s]*))?")


class Redactor:
    """Replaces each known secret with a stand-in such as `REDACTED01`.

    A stand-in is one alphanumeric word, so the script, URL or name that held the secret stays well formed.
    """

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}
        self._longest_first: list[str] = []
        self._found: dict[str, str] = {}

    @classmethod
    def for_target(cls, target: Target) -> Redactor:
        redactor = cls()
        redactor.add_target(target)
        return redactor

    def add_target(self, target: Target) -> None:
        for secret in _secrets_of(target):
            self.add(secret)

    def add(self, secret: str) -> None:
        """Also hides the spellings that `secret` has in a URL, in JSON and in HTML."""
        if len(secret) < SHORTEST_SECRET or secret in _PROTOCOL_WORDS:
            return
        in_url = quote(secret, safe="", errors="replace")
        for spelling in (secret, in_url, json.dumps(secret)[1:-1], html.escape(secret)):
            self._stand_ins.setdefault(spelling, f"{MASK}{len(self._stand_ins) + 1:02}")
        self._longest_first = sorted(self._stand_ins, key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self._longest_first:
            if secret in text:
                self._found[self._stand_ins[secret]] = secret
                text = text.replace(secret, self._stand_ins[secret])
        return text

    def json(self, value: Any) -> Any:
        """`value` with keys, strings and base64 text resources redacted. `value` is left as it is."""
        return _rewrite(value, self.text) if self._stand_ins else value

    def error(self, error: GateError) -> None:
        """Redacts `error` in place."""
        error.cause, error.next_step = self.text(error.cause), self.text(error.next_step)
        error.output = self.text(error.output)
        error.args = (f"{error.cause} {error.next_step}",)

    @contextmanager
    def redacting_errors(self) -> Iterator[None]:
        try:
            yield
        except GateError as error:
            self.error(error)
            raise

    def restore(self, value: Any) -> Any:
        """Undoes `json`, for a name, URI or argument on its way back to the server that sent it."""
        if not self._found:
            return value
        stand_in = re.compile("|".join(sorted(self._found, key=len, reverse=True)))
        return _rewrite(value, lambda text: stand_in.sub(lambda found: self._found[found[0]], text))


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_public_header(name: str) -> bool:
    """Whether a header is one of the few that never carry a credential."""
    return bool(_PUBLIC_HEADER.fullmatch(name))


def describe_target(target: Target) -> str:
    """The URL or the command line, without secrets."""
    words = [describe_url(word) for word in ((target.url,) if target.url else target.command)]
    for secret in sorted((*_secrets_in_command(target.command), *target.secrets), key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            words = [word.replace(secret, MASK) for word in words]
    return words[0] if target.url else shlex.join(words)


def describe_url(text: str) -> str:
    """`text` with the credentials of any URL in it left out, and long query values masked."""

    def masked(url: re.Match[str]) -> str:
        query = "&".join(map(_mask_query_pair, (url[4] or "").split("&")))
        return f"{url[1]}{url[3]}{'?' if query else ''}{query}"

    return _URL.sub(masked, text)


def _mask_query_pair(pair: str) -> str:
    value = _query_value(pair)
    return pair if len(value) < SHORTEST_SECRET else pair.removesuffix(value) + MASK


def _query_value(pair: str) -> str:
    """What follows the name, or all of a bare value, which may end in base64 padding."""
    return pair.partition("=")[2] if "=" in pair.rstrip("=") else pair


def _rewrite(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_rewrite(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    changed = {change(key): _rewrite(item, change) for key, item in value.items()}
    if isinstance(value.get("blob"), str):
        changed["blob"] = _rewrite_blob(changed["blob"], change)
    return changed


def _rewrite_blob(blob: str, change: Callable[[str], str]) -> str:
    try:
        text = base64.b64decode(blob).decode()
    except ValueError:
        return blob
    changed = change(text)
    return blob if changed == text else base64.b64encode(changed.encode(errors="replace")).decode()


def _secrets_of(target: Target) -> Iterator[str]:
    yield from filter(None, (target.auth.bearer, target.auth.client_secret, *target.secrets))
    for name, value in target.headers:
        yield from _secrets_in_header(name, value)
    for url in filter(None, (target.url, target.public_url, target.auth.token_url)):
        yield from _secrets_in_urls(url)
    if target.command:
        yield from _secrets_in_command(target.command)
        # The server inherits these, and may print them as it dies.
        for name, value in sorted(os.environ.items()):
            if is_secret_name(name) and len(value) >= _SHORTEST_INHERITED_SECRET:
                yield value


def _secrets_in_header(name: str, value: str) -> Iterator[str]:
    if is_public_header(name):
        return
    if name.lower() == "cookie":
        yield from (cookie.partition("=")[2].strip() for cookie in value.split(";"))
    scheme, _, credential = value.partition(" ")
    if name.lower().endswith("authorization") or scheme.lower() == "bearer":
        yield credential.strip()
    yield value


def _secrets_in_urls(text: str) -> Iterator[str]:
    for url in _URL.finditer(text):
        if credentials := url[2]:
            user, _, password = credentials.partition(":")
            yield from (password or user, unquote(password or user))
            yield base64.b64encode(f"{unquote(user)}:{unquote(password)}".encode(errors="replace")).decode()
        for value in map(_query_value, (url[4] or "").split("&")):
            yield from (value, unquote(value), unquote_plus(value))


def _secrets_in_command(command: Sequence[str]) -> Iterator[str]:
    for previous, word in zip(("", *command), command, strict=False):
        yield from _secrets_in_urls(word)
        name, equals, value = word.partition("=")
        if equals and is_secret_name(name):
            yield value
        elif previous in ("--header", "-H"):
            name, _, value = word.partition(":")
            yield from _secrets_in_header(name, value.strip())
        elif previous.startswith("-") and "=" not in previous and is_secret_name(previous):
            yield word
