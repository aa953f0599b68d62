"""Keeps the responses that a view gets, for a recording, a comparison or its weight."""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright import async_api as playwright

from mcp_app_debug.evidence.observation import Request
from mcp_app_debug.evidence.release import Download, file_name
from mcp_app_debug.hosts.sources import PROBE_PATTERN
from mcp_app_debug.secrets.redaction import describe_url

CODE = ("script", "stylesheet", "font")
_LARGEST_DATA = 2_000_000
_PARTIAL = 206


@dataclass(frozen=True)
class Files:
    """What a run has downloaded for one release."""

    bodies: dict[str, bytes]
    """By file name."""
    code: dict[str, Download] = field(default_factory=dict)
    """By URL, so that a bundle is read once."""


class DownloadReader:
    def __init__(self, files: Files | None) -> None:
        self.readings: dict[tuple[str, str, str], asyncio.Task[Download | None]] = {}
        self._files = files

    def read(self, request: playwright.Request, record: Request) -> None:
        key = (record.method, record.url, record.sent)
        is_whole = record.status not in (None, _PARTIAL) and not (record.failure or record.missed_route)
        is_wanted = is_whole and not (record.relative or _may_be_our_doing(record))
        if self._files and is_wanted and key not in self.readings:
            self.readings[key] = asyncio.create_task(_read(request, record, self._files))

    def stop(self) -> None:
        for reading in self.readings.values():
            reading.cancel()


def _may_be_our_doing(record: Request) -> bool:
    """It may ask about what we built. A repeated path brings nothing new but the answers of our trials."""
    if PROBE_PATTERN.search(record.url):
        return True
    follows_built = record.our_data is not None and record.our_data.source == "built"
    return record.kind not in CODE and (follows_built or record.phase == "replay")


async def _read(request: playwright.Request, record: Request, files: Files) -> Download | None:
    at_load = record.phase == "load"
    if known := files.code.get(record.url):
        return known.model_copy(update={"at_load": at_load})
    with suppress(Exception):  # The page or the driver may be gone, or the file too large to be kept.
        response = await request.response()
        assert response is not None
        location = response.headers.get("location", "") if 300 <= response.status < 400 else ""
        body = b"" if location else await response.body()
        download = Download(
            url=describe_url(record.url, tells_apart=True),
            method=record.method,
            sent=record.sent,
            status=response.status,
            content_type=record.content_type,
            location=location,
            file=file_name(body, record.content_type),
            size=len(body),
            is_asset=record.kind in CODE,
            at_load=at_load,
            data=None if record.kind in CODE else json_in(body),
        )
        files.bodies[download.file] = body
        if download.is_asset:
            files.code[record.url] = download
        return download
    return None


def json_in(body: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(body) if len(body) <= _LARGEST_DATA else None
    return None


def body_of(request: playwright.Request) -> str:
    return (request.post_data_buffer or b"").decode(errors="replace")
