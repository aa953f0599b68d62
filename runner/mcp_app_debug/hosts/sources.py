"""Reads the entries of a view's `_meta.ui.csp` as a browser would."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args
from urllib.parse import unquote, urlsplit

from mcp_app_debug.hosts.descriptor import CspList
from mcp_app_debug.protocol.names import dig

CSP_LISTS: tuple[CspList, ...] = get_args(CspList)
_PROBE_PATH = "__mcp-app-debug-probe"
PROBE_PATTERN = re.compile(f"/{_PROBE_PATH}$")
_PROBE_LABEL = "mcp-app-debug-probe"
_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}

# Anything else could end the directive, add a keyword or break the header.
_HARMLESS = re.compile(r"[!#-&(-+\--:<-~]+")
_SCHEME_ONLY = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_HOST_SOURCE = re.compile(
    r"(?:(?P<scheme>[a-z][a-z0-9+.-]*)://)?(?P<host>[^/?#]*?)(?::(?P<port>\d{1,5}|\*))?(?P<path>/[^?#]*)?(?:[?#].*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    text: str
    kind: Literal["origin", "schemeless", "scheme-only", "star", "unsafe"]
    scheme: str = ""
    host: str = ""
    port: str = ""
    path: str = ""

    @property
    def without_path(self) -> str:
        if not self.host:
            return self.text
        return (
            (f"{self.scheme}://" if self.scheme else "") + self.host + (f":{self.port}" if self.port else "")
        )

    @property
    def unprobeable(self) -> str | None:
        """Why no harmless request can test this entry."""
        if self.kind == "unsafe":
            return "not a source expression"
        if self.kind != "origin" or self.host == "*":
            return "names no scheme" if self.kind == "schemeless" else "names no host"
        if self.scheme not in ("http", "https"):
            return "not an http origin"
        return "names one file" if self.path and not self.path.endswith("/") else None

    @property
    def probe_url(self) -> str:
        host = self.host.rpartition("@")[2].replace("*", _PROBE_LABEL, 1)
        port = f":{self.port}" if self.port.isdecimal() else ""
        return f"{self.scheme}://{host}{port}{self.path or '/'}{_PROBE_PATH}"

    def covers(self, url: str) -> bool:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname or "", parts.port
        except ValueError:
            return False
        if self.kind in ("star", "unsafe"):
            return self.kind == "star" and parts.scheme in _DEFAULT_PORTS
        scheme = self.scheme or "http"
        if parts.scheme not in (scheme, scheme + "s"):
            return False
        if self.kind == "scheme-only":
            return True
        default = _DEFAULT_PORTS.get(parts.scheme)
        wildcard = self.host == "*" or self.host.startswith("*.")
        same_host = host.endswith(self.host[1:]) if wildcard else host == self.host
        same_port = self.port == "*" or (int(self.port) if self.port else default) == (port or default)
        path, allowed = unquote(parts.path), unquote(self.path)
        same_path = path.startswith(allowed) if allowed.endswith("/") else path == allowed
        return bool(host) and same_host and same_port and (same_path or self.path in ("", "/"))


def parse_source(text: str) -> Source:
    if text == "*":
        return Source(text, "star")
    if _SCHEME_ONLY.fullmatch(text):
        return Source(text, "scheme-only", scheme=text[:-1].lower())
    parts = _HARMLESS.fullmatch(text) and _HOST_SOURCE.fullmatch(text)
    # What is left of a mistyped scheme, as in "https:/host", ends up in the host.
    if not parts or not parts["host"] or re.match(r"[^@\[]*:[^@]*$", parts["host"]):
        return Source(text, "unsafe")
    scheme = (parts["scheme"] or "").lower()
    kind: Literal["origin", "schemeless"] = "origin" if scheme else "schemeless"
    return Source(text, kind, scheme, parts["host"].lower(), parts["port"] or "", parts["path"] or "")


def declared_sources(csp: object, name: str) -> list[Source]:
    """The distinct entries of one list. What has the wrong type declares nothing."""
    entries = dig(csp, name)
    texts = [entry for entry in entries if isinstance(entry, str)] if isinstance(entries, list) else []
    return [parse_source(text) for text in dict.fromkeys(texts)]


def entries_in(value: object) -> Iterator[str]:
    """All that may have been meant as an entry, in JSON of any shape or in a written-out policy."""
    if isinstance(value, str):
        yield from value.replace(";", " ").split()
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from entries_in(item)


@dataclass(frozen=True)
class OriginProbe:
    kind: Literal["image", "fetch"]
    source: Source


def origin_probes(csp: object) -> list[OriginProbe]:
    """One for each declared resource and connect entry, whether or not it can be requested."""
    images = [OriginProbe("image", source) for source in declared_sources(csp, "resourceDomains")]
    return images + [OriginProbe("fetch", source) for source in declared_sources(csp, "connectDomains")]
