"""The gate as a Python function."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Unpack

from mcp_app_debug.config.keywords import ScanOptions
from mcp_app_debug.config.layers import from_keywords
from mcp_app_debug.config.settings import Settings
from mcp_app_debug.config.sources import gather
from mcp_app_debug.gather.browser.driver import head_start
from mcp_app_debug.run import Run


def scan(url: str | None = None, **options: Unpack[ScanOptions]) -> Run:
    """Runs the gate on the server at `url`, or on `command`, or on the one that `config` names.

    Blocks, prints nothing and opens no window. A run that fails comes back with `exit_code` 2 and
    `error`; only options that are wrong in themselves raise, a SettingsError or a TypeError.
    """
    settings = gather([from_keywords(url, options)])
    if not _in_event_loop():
        return _run(settings)
    with ThreadPoolExecutor(max_workers=1) as thread:
        return thread.submit(_run, settings).result()


def _run(settings: Settings) -> Run:
    with head_start():
        from mcp_app_debug.scanning.gate import run_gate  # The driver boots meanwhile.

        return run_gate(settings)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
