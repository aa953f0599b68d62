"""What real hosts do differently from `spec`: each fault beside its healthy twin."""

import pytest

from tests.scenarios.fixture import Fixture, serving
from tests.scenarios.outcome import MORE_MOUNTS, app_of, explained, finding, gate, troubles
from tests.support.app_server import NO_ARGUMENTS

ONE_MOUNT = (*MORE_MOUNTS, "multi-instance-isolation", "external-navigation", "sizing")
FULLSCREEN = 'bridge.request("ui/request-display-mode", { mode: "fullscreen" }).then(({ mode }) => mode)'
CAMERA = 'navigator.mediaDevices.getUserMedia({ video: true }).then(() => "filming")'
DECLARES_CAMERA = {"ui": {"permissions": {"camera": {}}}}


def scanned(fixtures, *profiles, skip=ONE_MOUNT, **options):
    with serving(fixtures) as (_, url):
        return gate(url, profiles=profiles, skip=skip, **options)


def listens(name, how):
    return Fixture(name, "hosts/listener", {"listens": how}, {"inputSchema": NO_ARGUMENTS})


def on_result(name, expression, **app):
    return Fixture(name, "hosts/on-result", {"expression": expression}, {"inputSchema": NO_ARGUMENTS} | app)


def on_click(name, expression, **app):
    return Fixture(name, "hosts/on-click", {"expression": expression}, {"inputSchema": NO_ARGUMENTS} | app)


def logs(expression):
    """Puts a value where a test can read it."""
    return f"Promise.resolve({expression}).then((it) => console.info(`saw ${{JSON.stringify(it)}}`))"


def logged(run, name, profile):
    (mount,) = [it for it in app_of(run, name).mounts if (it.profile, it.scenario) == (profile, "main")]
    return next(entry.payload.removeprefix("saw ") for entry in mount.log if entry.payload.startswith("saw "))


def roots(run, name, profile):
    return [check for check, status in troubles(run, name, profile).items() if status == "FAIL"]


LISTENERS = {
    "onmessage": ("window.onmessage = receive", "ui-ready", "event.source is not equal to it"),
    "object": ('addEventListener("message", { handleEvent: receive })', "no-crash", "{handleEvent} object"),
    "stops": (
        'addEventListener("message", (event) => { event.stopPropagation(); receive(event); })',
        "no-crash",
        "on which stopPropagation() throws",
    ),
}
HEALTHY_LISTENERS = {
    "function": 'addEventListener("message", receive)',
    "unchecked-onmessage": "window.onmessage = ({ data }) => receive({ source: parent, data })",
    "removed-object": 'const it = {}; addEventListener("message", it); removeEventListener("message", it); '
    'addEventListener("message", receive)',
}


@pytest.fixture(scope="module")
def listeners():
    ways = {name: how for name, (how, _, _) in LISTENERS.items()} | HEALTHY_LISTENERS
    return scanned([listens(name, how) for name, how in ways.items()], "vscode")


@pytest.mark.xdist_group("listeners")
@pytest.mark.parametrize("name", LISTENERS)
def test_a_listener_that_vscode_breaks_never_connects_there_and_is_told_why(listeners, name):
    _, root, why = LISTENERS[name]
    cell = finding(listeners, name, root, "vscode")

    assert troubles(listeners, name) == {}
    assert finding(listeners, name, "ui-ready", "vscode").status == "FAIL"
    assert roots(listeners, name, "vscode") == [root], explained(listeners, name, "vscode")
    assert why in cell.detail and "(wrapsMessageListeners)" in cell.detail
    assert "addEventListener" in cell.fix


@pytest.mark.xdist_group("listeners")
@pytest.mark.parametrize("name", HEALTHY_LISTENERS)
def test_other_listeners_connect_under_vscode(listeners, name):
    assert troubles(listeners, name, "vscode") == {}


@pytest.fixture(scope="module")
def editors():
    return scanned(
        [
            on_result("insets", "bridge.context.safeAreaInsets.top"),
            on_result("guarded-insets", "bridge.context.safeAreaInsets?.top ?? 0"),
            on_click("fullscreen", logs(FULLSCREEN)),
            on_click("camera", CAMERA, **DECLARES_CAMERA),
            on_click("handled-camera", f'{CAMERA}.catch(() => "No camera here.")', **DECLARES_CAMERA),
        ],
        "vscode",
        "cursor",
    )


@pytest.mark.xdist_group("editors")
@pytest.mark.parametrize("host", ["vscode", "cursor"])
@pytest.mark.parametrize(
    ("name", "twin", "check", "says"),
    [
        (
            "insets",
            "guarded-insets",
            "no-crash",
            "sends no hostContext.safeAreaInsets (omittedContextFields)",
        ),
        (
            "camera",
            "handled-camera",
            "browser-apis",
            "does not grant camera, though it is declared (permissions)",
        ),
    ],
)
def test_what_an_editor_withholds_fails_only_a_view_that_counts_on_it(editors, host, name, twin, check, says):
    assert troubles(editors, name) == {}
    assert roots(editors, name, host) == [check], explained(editors, name, host)
    assert f"{host} {says}" in finding(editors, name, check, host).detail
    assert troubles(editors, twin, host) == {}


@pytest.mark.xdist_group("editors")
def test_a_fullscreen_button_passes_under_vscode_and_is_answered_inline(editors):
    assert troubles(editors, "fullscreen", "vscode") == {}
    assert [logged(editors, "fullscreen", host) for host in ("spec", "vscode")] == [
        '"fullscreen"',
        '"inline"',
    ]
