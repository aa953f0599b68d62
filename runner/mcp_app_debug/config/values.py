"""Values that flags, variables and the config file all spell the same way."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp_app_debug.errors import SettingsError

Layer = dict[str, Any]
"""What one source sets, by the names of the fields of Settings, Target and Auth."""


def is_web_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def names_a_file(text: str) -> bool:
    return os.path.isfile(text)  # noqa: PTH113 - Path.is_file raises for a name that is too long


def host_of(url: str) -> str:
    """The URL's host, or nothing if it is malformed."""
    try:
        parts = urlsplit(url)
        return (parts.hostname or "") if parts.port != 0 and is_web_url(url) else ""
    except ValueError:
        return ""


def is_local(url: str) -> bool:
    return bool(re.fullmatch(r"(.*\.)?localhost|127(\.\d+){3}|::1|0\.0\.0\.0", host_of(url)))


def headers_by_name(lines: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """`Name: value` lines by their name in lower case, so that a later layer can replace one header."""
    headers: dict[str, tuple[str, ...]] = {}
    for line in filter(str.strip, lines):
        name = line.partition(":")[0].strip().lower()
        headers[name] = (*headers.get(name, ()), line)
    return headers


def route(prefix: str, target: str) -> tuple[str, str]:
    """A checked route, with a folder made absolute."""
    if not host_of(prefix):
        raise SettingsError(
            f'The route\'s prefix "{prefix}" is not an http(s) URL.',
            "Write it as the view asks for it, as in https://cdn.example.com/assets/=dist.",
        )
    if not target or (is_web_url(target) and not host_of(target)):
        raise SettingsError(
            f"The route for {prefix} has no valid target.",
            "Name a folder or an http(s) URL to serve it from.",
        )
    return prefix, target if is_web_url(target) else str(Path(target).absolute())


def parse_route(text: str) -> tuple[str, str]:
    prefix, _, target = text.partition("=")
    return route(prefix.strip(), target.strip())


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise SettingsError(f'--shard is "{text}".', "Give I/N with I from 1 to N, as in 2/4.")
    return int(found[1]), int(found[2])
