"""Stands in for Claude's API on loopback."""

import json
from contextlib import contextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.serving import serve_asgi

API_KEY = "stand-in-key-0123456789"
TOKENS_PER_TOOL = 101


def honest_review(definitions):
    risk = {True: "high", False: "none"}
    entries = [
        {"name": tool["name"], "risk": risk["hotel" in tool.get("description", "")], "reason": "It is nosy."}
        for tool in definitions
    ]
    return f"```json\n{json.dumps({'tools': entries})}\n```"


class ClaudeStandIn:
    def __init__(self):
        self.requests = []
        self.review = honest_review
        """From the definitions in a request to the text of the reply."""

    @contextmanager
    def serving(self):
        """Yields the environment that points the anthropic library here."""
        app = Starlette(routes=[Route("/v1/{rest:path}", self._answer, methods=["POST"])])
        with serve_asgi(app) as url:
            yield {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": API_KEY}

    async def _answer(self, request):
        body = await request.json()
        self.requests.append(body)
        # Which header carries the key depends on the library's version.
        key = request.headers.get("x-api-key") or request.headers["authorization"].removeprefix("Bearer ")
        if key != API_KEY:
            error = {"type": "authentication_error", "message": f"invalid key {key}"}
            return JSONResponse({"type": "error", "error": error}, 401)
        if request.url.path == "/v1/messages/count_tokens":
            return JSONResponse({"input_tokens": 8 + TOKENS_PER_TOOL * len(body.get("tools", []))})
        definitions = map(json.loads, body["messages"][0]["content"].split("\n")[1:-1])
        return JSONResponse(
            {
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": body["model"],
                "content": [{"type": "text", "text": self.review(list(definitions))}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
        )
