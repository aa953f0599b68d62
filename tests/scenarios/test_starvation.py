"""A page that could not run is not held to its deadline."""

import asyncio

from starlette.responses import Response

from mcp_app_debug.evidence.observation import INITIALIZE_DEADLINE_MS
from tests.scenarios.fixture import Fixture, declares, serving
from tests.scenarios.outcome import finding, gate
from tests.support.serving import serve_asgi


async def answers_past_the_deadline(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.sleep(INITIALIZE_DEADLINE_MS / 1000)
        await Response(headers={"Access-Control-Allow-Origin": "*"})(scope, receive, send)


def test_time_in_which_the_page_was_off_its_core_is_measured_and_excused():
    with serve_asgi(answers_past_the_deadline) as origin:
        held_up = Fixture("held-up", "handshake/held-up", {"url": origin}, declares(connectDomains=[origin]))
        with serving([held_up]) as (_, url):
            handshake = finding(gate(url), "held-up", "ui-initialize")
    assert handshake.ms > INITIALIZE_DEADLINE_MS
    assert handshake.status == "PASS"
    assert "held the page up" in handshake.detail
