"""`${VAR}` and `${VAR:-fallback}` in a config file. `$${` is a plain `${`."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Mapping
from typing import Any

from mcp_app_debug.config.validation import key_path
from mcp_app_debug.errors import SettingsError

Place = tuple[str | int, ...]

_REFERENCE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_]\w*)(?::-([^}]*))?\})?", re.ASCII)


class Variables:
    """Expands a parsed file, and remembers which values it took for which key."""

    def __init__(self, environ: Mapping[str, str], subject: str) -> None:
        self._environ = environ
        self._subject = subject
        self.taken: list[tuple[Place, str]] = []
        self.emptied: set[Place] = set()

    def expand(self, value: Any, place: Place = ()) -> Any:
        """`value` with its variables filled in, as plain JSON data."""
        if isinstance(value, dict):
            return {key: self.expand(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.expand(item, (*place, index)) for index, item in enumerate(value)]
        if isinstance(value, str):
            return _REFERENCE.sub(lambda found: self._value_of(found, place), value)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, float) and not math.isfinite(value):
            raise SettingsError(f"{self._subject} has {value} at {key_path(place)}.", "Use a finite number.")
        return value

    def _value_of(self, reference: re.Match[str], place: Place) -> str:
        name, fallback = reference.groups()
        if reference[0] == "$${":
            return "${"
        if not name:
            raise SettingsError(
                f"{self._subject} has a ${{ at {key_path(place)} that names no variable.",
                "Write ${NAME} or ${NAME:-fallback}, or $${ for a plain ${.",
            )
        if value := self._environ.get(name):
            self.taken.append((place, value))
            return value
        if value is None and fallback is None:
            raise SettingsError(
                f"{self._subject} needs the variable {name} at {key_path(place)}, and it is not set.",
                f"Set it, or write ${{{name}:-}} if it may be missing.",
            )
        if not fallback:
            self.emptied.add(place)
        return fallback or ""
