"""Finds the file that a path means in a `--route` folder, as a package CDN such as unpkg would.

Versions are not compared. A file that a route lacks is the run's error and not the app's.
"""

from __future__ import annotations

import json
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from mcp_app_debug.protocol.names import dig

# The name is empty where the route's prefix ends in it. A scope, such as @acme, is no version.
_VERSIONED = re.compile(r"(?P<name>[^@]+|(?=@(?:[\d^~]|(?:latest|next)$)))@[^@]+")
_EXTENSIONS = ("", ".js", ".json", ".mjs", ".cjs")
_ENTRY_FIELDS = ("unpkg", "browser", "module", "main", "exports")
_EXPORT_KEYS = (".", "browser", "import", "default")
# Browsers are strict about some of these, and the system's table differs between machines.
_TYPES = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), "text/javascript"),
    **dict.fromkeys((".json", ".map"), "application/json"),
    **{f".{name}": f"font/{name}" for name in ("woff", "woff2", "ttf", "otf")},
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
    ".webp": "image/webp",
}


class RoutedFile(NamedTuple):
    path: Path
    entry: str = ""
    """Where the request named a package, a folder or an export: the way from there to the file."""

    def content_type(self, accept: str = "") -> str:
        """A name with no extension, such as a font service's `css2`, gets the type that the request wants."""
        if not self.path.suffix:
            return next((kind for kind in ("text/css", "text/html") if kind in accept), "text/javascript")
        known = _TYPES.get(self.path.suffix.lower()) or mimetypes.guess_type(self.path)[0]
        return known or "application/octet-stream"


def find_file(folder: Path, path: str, *, wants_module: bool = False) -> RoutedFile | None:
    """Never a file outside `folder`, whether through `..` or a link."""
    with suppress(OSError, ValueError, RuntimeError):  # A name too long, a null byte, a loop of links.
        place = _without_missing_versions(folder, path)
        for found in chain(_candidates(place, wants_module), _exported(folder, place)):
            if found.path.is_file() and found.path.resolve().is_relative_to(folder.resolve()):
                return found
    return None


def _without_missing_versions(folder: Path, path: str) -> Path:
    place = folder
    for part in path.split("/"):
        versioned = _VERSIONED.fullmatch(part)
        place /= versioned["name"] if versioned and not (place / part).exists() else part
    return place


def _candidates(place: Path, wants_module: bool) -> Iterator[RoutedFile]:
    yield from map(RoutedFile, _with_extensions(place))
    for entry in (*_entries(place, wants_module), "."):
        for file in (*_with_extensions(place / entry), *_with_extensions(place / entry / "index")):
            if file.is_relative_to(place):
                yield RoutedFile(file, file.relative_to(place).as_posix())


def _exported(folder: Path, place: Path) -> Iterator[RoutedFile]:
    """A subpath that a package's `exports` names, such as ext-apps/app-with-deps."""
    for package in (it for it in place.parents if it.is_relative_to(folder)):
        subpath = place.relative_to(package)
        if file := _for_browsers(dig(_manifest_of(package), "exports", f"./{subpath.as_posix()}")):
            yield RoutedFile(package / file, "../" * len(subpath.parts) + Path(file).as_posix())


def _with_extensions(place: Path) -> list[Path]:
    return [file for extension in _EXTENSIONS if (file := Path(f"{place}{extension}")).is_file()]


def _entries(package: Path, wants_module: bool) -> Iterator[str]:
    manifest = _manifest_of(package)
    for field in ("module", *_ENTRY_FIELDS) if wants_module else _ENTRY_FIELDS:
        entry = _for_browsers(dig(manifest, field)) if field == "exports" else dig(manifest, field)
        if isinstance(entry, str):
            yield entry


def _manifest_of(package: Path) -> object:
    try:
        return json.loads((package / "package.json").read_bytes())
    except (OSError, ValueError):
        return None


def _for_browsers(export: object) -> str | None:
    while isinstance(export, dict):
        export = next((export[key] for key in _EXPORT_KEYS if key in export), None)
    return export if isinstance(export, str) else None
