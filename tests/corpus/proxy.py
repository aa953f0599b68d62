"""Stands between the gate and a real server, and changes the replies."""

import json
from contextlib import contextmanager

import httpx2

from tests.support.app_transports import serving_http

_FORWARDED = ("mcp-", "accept", "content-type")


class Proxy:
    def __init__(self, upstream, change):
        """`change(method, result, proxy)` edits a result in place."""
        self.routes = {}
        self.fetched = []
        self._upstream = upstream
        self._change = change

    @contextmanager
    def serving(self):
        with httpx2.Client(timeout=60, trust_env=False) as self._client, serving_http(self) as url:
            yield url

    def admits(self, _authorization):
        return True

    def answer(self, message, headers):
        forwarded = {name: value for name, value in headers.items() if name.startswith(_FORWARDED)}
        response = self._client.post(self._upstream, json=message, headers=forwarded)
        reply = _reply_in(response)
        if reply and "result" in reply:
            self._change(message["method"], reply["result"], self)
        return response.status_code, reply


def _reply_in(response):
    if not response.content:
        return None
    if "event-stream" not in response.headers["content-type"]:
        return response.json()
    events = [json.loads(line[5:]) for line in response.content.split(b"\n") if line.startswith(b"data:")]
    return next(event for event in events if "id" in event)
