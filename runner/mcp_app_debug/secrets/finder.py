"""Tells which values in a server's or a view's data are secrets: by their form, or by the name beside them.

An id, a hash or a cursor looks as random as a token does, so looking random is never enough.
"""

from __future__ import annotations

import base64
import functools
import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import unquote

from mcp_app_debug.secrets.key_forms import is_publishable, keys_in
from mcp_app_debug.secrets.urls import is_generated, secrets_in_addresses
from mcp_app_debug.secrets.values import looks_random, words_of

_Kind = Literal["password", "credential", "token", "cookie", "link"]
"""A `token` must also look random, since that word has other meanings. A `link` holds its secret."""

_KINDS: dict[_Kind, re.Pattern[str]] = {
    "password": re.compile(r"(?:password|passwd|passphrase|passcode|\bpwd)s?(?: hash)?$"),
    "credential": re.compile(
        r"(?:secret|credential|\bauthorization|\bbearer|\bjwt"
        r"|(?:api|access|secret|private|signing|encryption|license|auth|master|admin|subscription) ?key"
        r"|(?:access|refresh|auth|api|session|bearer|csrf|xsrf|\bid) ?token)s?$"
    ),
    "token": re.compile(r"(?:tokens?|\bauth|session(?: ?id| ?key)?|sessid|\bcsrf|\bxsrf)$"),
    "cookie": re.compile(r"cookies?$"),
    "link": re.compile(r"(?:(?:signed|magic|reset|invite|login) (?:url|uri|link)|webhook(?: url)?)s?$"),
}
_ONLY_IN_A_URL = re.compile(r"(?:\bkey|\bsig|signature|\bhmac|\bsid)$")
_NO_SECRET = re.compile(
    r"\b(?:public|publishable)\b"
    r"|\b(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|delta|resume|progress"
    r"|idempotency|design) ?tokens?$"
)
_STANDS_FOR_ITS_PARENT = ("value", "key", "data", "raw", "plaintext", "current")
_NOT_A_PASSWORD = re.compile(r"(?i)[a-z]+(?:ed|ing)|optional|invalid|unknown|timeout|default|boolean|varchar")
_PLACEHOLDER = re.compile(r"(?i)redacted|\$\{|\{\{|^<.*>$|^(.)\1+$|[*•…]{3}|^0x[0-9a-f]{40}$|^\w+://")
_COOKIE = re.compile(r"(?:^|[;,] ?)(?!(?i:path|domain|expires|samesite|max-age)=)[^\s;=,]+=([^\s;,]+)")

# Each pattern begins with a literal, which makes the search of a large text fast.
_AFTER_A_NAME = (
    r"""(?P<rest>[\w-]{0,12}+)(?:\\*["'`]|&quot;)?[\]*]{0,2} ?"""
    r"""(?P<link>=|:(?!:)|(?<=["']),|(?<= )is:? |(?<=["' ])(?:content|value)=)\*{0,2}\s{0,20}"""
    r"""(?P<quote>\\*["'`]|&quot;)?(?:(?:bearer|basic|token) )?"""
    r"""(?P<value>(?(quote)(?:(?!&quot;)[^\s"'`\\<>\x00]|\\/)|[^\s"'`\\<>&;,()\[\]{}\x00]){7,4000}+)"""
)
_STEMS = "token secret pass pwd key auth session sessid sid sig hmac credential jwt srf bearer"
_NAMED = [re.compile(stem + _AFTER_A_NAME) for stem in _STEMS.split()]
_NAME_SO_FAR = re.compile(r"(?:(?i:api|access|secret|private|page|next) )?[\w-]*\Z", re.ASCII)
_COOKIE_LINE = re.compile(r"""cookies?\\*["']? ?[:=] ?\\*["'`]?([^"'`\\<\n\x00]{7,4000})""")
_BEARER = re.compile(r"Bearer ([\w.~+/=-]{12,4000})", re.ASCII)
_JWT = re.compile(r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{4,16000}+(?:\.[\w-]{1,2000}+)?", re.ASCII)
_URL_PASSWORD = re.compile(r"""://[^\s/:@"'\x00]{0,200}+:([^\s/@"'\\\x00]{7,200}+)@\w""")
_SHORTEST_TOKEN = 12
_A_DAY = 24 * 60 * 60
_WORTH_REMEMBERING = 100_000


def secrets_in_data(data: Any) -> Iterator[str]:
    """In JSON, also where that is nested in a string or in a base64 resource."""
    texts: dict[str, None] = {}
    waiting: list[tuple[_Kind | None, Any]] = [(None, data)]
    while waiting:
        kind, value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed(list(_members(kind, value)))
        elif isinstance(value, list | tuple):
            waiting += [(kind, item) for item in reversed(value)]
        elif isinstance(value, str) and (nested := _json_in(value)):
            waiting.append((kind, nested))
        elif isinstance(value, str):
            texts[value] = None
            if kind:
                yield from _in_a_field(kind, value)
    yield from secrets_in_text("\0".join(texts))


def secrets_in_text(text: str) -> Iterator[str]:
    """In prose, markup, code or URLs."""
    return _search(text) if len(text) < _WORTH_REMEMBERING else iter(_searched(text))


def expires_soon(token: str) -> bool:
    """Whether it is a JWT that ends within a day."""
    if not _JWT.fullmatch(token):
        return False
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return bool(0 < claims["exp"] - time.time() < _A_DAY)
    except (KeyError, TypeError, ValueError):
        return False


@functools.lru_cache(maxsize=4)
def _searched(text: str) -> tuple[str, ...]:
    """A view is read several times in a run."""
    return tuple(_search(text))


def _search(text: str) -> Iterator[str]:
    lower = text.encode("ascii", "replace").decode().lower()  # Of the same length, which `lower` is not.
    found = [value for pattern in (_JWT, _BEARER) for value in pattern.findall(text) if looks_random(value)]
    found += filter(_is_hard_to_guess, _URL_PASSWORD.findall(text))
    for line in _COOKIE_LINE.finditer(lower):
        found += filter(is_generated, _COOKIE.findall(text[line.start(1) : line.end(1)]))
    for pattern in _NAMED:
        found += filter(None, (_beside_a_name(text, named) for named in pattern.finditer(lower)))
    yield from (value for value in found if not (is_publishable(value) or _PLACEHOLDER.search(value)))
    for key in keys_in(text):
        yield from key.parts


def _members(kind: _Kind | None, table: dict[Any, Any]) -> Iterator[tuple[_Kind | None, Any]]:
    label = table.get("name", table.get("key"))  # As in {"name": "Authorization", "value": ...}.
    for name, value in table.items():
        own = _kind_of(str(name))
        if name == "value" and isinstance(label, str) and len(label) < 100:
            own = _kind_of(label)
        if name in _STANDS_FOR_ITS_PARENT:
            own = own or kind
        elif kind == "cookie":
            own = own or "token"
        if name == "blob" and isinstance(value, str):
            with suppress(ValueError):
                yield None, base64.b64decode(value).decode()
        else:
            yield own, value


def _json_in(text: str) -> Any:
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


@functools.lru_cache(maxsize=4096)
def _kind_of(name: str, *, in_a_url: bool = False) -> _Kind | None:
    words = re.sub(" (?:value|string|header)$", "", " ".join(words_of(name)))
    if _NO_SECRET.search(words):
        return None
    if in_a_url and _ONLY_IN_A_URL.search(words):
        return "token"
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(words)), None)


def _in_a_field(kind: _Kind, value: str) -> Iterator[str]:
    value = re.sub(r"(?i)^(?:bearer|basic|token) +", "", value.strip())
    if kind == "link":
        yield from filter(is_generated, re.findall(r"[?&#][\w.-]+=([^&#\s]+)", value))
        if "?" not in value:
            yield from secrets_in_addresses(value)
    elif kind == "cookie":
        yield from filter(_is_hard_to_guess, _COOKIE.findall(value) or value.split()[:1])
    elif _PLACEHOLDER.search(value) or len(value) > 8000:
        return
    elif kind == "password":
        if _is_password(value):
            yield value
    elif not re.search(r"\s", value) and _suits(kind, value):
        yield value


def _beside_a_name(text: str, named: re.Match[str]) -> str | None:
    before = text[max(0, named.start() - 40) : named.start()]
    start = _NAME_SO_FAR.search(before)
    assert start
    is_bare = not named["quote"]
    in_a_url = is_bare and named["link"] == "=" and before[: start.start()].endswith(tuple("?&#;\\"))
    kind = _kind_of(start[0] + text[named.start() : named.end("rest")], in_a_url=in_a_url)
    if kind in (None, "link", "cookie"):
        return None
    value = text[named.start("value") : named.end("value")].replace("\\/", "/")
    if is_bare:
        value = value.rstrip(".*")
        is_code = re.fullmatch(r"[!\w$]+(?:\??\.[\w$]+)+|.*(?:[?|+]|=[^=]).*", value)
        is_a_file = re.search(r"(?i)(?:/|%2f).*\.\w{2,4}$", value)
        if is_a_file or (is_code and not (in_a_url and is_generated(value))):
            return None
    return value if _suits("token" if named["link"] == "," else kind, unquote(value)) else None


def _suits(kind: _Kind | None, value: str) -> bool:
    if kind == "token":
        return len(value) >= _SHORTEST_TOKEN and is_generated(value)
    return _is_hard_to_guess(value)


def _is_hard_to_guess(value: str) -> bool:
    """More than a word, a path or the name of something in a program."""
    if is_generated(value):
        return True
    return not value.startswith(("/", "#", ".")) and bool(re.search(r"\d|\w[!@#%^*]|\w-\w+-\w", value))


def _is_password(value: str) -> bool:
    """A field of that name may also hold a form's label, its hint or a state."""
    if " " in value:
        is_a_phrase = re.fullmatch(r"[a-z]+(?: [a-z]+){3,7}", value) and "pass" not in value
        return bool(is_a_phrase or re.search(r"[A-Za-z][\d!@#$%^*]+[A-Za-z]", value))
    is_a_label = _kind_of(value) or _NOT_A_PASSWORD.fullmatch(value) or value.istitle()
    return _is_hard_to_guess(value) or not is_a_label
