"""What goes into a recording, from evidence that is built by hand. No browser is needed."""

import json

import pytest

from mcp_app_debug.browser.gatherers.downloads import Downloads
from mcp_app_debug.cases import Case
from mcp_app_debug.evidence.release import Download, file_name
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.scanning.recorder import ReleaseRecorder
from mcp_app_debug.scanning.recording import read_recording
from tests.checks.evidence import (
    NEGOTIATION,
    TOOL,
    evidence,
    model_call,
    mount,
    resource,
    settings,
    view_call,
)
from tests.support.keys import STRIPE, noise

TOKEN = noise(24)


def record(folder, *views, listed=None, bodies=(), **options):
    recorder = ReleaseRecorder(folder, settings(**options), dict(bodies))
    for e in views:
        recorder.add(App(0, e.app.tool, Case()), e)
    recorder.save(Survey(negotiation=NEGOTIATION, tools=listed or [TOOL]), Redactor())
    return read_recording(folder)[0]


def downloading(body="", content_type="text/plain", **fields):
    name = file_name(body.encode(), content_type)
    download = Download(url="https://api.example.com/a", file=name, **fields)
    return evidence(main=mount(Downloads((download,)))), {name: body.encode()}


def saying(text):
    return evidence(call=model_call({"content": [{"type": "text", "text": text}]})), {}


PLACES = {
    "a link in a sentence": lambda: saying(f"See [it](https://example.com/a?access_token={TOKEN}) now."),
    "a fragment": lambda: saying(f"https://example.com/#access_token={TOKEN}"),
    "a form that was sent": lambda: downloading(method="POST", sent=f"grant_type=x&client_secret={TOKEN}"),
    "a redirect": lambda: downloading(status=302, location=f"/file?signature={TOKEN}"),
    "a response that is a form": lambda: downloading(f"access_token={TOKEN}&scope=read"),
    "a large response": lambda: downloading(json.dumps({"accessToken": TOKEN, "rows": " " * 2_000_000})),
    "a response that is text": lambda: downloading(f"name,value\nstripe,{STRIPE}"),
    "HTML that no check searched": lambda: (evidence(resource=resource(html=f"<p>{STRIPE}</p>")), {}),
    "a script that no check searched": lambda: downloading(f'pay("{STRIPE}")', is_asset=True),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_token_or_a_key_is_not_recorded(tmp_path, place):
    e, bodies = PLACES[place]()
    record(tmp_path, e, bodies=bodies)
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.*"))
    assert (TOKEN in stored, STRIPE[8:] in stored, "REDACTED" in stored) == (False, False, True)


def test_a_file_of_a_type_with_a_long_extension_is_recorded(tmp_path):
    e, bodies = downloading("{}", "application/manifest+json")
    assert len(record(tmp_path, e, bodies=bodies).apps[0].downloads) == 1


def test_recording_one_view_approves_nothing_of_the_others(tmp_path):
    def release(number, *views):
        tools = [*(TOOL | {"name": name} for name in views), {"name": "pay"}, {"name": "unused"}]
        return [tool | {"description": str(number)} for tool in tools]

    def view(name, *calls):
        return evidence(tool=TOOL | {"name": name}, main=mount(calls=list(map(view_call, calls))))

    first = release(1, "mine", "other", "gone")
    record(tmp_path, view("mine"), view("other", "pay"), view("gone"), listed=first)
    second = release(2, "mine", "other", "new")
    partial = record(tmp_path, view("mine"), listed=second, tools=("mine",))
    assert [app.tool for app in partial.apps] == ["gone", "mine", "other"]
    releases = {tool["name"]: tool["description"] for tool in partial.tools}
    assert releases == {"mine": "2", "unused": "2", "other": "1", "pay": "1", "gone": "1"}

    sharded = record(tmp_path, view("new"), listed=second, shard=(1, 3))
    assert [app.tool for app in sharded.apps] == ["mine", "new", "other"]
    assert [tool["name"] for tool in sharded.tools] == [tool["name"] for tool in second]
