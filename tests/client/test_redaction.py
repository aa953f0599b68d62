import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_app_debug.redaction import Redactor, describe_target
from mcp_app_debug.target import Auth, Target
from tests.client.harness import call, failure, use
from tests.client.scripted import command
from tests.client.scripted_http import serving

SECRET = "s3cret-value"
URL = "http://127.0.0.1/mcp"


@pytest.mark.parametrize(
    ("target", "described"),
    [
        (Target(url=URL, headers=(("X-Key", SECRET),)), URL),
        (Target(url=URL, headers=(("Authorization", f"Bearer {SECRET}"),)), URL),
        (Target(url=URL, headers=(("Cookie", f"a=1; session={SECRET}"),)), URL),
        (Target(url=URL, auth=Auth(bearer=SECRET)), URL),
        (Target(url=URL, auth=Auth(client_id="me", client_secret=SECRET)), URL),
        (Target(url=f"http://me:{SECRET}@127.0.0.1/mcp"), URL),
        (Target(url=f"http://me:a@{SECRET}@127.0.0.1/mcp", secrets=(SECRET,)), URL),
        (Target(url=f"{URL}?v=2&key=s3cret%2Dvalue"), f"{URL}?v=2&key=REDACTED"),
        (Target(url=f"{URL}?{SECRET}"), f"{URL}?REDACTED"),
        (Target(url=f"{URL}/{SECRET}", secrets=(SECRET,)), f"{URL}/REDACTED"),
        (
            Target(command=("node", "my server.js", "--api-key", SECRET)),
            "node 'my server.js' --api-key REDACTED",
        ),
        (Target(command=("env", f"API_TOKEN={SECRET}", "server")), "env API_TOKEN=REDACTED server"),
        (Target(command=("server", f"postgres://me:{SECRET}@db/app")), "server postgres://db/app"),
        (Target(command=("proxy", "--header", f"X-Key: {SECRET}")), "proxy --header 'X-Key: REDACTED'"),
    ],
)
def test_every_secret_of_a_target_is_hidden(target, described):
    assert SECRET not in Redactor.for_target(target).text(f"got {SECRET}!")
    assert describe_target(target) == described


def test_what_is_short_public_or_part_of_the_protocol_is_left_alone():
    target = Target(url=f"{URL}?only=resources&k=1234567", headers=(("Accept-Language", "en-GB,en"),))
    reply = {"resources": ["1234567", "en-GB,en"]}
    assert Redactor.for_target(target).json(reply) == reply


def test_a_secret_is_found_in_its_other_spellings_in_keys_and_in_blobs():
    redactor = Redactor()
    redactor.add('a&b "c"/d+e')
    spellings = ["a%26b%20%22c%22%2Fd%2Be", 'a&b \\"c\\"/d+e', "a&amp;b &quot;c&quot;/d+e"]
    hidden = redactor.json({'a&b "c"/d+e': spellings, "blob": base64.b64encode(b'<p>a&b "c"/d+e').decode()})
    assert base64.b64decode(hidden.pop("blob")) == b"<p>REDACTED01"
    assert hidden == {"REDACTED01": ["REDACTED02", "REDACTED03", "REDACTED04"]}


@given(st.lists(st.text('abc%&"é /', min_size=8, max_size=12), min_size=1, max_size=4), st.text(max_size=5))
def test_redaction_hides_every_secret_and_can_be_undone(secrets, glue):
    redactor = Redactor()
    for secret in secrets:
        redactor.add(secret)
    value = [{"text": glue.join(secrets)}, 1, None]
    hidden = redactor.json(value)
    assert not any(secret in hidden[0]["text"] for secret in secrets)
    assert redactor.restore(hidden) == value


def test_a_stand_in_is_not_turned_into_a_secret_that_the_server_never_sent():
    redactor = Redactor()
    redactor.add(SECRET)
    assert redactor.restore("REDACTED01") == "REDACTED01"


def test_a_value_that_held_a_secret_still_works_when_it_is_sent_back():
    trace = []

    async def echo_twice(connection):
        first = await connection.call_tool("echo", {"link": f"/files?sig={SECRET}"})
        return (await connection.call_tool("echo", first.result["arguments"])).result["arguments"]

    with serving() as server:
        target = Target(url=f"{server.url}/json", auth=Auth(bearer=SECRET))
        assert use(target, echo_twice, on_message=trace.append) == {"link": "/files?sig=REDACTED01"}
    assert server.script.received[-1]["params"]["arguments"] == {"link": f"/files?sig={SECRET}"}
    assert SECRET not in json.dumps([entry.message for entry in trace])


@pytest.mark.parametrize("padding", [0, 290, 1990])
def test_no_part_of_a_secret_is_left_in_an_error_that_quotes_the_server(padding):
    said = "." * padding + SECRET
    with serving(intercept=lambda request: request.reply(500, said)) as server:
        over_http = failure(Target(url=f"{server.url}/json?key={SECRET}"))
    stdio = Target(command=command("handshake", f"--token={SECRET}"))
    over_stdio = failure(stdio, lambda connection: connection.call_tool("die", {"last_words": said}))
    for error in (over_http, over_stdio):
        assert error.output and SECRET[:5] not in f"{error} {error.output}"


def test_a_secret_that_a_stdio_server_inherits_is_hidden(monkeypatch):
    monkeypatch.setenv("WEATHER_API_KEY", SECRET * 2)
    assert SECRET not in str(call(Target(command=command()), "echo", key=SECRET * 2).result)
