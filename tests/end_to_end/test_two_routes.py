"""Two routes to the same state end on the same screen, whatever the view varies by itself."""

from tests.end_to_end.fixture import Fixture
from tests.end_to_end.outcome import app_of, assert_judged, each, finding
from tests.golden.recording import Recording
from tests.support.app_server import text_result


def chart(name, script="", **expected):
    return Fixture(name, "routes/chart", {"script": script}, **expected)


_MEASURES_ONCE = """connect = () => bridge.connect({ autoSize: false });
    bridge.on["tool-input"] = () => setTimeout(() => bridge.reportSize(document.body.offsetHeight), 100);"""
_REPORTS_WIDTH = """bridge.reportSize = (height) =>
    bridge.notify("ui/notifications/size-changed", { width: %s, height });"""
_VARIES = """const tips = ["Take a coat", "Stay in", "Go early", "Wear a hat"];
    const tip = document.body.appendChild(document.createElement("p"));
    const vary = () => (tip.textContent = `${tips[Math.floor(Math.random() * 4)]} at ${Date.now()}`);
    vary(); setInterval(vary, 5000); addEventListener("resize", vary);"""
_MODES = ["inline", "fullscreen"]
_PREFERS_FULLSCREEN = {"ui": {"availableDisplayModes": _MODES, "preferredDisplayMode": "fullscreen"}}
_LAYS_OUT = """const more = Object.assign(document.createElement("p"), { textContent: "Hour by hour" });
    const layOut = ({ displayMode }) => {
      if (displayMode === "fullscreen") document.body.append(more);
      if (displayMode === "inline") more.remove();
    };
    onContext(layOut);"""
_CABLE = {"result": text_result("Cable <usb-c> 2 m")}
_OFFERS_A_TOOL = """connect = async () => {
      await bridge.initialize({ appCapabilities: { tools: {} } });
      bridge.notify("ui/notifications/initialized");
      bridge.reportSizes();
    };
    const tools = [{ name: "read-chart", inputSchema: {}, annotations: { readOnlyHint: true } }];
    const answer = (result) => () => parent.postMessage({ jsonrpc: "2.0", id: event.data.id, result }, "*");
    Object.assign(bridge.on, { list: answer({ tools }), call: answer({ content: [], isError: %s }) });"""

ROUTES = (
    chart("steady", _REPORTS_WIDTH % "innerWidth"),
    chart("varies-by-itself", _VARIES),
    chart("measures-once", _MEASURES_ONCE, warns="delivery", says="late.*cut off at"),
    chart("wiped-by-nothing", 'bridge.on["tool-result"] = draw', notes="delivery", says="nothing.*chart"),
    chart(
        "wiped-by-its-refresh",
        "setInterval(() => draw({}), 60_000)",
        warns="conditions",
        says="timers.*chart",
    ),
    chart(
        "stays-narrow",
        'addEventListener("resize", () => ($("chart").hidden ||= innerWidth < 400))',
        warns="conditions",
        says="wide again.*chart",
    ),
    chart(
        "wiped-by-a-theme-switch",
        'onContext((it) => it.theme && it.theme !== bridge.context.theme && $("chart").remove())',
        warns="conditions",
        says="starts dark.*chart",
    ),
    chart("reports-a-tiny-width", _REPORTS_WIDTH % "32", warns="sizing", says="width that it reports"),
    chart(
        "stays-as-tall-as-the-screen",
        'onContext((it) => it.displayMode === "fullscreen" && (document.body.style.height = "768px"))',
        app={"ui": {"availableDisplayModes": _MODES}},
        warns="conditions",
        says="inline again.*768 px tall",
    ),
    chart(
        "fills-any-frame",
        'document.body.style.minHeight = "100vh"',
        app={"ui": {"availableDisplayModes": _MODES}},
    ),
    chart(
        "learns-of-fullscreen-only-later",
        _LAYS_OUT,
        app=_PREFERS_FULLSCREEN,
        warns="conditions",
        says='preferredDisplayMode.*lacks "Hour by hour"',
    ),
    chart(
        "in-fullscreen-at-once",
        f"{_LAYS_OUT} connect = () => bridge.connect().then(() => layOut(bridge.context));",
        app=_PREFERS_FULLSCREEN,
    ),
    chart(
        "name-as-html",
        'show = (text) => ($("out").innerHTML = text)',
        app=_CABLE,
        warns="shows-result",
        says="usb-c.*as HTML",
    ),
    chart("name-as-text", app=_CABLE),
    chart("own-tool-fails", _OFFERS_A_TOOL % "true", warns="conditions", says='"read-chart" fails'),
    chart("own-tool-works", _OFFERS_A_TOOL % "false"),
    chart(
        "unfolds-slowly",
        """const box = document.body.appendChild(document.createElement("div"));
        box.style.cssText = "height: 0; background: #123; transition: height 3s";
        box.offsetHeight; box.style.height = "900px";""",
    ),
)
RECORDING = Recording("two-routes", ROUTES, profiles=("spec",), skip=("accessibility", "theme-contrast"))


@each(ROUTES)
def test_a_view_is_warned_of_only_where_two_routes_part(run_of, fixture):
    run = run_of(RECORDING)
    assert_judged(run, fixture)
    assert fixture.fails or app_of(run, fixture.name).drawn


def test_a_finding_shows_the_end_of_both_routes(run_of):
    pictures = finding(run_of(RECORDING), "measures-once", "delivery").pictures
    assert [it.caption for it in pictures] == ["With the result at once", "With a late result"]
