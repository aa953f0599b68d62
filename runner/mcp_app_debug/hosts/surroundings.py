"""What differs from one user of a host to the next: theme, device, language, time zone, display mode."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Literal

from mcp_app_debug.hosts.descriptor import Container, DisplayMode, Profile

Theme = Literal["light", "dark"]

DEFAULT_WIDTH = 720
PHONE_WIDTH = 320
_FULLSCREEN_WIDTH, _FULLSCREEN_HEIGHT = 1248, 768


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    theme: Theme = "light"
    os_differs: bool = False
    """The operating system's theme is the opposite of the host's."""
    width: int | None = None
    """None is the host's own."""
    touch: bool = False
    """A phone, with its safe areas."""
    insets_inline: bool = True
    """Otherwise only a view in fullscreen has them."""
    locale: str = "en-US"
    time_zone: str = "UTC"
    display_mode: DisplayMode = "inline"

    @classmethod
    def of(cls, *sources: object) -> Surroundings:
        """Takes what each profile, case or scenario sets. A later one wins."""
        given = ((it.name, getattr(source, it.name, None)) for source in sources for it in fields(cls))
        return cls(**{name: value for name, value in given if value is not None})

    @property
    def os_theme(self) -> Theme:
        return "dark" if (self.theme == "dark") != self.os_differs else "light"

    def room(self, profile: Profile) -> Container:
        """The room that this host gives a view here."""
        if self.display_mode == "fullscreen":
            screen = frame_width(profile.container) if profile.touch else _FULLSCREEN_WIDTH
            return Container(width=self.width or screen, height=_FULLSCREEN_HEIGHT)
        if not self.width:
            return profile.container
        return profile.container.model_copy(
            update={
                "max_width" if profile.container.max_width else "width": self.width,
                "unannounced_width": 0,
            }
        )


def frame_width(room: Container) -> int:
    return (room.width or room.max_width or DEFAULT_WIDTH) + room.unannounced_width
