"""Which of a mount's responses are kept for a recording."""

import asyncio

from mcp_app_debug.evidence.observation import Request
from mcp_app_debug.gather.responses.download_reader import DownloadReader, Files
from mcp_app_debug.hosts.sources import parse_source


def test_the_answer_to_our_own_probe_is_no_download_of_the_view():
    """Whether Chromium reports that empty answer as finished or as aborted is a matter of timing."""
    own, probe = "https://api.example.com/prices", parse_source("https://api.example.com").probe_url

    async def kept():
        reader = DownloadReader(Files({}))
        for url in (own, probe):
            reader.read(None, Request(url=url, kind="fetch", status=204, phase="probe"))
        reader.stop()
        return [url for _, url, _ in reader.readings]

    assert asyncio.run(kept()) == [own]
