"""Which parts of a URL and of a server's data are hidden, and which stay readable."""

import base64
import json
import string
import uuid
from urllib.parse import quote

import pytest

from mcp_app_debug.config.cases import Case
from mcp_app_debug.config.secrets import target_with_secrets
from mcp_app_debug.config.settings import Settings
from mcp_app_debug.config.sources import gather
from mcp_app_debug.evidence.app import App
from mcp_app_debug.evidence.observation import Observation
from mcp_app_debug.evidence.privacy import Privacy
from mcp_app_debug.gather.client.auth.sources import credentials_for
from mcp_app_debug.gather.mount.log import Log
from mcp_app_debug.protocol.target import Target
from mcp_app_debug.scanning.app_parts import AppParts
from mcp_app_debug.secrets.redaction import Redactor, describe_target
from mcp_app_debug.secrets.urls import secrets_in_addresses
from tests.judge.evidence import TOOL
from tests.support.keys import ALPHANUMERIC, STRIPE, jwt, noise

HEX = "0123456789abcdef"
TOKEN, UUID = noise(32), str(uuid.UUID(noise(32, HEX)))


def has_credentials(target):
    return credentials_for(target, Redactor()).method != "none"


@pytest.mark.parametrize(
    ("address", "secret"),
    [
        ("host.example/api/mcp/s/{}/mcp", base64.b64encode(f"{UUID}:{UUID}".encode()).decode()),
        ("host.example/{}/sse", UUID),
        ("host.example/mcp/{}", noise(24, HEX)),
        ("host.example/mcp/{}", f"sk-ak-{noise(20)}"),
        ("host.example/mcp/{}", "tok_live_demo2026"),
        ("host.example/{}/mcp", jwt(sub="me")),
        ("host.example/{}/mcp", quote(f"{noise(9)}/{noise(10)}+{noise(11)}==", safe="")),
        ("host.example/token/{}/mcp", "swordfish42"),
        ("{}.m.host.example/mcp", noise(32, HEX)),
    ],
)
def test_a_secret_in_a_url_is_hidden_wherever_the_url_is_given_and_is_a_credential(address, secret):
    url = f"https://{address.format(secret)}"
    started = target_with_secrets(Settings(target=Target(url="http://localhost/mcp"), start=f"proxy {url}"))
    for target in (Target(url=url), Target(command=("npx", "mcp-remote", url)), started):
        redactor = Redactor.for_target(target)
        assert secret not in describe_target(target) + redactor.for_output(url)
        assert has_credentials(target)
        assert redactor.json({"text": url}) == {"text": url}, "a view may load its files from there"
    assert secret not in " ".join(gather([{"url": "http://localhost/mcp", "against": url}]).reproduce)


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [(ALPHANUMERIC, 20), (f"{ALPHANUMERIC}-_", 22), (HEX, 16), (string.ascii_lowercase + string.digits, 24)],
)
def test_nearly_every_random_segment_is_told(alphabet, length):
    drawn = [noise(length, alphabet, seed) for seed in range(1000)]
    assert sum(not any(secrets_in_addresses(f"https://host.example/{it}/mcp")) for it in drawn) <= 5


@pytest.mark.parametrize(
    "url",
    [
        "https://host.example/v1/servers/my-weather-app/mcp",
        "https://host.example/2025-11-25/v1.2.3-beta.1/20260101T120000Z/mcp",
        "https://host.example/@team/e2e-k8s-i18n-server/streamable-http",
        "https://host.example/WeatherForecastService/oauth2callback/internationalization/mcp",
        "https://host.example/projects/123456789012/locations/us-central1/s/weather/mcp",
        "https://host.example/myweatherapp2go/context7/auth0-mcp/postgresql16/mcp",
        "https://a1b2c3d4e5f6.ngrok-free.app/mcp",
        f"git+https://host.example/team/server@{noise(40, HEX)}",
        f"https://github.com/team/server/archive/{noise(40, HEX)}.zip",
    ],
)
def test_an_ordinary_url_stays_readable_and_is_no_credential(url):
    for target in (Target(url=url), Target(command=("run", url))):
        assert url in describe_target(target) and not has_credentials(target)


@pytest.mark.parametrize(
    ("secret", "data"),
    [
        (jwt(sub="me"), {"who": jwt(sub="me")}),
        (STRIPE, [f"Paid with {STRIPE}."]),
        (TOKEN, {"auth": {"refreshToken": TOKEN}}),
        (TOKEN, {"token": TOKEN}),
        (UUID, {"session_token": UUID}),
        (TOKEN, {"apiKeys": [{"id": 1, "key": TOKEN}]}),
        (TOKEN, {"headers": [{"name": "Authorization", "value": f"Bearer {TOKEN}"}]}),
        (TOKEN, {"cookie": f"theme=dark; connect.sid={TOKEN}"}),
        (TOKEN, {"cookies": [{"name": "a", "value": TOKEN}]}),
        (TOKEN, {"cookies": {"a": TOKEN}}),
        (TOKEN, {"signedUrl": f"https://files.example/a.png?s={TOKEN}"}),
        ("hunter2", {"password": "hunter2"}),
        ("swordfish", {"text": json.dumps({"db_password": "swordfish"})}),
        ('p@ss "w0rd"/é', {"password": 'p@ss "w0rd"/é'}),
        ("correct horse battery staple", {"passphrase": "correct horse battery staple"}),
        ("hunter2!x", "Your password is hunter2!x."),
        ("hunter22", "postgres://app:hunter22@db/app"),
        (TOKEN, f"**API key:** `{TOKEN}`"),
        (TOKEN, f"Set-Cookie: a={TOKEN}; Path=/"),
        (f"{TOKEN}/+=", f"https://files.example/a?sv=2024&amp;sig={quote(f'{TOKEN}/+=', safe='')}"),
        (TOKEN, f'<meta name="csrf-token" content="{TOKEN}">'),
        (TOKEN, f"<div data-session-token='{TOKEN}'>"),
        (TOKEN, f'<div data-state="{{&quot;token&quot;:&quot;{TOKEN}&quot;}}">'),
        (TOKEN, f'window.__SESSION__ = "{TOKEN}"'),
        (TOKEN, f'localStorage.setItem("token", "{TOKEN}")'),
        (TOKEN, {"blob": base64.b64encode(f'const API_KEY="{TOKEN}"'.encode()).decode()}),
    ],
)
def test_a_minted_secret_is_hidden_wherever_it_is_echoed(secret, data):
    redactor = Redactor()
    redactor.notice(data)
    assert redactor.json(data) == data, "the view gets it"
    for echo in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1]):
        for lead in ("", "a", "ab", "abc"):
            hidden = redactor.for_output(f"{lead}{echo}z")
            assert hidden.removeprefix(lead).removesuffix("z").rstrip(string.digits) == "REDACTED"


@pytest.mark.parametrize(
    "data",
    [
        {"id": UUID, "sha": noise(40, HEX), "etag": TOKEN, "key": TOKEN, "signature": TOKEN},
        {"nextCursor": TOKEN, "nextPageToken": TOKEN, "continuation_token": TOKEN, "progressToken": TOKEN},
        {"idempotencyKey": UUID, "tokenId": TOKEN, "publicKey": TOKEN, "secretName": "prod-db-1"},
        {"token": "color.primary.500", "session": "2026-01-01-morning", "tokens": ["internationalization"]},
        {"token": f"0x{noise(40, HEX)}", "passwordChangedAt": "2026-01-01T00:00:00Z"},
        {"password": "Password", "forgotPassword": "Forgot your password?", "apiKey": "required"},
        f"https://api.example/items/{UUID}?pageToken={TOKEN}&cursor={TOKEN}&key=photos/{UUID}.jpg",
        "use contracts_token::erc721::extensions::ERC721Enumerable; let key = auth::v2::Ed25519Signer;",
        'a.token=b.nextToken2,password:this.state2,{password:"Password",key:"ArrowDown"},secret=`${a1}bcdefg`',
    ],
)
def test_ids_hashes_cursors_and_labels_stay(data):
    assert Redactor().json_for_output(data) == data


def test_a_secret_that_was_cut_short_is_hidden_and_a_value_that_begins_alike_is_not():
    redactor = Redactor()
    redactor.notice({"token": f"acct_2026_01_01_{TOKEN}"})
    texts = [f"acct_2026_01_01_{TOKEN[:9]}…", f'"acct_2026_01_01_{TOKEN[:9]}"', "acct_2026_01_01_report"]
    assert [TOKEN[:9] in it or "REDACTED" not in it for it in map(redactor.for_output, texts)] == [0, 0, 1]


def test_thousands_of_signed_urls_are_each_hidden():
    rows = [{"id": n, "url": f"https://files.example/{n}?sig={noise(43, seed=n)}"} for n in range(5000)]
    hidden = Redactor().json_for_output({"text": json.dumps(rows)})["text"]
    assert hidden.count("?sig=REDACTED") == len({row["url"].partition("=")[2] for row in json.loads(hidden)})
    assert hidden.count("?sig=REDACTED") == 5000


def test_a_video_whose_log_showed_a_secret_before_it_was_known_is_left_out():
    redactor = Redactor()
    log = Log(Privacy(), redactor.for_a_log)
    log.add("browser", "console", "console.log", f"got {TOKEN}")
    records = AppParts(App(0, TOOL, Case()), {}, redactor, keeps_media=True)
    seen = Observation(log=log.entries(), webm=b"frames")
    assert records.mount("spec", seen).video
    redactor.notice({"access_token": TOKEN})
    assert records.mount("spec", seen).video is None
