"""What gatherers found, for a whole mount or for one screen of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeVar

from mcp_app_debug.evidence.screen import Screen

_Artifact = TypeVar("_Artifact")


@dataclass(kw_only=True)
class Gathered:
    artifacts: dict[type, Any] = field(default_factory=dict)
    """What each gatherer returned, by its type."""

    def get(self, kind: type[_Artifact]) -> _Artifact | None:
        return self.artifacts.get(kind)

    @property
    def screen(self) -> Screen | None:
        """Of a mount, the settled view before any click. A visit has one if it is new, or had a problem."""
        return self.get(Screen)

    @property
    def picture(self) -> bytes | None:
        return self.screen.png if self.screen else None
