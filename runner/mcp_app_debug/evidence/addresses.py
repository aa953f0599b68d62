"""What kind of place a URL names."""

from __future__ import annotations

import ipaddress
import re
from urllib.parse import urlsplit

_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".svc")
# Before the file's extension: six or more characters with a digit, or Vite's eight, which may have none.
_BUILD_HASH = re.compile(r"(?<=[.-])(?:(?=[\w-]*[\dA-Z])[\w-]{8}|(?=[A-Za-z_]*\d)\w{6,})(?=\.\w+$)")


def is_local(url: str) -> bool:
    """Loopback, a private network, or a name that only resolves inside one, such as a CI service's."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return False
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(_LOCAL_SUFFIXES))


def steady(url: str) -> str:
    """`url` without what changes from run to run or build to build: the query, a local port, a hash."""
    address = re.split("[?#]", url[:2000])[0]
    origin, path = re.split(r"(?<![:/])(?=/(?!/))|$", address, maxsplit=1)
    if is_local(url):
        origin = re.sub(r":\d+$", "", origin)
    return origin + _BUILD_HASH.sub("*", path)
