"""Apps that complete a handshake, or could, and are still broken; each beside a healthy look-alike."""

from tests.end_to_end import in_use
from tests.end_to_end.fixture import NEVER_CONNECTED, ORIGIN, Fixture, declares, refusal
from tests.support.app_server import NO_ARGUMENTS, text_result

API = "https://api.example.com"
FETCH = {"url": f"{API}/forecast", "after": 0}
OWN_FILES = declares(resourceDomains=[ORIGIN])
CELSIUS = {"type": "object", "properties": {"celsius": {"type": "number"}}, "required": ["celsius"]}

_CHART = {"before": "<h1>Rain</h1>", "frame": "", "behind": "", "key": "content"}
PAINTS = (
    Fixture("missing-key", "paints/missing-key", fails="paints", says="blank|nothing"),
    Fixture("missing-key-loading", "paints/missing-key-loading", fails="paints", says="Loading"),
    Fixture("loading-in-code", "paints/loading-in-code", fails="paints", says="Loading"),
    Fixture("endless-spinner", "paints/endless-spinner", fails="paints"),
    Fixture("late-handler", "paints/late-handler", fails="paints"),
    Fixture("never-revealed", "paints/never-revealed", fails="paints"),
    Fixture("collapsed", "paints/collapsed", fails="paints"),
    Fixture("shows-undefined", "paints/shows", {"expression": "data.high"}, warns="paints", says="undefined"),
    Fixture("shows-nan", "paints/shows", {"expression": "data.high + 1"}, warns="paints", says="NaN"),
    Fixture("shows-object", "paints/shows", {"expression": "data"}, warns="paints", says="object Object"),
    Fixture("shows-nancy", "paints/shows", {"expression": "'NaNoWriMo in Nancy'"}),
    Fixture("result-says-loading", "display-only", app={"result": text_result("Loading bay 4: 21 crates")}),
    Fixture("skeleton", "paints/placeholder", {"placeholder": '<div class="bar"></div>' * 3}, fails="paints"),
    Fixture("generating", "paints/placeholder", {"placeholder": "Generating chart…"}, fails="paints"),
    Fixture("in-dutch", "paints/placeholder", {"placeholder": "Bezig met laden…"}, fails="paints"),
    Fixture("file-zone", "paints/drop-zone"),
    Fixture("catches", "paints/catches", fails="paints", says="caught error.*reading 'join'"),
    Fixture("nothing-yet", "paints/nothing-yet"),
    Fixture("empty-chart", "paints/chart", _CHART | {"key": "rows"}, warns="paints", says="canvas"),
    Fixture("chart-over-placeholder", "paints/chart", _CHART | {"behind": "Loading chart…"}),
    Fixture("chart-in-a-loader", "paints/chart", _CHART | {"before": "", "frame": "chart-loader"}),
    Fixture("closed-shadow", "paints/closed-shadow"),
    Fixture("canvas", "paints/canvas"),
    Fixture("webgl", "paints/webgl"),
    Fixture("static", "paints/static"),
    Fixture("own-data", "paints/own-data"),
)

NO_CRASH = (
    Fixture("throws", "crash/throws", {"after": 0}, fails="no-crash", says="redraw"),
    Fixture("throws-late", "crash/throws", {"after": 1500}, fails="no-crash", says="redraw"),
    Fixture("throws-much-later", "crash/throws", {"after": 7000}, fails="no-crash", says="redraw"),
    Fixture("throws-own-words", "crash/throws-own-words", fails="no-crash", says="thermostat"),
    Fixture("throws-on-click", "crash/throws-on-click", fails="no-crash", says="redraw"),
    Fixture("throws-on-result", "crash/throws-on-result", fails="no-crash", says="join"),
    Fixture("rejects", "crash/rejects", fails="no-crash", says="unit table"),
    Fixture("throws-an-object", "crash/rejects-an-object", {"then": ""}, fails="no-crash", says="unit table"),
    Fixture(
        "catches-late", "crash/rejects-an-object", {"then": "setTimeout(() => refused.catch(Object), 50)"}
    ),
    Fixture("syntax-error", "crash/syntax-error", fails="no-crash", follow=NEVER_CONNECTED, says="Syntax"),
    Fixture(
        "closing-script-tag",
        "crash/script-tag",
        {"closing_tag": "</script>"},
        fails="no-crash",
        follow=NEVER_CONNECTED,
        says="</script|closing script tag",
    ),
    Fixture("console-error", "crash/console-error", warns="no-crash", says="unique key"),
    Fixture("escaped-script-tag", "crash/script-tag", {"closing_tag": r"<\/script>"}),
    Fixture("resize-observer-notice", "crash/resize-observer-notice"),
)

CSP = (
    Fixture("blocked-late", "csp/fetch", FETCH | {"after": 1500}, fails="csp", says="api.example.com"),
    Fixture("caught-eval", "csp/caught-eval", fails="csp", says="eval"),
    Fixture("wasm-in-a-worker", "waiting/wasm-worker", warns="csp", says="worker.*WebAssembly"),
    Fixture("eval-feature-test", "csp/eval-feature-test"),
)

SIZING = (
    Fixture("viewport-height", "sizing/viewport-height", fails="sizing", says="gr[eo]w"),
    Fixture("shrinks", "sizing/shrinks", fails="sizing", says="shr[aiu]nk"),
    Fixture("reports-zero", "sizing/reports-zero", fails="sizing", says=r"\b0\b|zero"),
    Fixture("never-reports", "sizing/never-reports", fails="sizing", says="report"),
    Fixture("too-tall", "sizing/box", {"style": "height: 7000px"}, notes="sizing", says="6,?000"),
    Fixture("too-wide", "sizing/box", {"style": "width: 500px"}, warns="sizing", says="320"),
    Fixture("tall", "sizing/box", {"style": "height: 2500px"}),
    Fixture("inner-scroller", "sizing/inner-scroller"),
    Fixture("clipped", "sizing/clipped", fails="sizing", says="report"),
    Fixture("fills-its-frame", "sizing/fills-its-frame"),
    Fixture("unfolds", "sizing/unfolds"),
)

_CONNECTS = {"csp": {"connectDomains": [API]}}
CSP_DECLARATION = (
    Fixture(
        "list-is-a-string",
        "display-only",
        app=declares(connectDomains=API),
        fails="csp-declaration",
        says="connectDomains",
    ),
    Fixture(
        "csp-on-the-tool",
        "csp/fetch",
        FETCH,
        {"tool_ui": _CONNECTS},
        fails="csp-declaration",
        follow=("csp",),
        says="tool",
    ),
    Fixture(
        "snake-case-key",
        "csp/fetch",
        FETCH,
        declares(connect_domains=[API]),
        fails="csp-declaration",
        follow=("csp",),
        says="connect_domains",
    ),
    Fixture(
        "listed-only-and-blocked",
        "csp/fetch",
        FETCH,
        {"ui": {"prefersBorder": True}, "listed_ui": _CONNECTS},
        fails="csp-declaration",
        follow=("csp",),
        says="list",
    ),
    Fixture(
        "listed-only", "display-only", app={"listed_ui": _CONNECTS}, warns="csp-declaration", says="list"
    ),
    Fixture(
        "no-scheme",
        "display-only",
        app=declares(connectDomains=["api.example.com"]),
        warns="csp-declaration",
        says="scheme",
    ),
    Fixture("star", "display-only", app=declares(connectDomains=["*"]), warns="csp-declaration", says=r"\*"),
    Fixture(
        "old-openai-key",
        "display-only",
        app={"meta": {"openai/widgetCSP": {"connect_domains": [API]}}},
        warns="csp-declaration",
        says="openai/widgetCSP",
    ),
    Fixture(
        "declared-and-used",
        "csp/fetch",
        {"url": f"{ORIGIN}/theme.css", "after": 0},
        declares(connectDomains=[ORIGIN]),
    ),
    Fixture("empty-lists", "display-only", app=declares(connectDomains=[], resourceDomains=[])),
)


def _sends(method, params):
    return {"method": method, "params": params}


BRIDGE_MESSAGES = (
    Fixture("early-call", "bridge/early-call", fails="bridge-messages", says="tools/call"),
    Fixture(
        "invalid-params",
        "bridge/request",
        _sends("ui/open-link", '{"href": "https://example.com"}'),
        fails="bridge-messages",
        says="url",
    ),
    Fixture(
        "mistyped-request",
        "bridge/request",
        _sends("ui/openLink", '{"url": "https://example.com"}'),
        fails="bridge-messages",
        says="ui/open-link",
    ),
    Fixture(
        "mistyped-notification",
        "bridge/mistyped-size",
        fails="bridge-messages",
        says="size-changed",
    ),
    Fixture(
        "openai-only",
        "bridge/openai-only",
        fails="bridge-messages",
        follow=NEVER_CONNECTED,
        says="window.openai",
    ),
    Fixture(
        "unknown-method",
        "bridge/request",
        _sends("acme/track", "{}"),
        warns="bridge-messages",
        says="acme/track",
    ),
    Fixture("initializes-twice", "bridge/initializes-twice", warns="bridge-messages", says="initialize"),
    Fixture("harmless-traffic", "bridge/harmless"),
    Fixture("calls-on-a-timer", "bridge/calls-on-a-timer"),
    Fixture("opens-a-link", "bridge/request", _sends("ui/open-link", '{"url": "https://example.com"}')),
)


def _returning(name, result, *, tool=None, **expectation):
    return Fixture(name, "display-only", app={"result": result, **(tool or {})}, **expectation)


_LINK = {"type": "resource_link", "uri": "https://example.com/radar.png", "name": "radar"}
_SUNNY = text_result("Sunny")
TOOL_RESULT = (
    _returning(
        "null-in-resource-link",
        {"content": [*_SUNNY["content"], _LINK | {"title": None, "mimeType": None}]},
        fails="tool-result",
        says="title|mimeType",
    ),
    _returning("null-meta", _SUNNY | {"_meta": None}, fails="tool-result", says="_meta"),
    _returning(
        "against-its-schema",
        _SUNNY | {"structuredContent": {"celsius": "21"}},
        tool={"outputSchema": CELSIUS},
        fails="tool-result",
        says="celsius",
    ),
    _returning(
        "errs-without-arguments",
        refusal(),
        tool={"inputSchema": NO_ARGUMENTS},
        fails="tool-result",
        says="service is down",
    ),
    _returning("refuses-our-arguments", refusal("No such city."), warns="tool-result", says="No such city"),
    _returning(
        "no-text", {"content": [], "structuredContent": {"celsius": 21}}, warns="tool-result", says="text"
    ),
    _returning("whole-resource-link", {"content": [*_SUNNY["content"], _LINK]}),
    _returning(
        "nulls-in-its-own-data",
        _SUNNY | {"structuredContent": {"celsius": 21, "title": None}, "_meta": {"a": None}},
        tool={"outputSchema": CELSIUS},
    ),
)

DELIVERY = (
    Fixture("trusts-partial-input", "delivery/trusts-partial-input", fails="delivery", says="partial"),
    Fixture("looks-once", "delivery/looks-once", fails="delivery", says="late"),
    Fixture("throws-on-teardown", "delivery/throws-on-teardown", fails="delivery", says="teardown|torn down"),
    Fixture("trusts-success", "delivery/trusts-success", warns="delivery", says="error|structuredContent"),
    Fixture("ignores-cancellation", "delivery/ignores-cancellation", notes="delivery", says="cancel"),
    Fixture(
        "rows-in-meta",
        "delivery/rows-in-meta",
        app={"result": _SUNNY | {"_meta": {"rows": ["Ada", "Grace"]}}},
        notes="delivery",
        says="_meta.*Ada",
    ),
    Fixture("draws-late", "waiting/draws-late"),
    Fixture("no-teardown-handler", "delivery/no-teardown-handler"),
)

TOOL_VISIBILITY = (
    Fixture("calls-unlisted", "calls", {"tool": "unlisted"}, warns="tool-visibility", says="unlisted"),
    Fixture(
        "calls-model-only",
        "calls",
        {"tool": "model-only"},
        fails="tool-visibility",
        follow=("tool-call",),
        says="model-only",
    ),
    Fixture(
        "second-call-hidden",
        "visibility/two-calls",
        {"tool": "model-only"},
        fails="tool-visibility",
        says="model-only",
    ),
    Fixture(
        "second-one-errs",
        "visibility/two-calls",
        {"tool": "always-errs"},
        warns="tool-visibility",
        says="always-errs",
    ),
    Fixture("calls-app-only", "calls", {"tool": "app-only"}),
)

BROWSER_APIS = (
    Fixture("new-tab-link", "apis/new-tab-link", fails="browser-apis", says="example.com/radar"),
    Fixture("opens-a-popup", "apis/popup", fails="browser-apis", says="example.com/radar"),
    Fixture("downloads", "apis/download", fails="browser-apis", says="(?i)download"),
    Fixture("asks-in-a-dialog", "apis/dialog", fails="browser-apis", says="confirm"),
    Fixture("undeclared-clipboard", "apis/clipboard", fails="browser-apis", says="(?i)clipboard"),
    Fixture("link-behind-button", "apis/link-behind-button", warns="browser-apis", says="example.com/radar"),
    Fixture("handled-link", "apis/handled-link"),
    Fixture("popup-with-fallback", "apis/popup-with-fallback"),
    Fixture("declared-clipboard", "apis/clipboard", app={"ui": {"permissions": {"clipboardWrite": {}}}}),
    Fixture("clipboard-with-fallback", "apis/clipboard-with-fallback"),
)


def _script(src, kind="text/javascript"):
    return {"src": src, "type": kind}


ASSETS = (
    Fixture("relative-script", "assets/script", _script("./charts.js"), fails="assets", says="charts.js"),
    Fixture(
        "missing-script", "assets/script", _script(f"{ORIGIN}/gone.js"), OWN_FILES, fails="assets", says="404"
    ),
    Fixture(
        "missing-bundle",
        "assets/bundle",
        {"src": f"{ORIGIN}/gone.js"},
        OWN_FILES,
        fails="assets",
        follow=NEVER_CONNECTED,
        says="404",
    ),
    Fixture(
        "page-for-script",
        "assets/script",
        _script(f"{ORIGIN}/fallback-page"),
        OWN_FILES,
        fails="assets",
        says="text/html",
    ),
    Fixture(
        "page-for-stylesheet",
        "assets/stylesheet",
        {"href": f"{ORIGIN}/fallback-page"},
        OWN_FILES,
        fails="assets",
        says="text/html",
    ),
    Fixture(
        "module-without-cors",
        "assets/script",
        _script(f"{ORIGIN}/no-cors.js", "module"),
        OWN_FILES,
        fails="assets",
        says="CORS",
    ),
    Fixture(
        "missing-image",
        "csp/image",
        {"src": f"{ORIGIN}/gone.png"},
        OWN_FILES,
        warns="assets",
        says="gone.png",
    ),
    Fixture(
        "missing-font",
        "assets/font",
        {"src": f"{ORIGIN}/gone.woff2"},
        OWN_FILES,
        warns="assets",
        says="gone.woff2",
    ),
    Fixture("served-bundle", "assets/bundle", {"src": f"{ORIGIN}/bundle.js"}, OWN_FILES),
    Fixture("served-stylesheet", "assets/stylesheet", {"href": f"{ORIGIN}/theme.css"}, OWN_FILES),
    Fixture("classic-script-without-cors", "assets/script", _script(f"{ORIGIN}/no-cors.js"), OWN_FILES),
)

THEME_CONTRAST = (
    Fixture("dark-on-transparent", "theme/plain-transparent", fails="theme-contrast", says="dark"),
    Fixture(
        "light-on-transparent", "theme/fixed-text", {"color": "#f4f4f5"}, fails="theme-contrast", says="light"
    ),
    Fixture(
        "dark-footnote", "theme/follows", {"footnote": "#222"}, warns="theme-contrast", says="Updated every"
    ),
    Fixture("half-switches", "theme/half-switches", warns="theme-contrast", says="switch"),
    Fixture("follows-the-theme", "theme/follows", {"footnote": "#808080"}),
    Fixture("always-dark", "theme/always-dark"),
    Fixture("no-dom-text", "paints/canvas"),
)

BY_CHECK = {
    "paints": PAINTS,
    "no-crash": NO_CRASH,
    "csp": CSP,
    "sizing": SIZING,
    "csp-declaration": CSP_DECLARATION,
    "bridge-messages": BRIDGE_MESSAGES,
    "tool-result": TOOL_RESULT,
    "delivery": DELIVERY,
    "tool-visibility": TOOL_VISIBILITY,
    "browser-apis": BROWSER_APIS,
    "assets": ASSETS,
    "theme-contrast": THEME_CONTRAST,
    "controls": in_use.CONTROLS,
    "layout": in_use.LAYOUT,
    "shows-result": in_use.SHOWS_RESULT,
    "conditions": in_use.CONDITIONS,
}
