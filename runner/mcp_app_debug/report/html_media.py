"""Decides which pictures and recordings go into the page itself, so that a large run still opens."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from mcp_app_debug.report.media import MEDIA_TYPES, files_of, is_media_name, pictures_of
from mcp_app_debug.run import AppRun

_EMBEDDED_BYTES = 12 * 1024 * 1024


class PageMedia:
    """Embeds all pictures before any recording, in the apps' order. The rest are linked in the folder."""

    def __init__(self, media: Mapping[str, bytes], apps: Sequence[AppRun]) -> None:
        self._media = {name: data for name, data in media.items() if is_media_name(name)}
        self._embedded: set[bytes] = set()
        self._placed: dict[bytes, int] = {}
        self.linked = 0
        room = _EMBEDDED_BYTES
        pictures = [[picture.file] for app in apps for picture in pictures_of(app)]
        recordings = [files_of(mount.video) for app in apps for mount in app.mounts]
        for files in (*pictures, *recordings):
            new = {self._media[name] for name in files if name in self._media} - self._embedded
            if (size := sum(map(len, new))) <= room:
                room -= size
                self._embedded |= new
            else:
                self.linked += 1

    def has(self, name: str | None) -> bool:
        return name in self._media

    def source(self, name: str) -> dict[str, object]:
        """The attributes that give an element this file. Repeated bytes are left to a script."""
        data = self._media[name]
        if data not in self._embedded:
            return {"src": quote(name)}
        if data in self._placed:
            return {"data-same-as": self._placed[data]}
        self._placed[data] = len(self._placed)
        media_type = MEDIA_TYPES[name.rpartition(".")[2]]
        return {
            "data-media": self._placed[data],
            "src": f"data:{media_type};base64,{base64.b64encode(data).decode()}",
        }
