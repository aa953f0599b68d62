"""The `mount_app` fixture. Pytest imports this in every session, so all else is imported on use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from mcp_app_debug.mounted import Mounter


@pytest.fixture
def mount_app(request: pytest.FixtureRequest) -> Iterator[Mounter]:
    """`mount_app(url, tool=..., profile=...)` mounts an MCP App, and gives its frame and its bridge log."""
    from playwright.sync_api import sync_playwright

    from mcp_app_debug.mounted import Mounter

    with ExitStack() as stack:
        # A thread can run only one sync Playwright, so share pytest-playwright's where it is installed.
        try:
            playwright = request.getfixturevalue("playwright")
        except pytest.FixtureLookupError:
            playwright = stack.enter_context(sync_playwright())
        yield Mounter(playwright, stack)
