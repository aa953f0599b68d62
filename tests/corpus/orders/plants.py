"""Faults to plant in the orders app, each as the small edit that a pull request might make."""

from dataclasses import dataclass

from tests.corpus.orders.shop import Edit

TOKEN = "q7Zt2LmV9xKc4RbN8wYh3FdJ6sPa"


@dataclass(frozen=True)
class Plant:
    name: str
    edits: tuple[Edit, ...]
    checks: tuple[str, ...]
    """One of these reports it as a root cause."""
    status: str
    says: str
    """A pattern that the finding holds."""
    token: str | None = None
    """The run's bearer token."""


def _css(old, new):
    return Edit("styles.css", old, new)


def _on_load(code):
    opening = "  if (open) {\n"
    return Edit("Orders.tsx", opening, f"  useEffect(() => void {code}.catch(() => {{}}), [app]);\n{opening}")


_DATE = "dates.format(new Date(iso))"
_LOCAL_DAY = "new Date(new Date(iso).toLocaleDateString(tag, { timeZone }))"
_CUSTOMER = '<span className="customer">{order.customer}</span>'
_SAVED = "const [saved, setSaved] = useViewState(app, FRESH);"

PLANTS = (
    Plant(
        "invisible layer",
        (
            Edit("App.tsx", "{content()}\n", '{content()}\n<div className="toasts" aria-live="polite" />\n'),
            _css(".back {", ".toasts { position: fixed; inset: 0; z-index: 10; }\n.back {"),
        ),
        ("controls",),
        "FAIL",
        "toasts",
    ),
    Plant(
        "third button throws",
        (Edit("model.ts", "[...orders].sort(", "orders.sortBy("),),
        ("no-crash",),
        "FAIL",
        r"(?s)(?=.*sortBy)(?=.*Largest first)",
    ),
    Plant(
        "detail fetches an undeclared origin",
        (Edit("api.ts", "${ORIGIN}/api", '${ORIGIN.replace("127.0.0.1", "localhost")}/api'),),
        ("csp",),
        "FAIL",
        r"localhost:\d+/api/orders",
    ),
    Plant(
        "detail gets a 404",
        (Edit("api.ts", "/api${path}", "/api/v2${path}"),),
        ("controls",),
        "WARN",
        r"(?s)(?=.*404)(?=.*/api/v2/orders)",
    ),
    Plant(
        "picker taller than the frame",
        (_css("  max-height: 220px;\n", ""),),
        ("controls",),
        "FAIL",
        "Ireland|Italy|Japan|Netherlands|Norway|Portugal|Sweden|United",
    ),
    Plant(
        "rows pile up in fullscreen",
        (_css("gap: 0 32px;", "gap: 0 32px; grid-auto-rows: 2em;"),),
        ("layout",),
        "WARN",
        "(?i)fullscreen",
    ),
    Plant(
        "toolbar cut off at 320 px",
        (_css("relative; display: flex; flex-wrap: wrap;", "relative; display: flex;"),),
        ("layout", "controls"),
        "WARN",
        "Largest first|Sync warehouse|Fullscreen",
    ),
    Plant(
        "detail cut off at 320 px",
        (_css(".actions { display: flex; flex-wrap: wrap;", ".actions { display: flex;"),),
        ("layout", "controls"),
        "WARN",
        "Track this parcel",
    ),
    Plant(
        "write on load",
        (_on_load('app.callServerTool({ name: "mark_orders_seen", arguments: {} })'),),
        ("controls",),
        "WARN",
        "mark_orders_seen",
    ),
    Plant(
        "fullscreen on load",
        (_on_load('app.requestDisplayMode({ mode: "fullscreen" })'),),
        ("controls",),
        "WARN",
        "fullscreen|display.mode",
    ),
    Plant(
        "valid result is called unreadable",
        (Edit("model.ts", "Array.isArray(page.orders)", "Array.isArray(page.items)"),),
        ("shows-result",),
        "WARN",
        "error",
    ),
    Plant(
        "second result ignored",
        (
            Edit(
                "useHost.ts",
                'setDelivery(readPage(result) ?? "failed");',
                'setDelivery((old) => (old === "waiting" ? (readPage(result) ?? "failed") : old));',
            ),
        ),
        ("shows-result",),
        "WARN",
        "second",
    ),
    Plant(
        "string written as HTML",
        (
            Edit(
                "OrderList.tsx",
                _CUSTOMER,
                '<span className="customer" dangerouslySetInnerHTML={{ __html: order.customer }} />',
            ),
        ),
        ("shows-result",),
        "WARN",
        "(?i)markup|HTML",
    ),
    Plant(
        "fr_FR makes Intl throw",
        (Edit("format.ts", "languageTag(locale);", 'locale ?? "en-US";'),),
        ("conditions",),
        "WARN",
        "fr_FR",
    ),
    Plant(
        "de-DE makes a date throw",
        (Edit("format.ts", _DATE, f"dates.format({_LOCAL_DAY})"),),
        ("conditions",),
        "FAIL",
        "de-DE",
    ),
    Plant(
        "de-DE shows Invalid Date",
        (Edit("format.ts", _DATE, f'{_LOCAL_DAY}.toLocaleDateString(tag, {{ dateStyle: "medium" }})'),),
        ("conditions",),
        "WARN",
        "Invalid Date",
    ),
    Plant(
        "context update taken for the whole",
        (
            Edit("useHost.ts", "(earlier) => ({ ...earlier, ...change })", "change"),
            Edit(
                "useHost.ts",
                "{ ...app?.getHostContext(), ...changes }",
                "changes ?? app?.getHostContext() ?? {}",
            ),
        ),
        ("conditions",),
        "WARN",
        "context",
    ),
    Plant(
        "colours follow the OS",
        (
            Edit("useHost.ts", 'applyDocumentTheme(context.theme ?? "light");', ""),
            Edit("useHost.ts", "applyHostStyleVariables(context.styles.variables);", ";"),
            _css(":root {", ":root {\n  color-scheme: light dark;"),
        ),
        ("conditions",),
        "INFO",  # It stays readable.
        r"\bOS\b|system",
    ),
    Plant(
        "teardown never answered",
        (Edit("useHost.ts", "return {};", "return new Promise(() => {});"),),
        ("conditions",),
        "WARN",
        "teardown",
    ),
    Plant(
        "ping never answered",
        (
            Edit(
                "main.tsx",
                "createRoot(document",
                """addEventListener("message", (event) => {
                  if (event.data?.method === "ping") event.stopImmediatePropagation();
                });
                createRoot(document""",
            ),
        ),
        ("conditions",),
        "INFO",
        "ping",
    ),
    Plant(
        "open order lost in a remount",
        (
            Edit("Orders.tsx", "useEffect, useMemo", "useEffect, useMemo, useState"),
            Edit(
                "Orders.tsx",
                _SAVED,
                """const [saved, setSaved] = useState(FRESH);
                useEffect(() => {
                  if (saved !== FRESH) app.setViewState(saved).catch(console.warn);
                }, [app, saved]);""",
            ),
        ),
        ("conditions",),
        "WARN",
        "(?i)remount|mounted again",
    ),
    Plant(
        "sent form offered again after a remount",
        (
            Edit("QuestionForm.tsx", "{ app, order, asked, onAsked }: Props", "{ app, order }: Props"),
            Edit(
                "QuestionForm.tsx",
                "  const { busy,",
                '  const [asked, onAsked] = useState("");\n  const { busy,',
            ),
        ),
        ("conditions",),
        "WARN",
        "(?i)remount|mounted again",
    ),
    Plant(
        "empty list throws",
        (Edit("Orders.tsx", "in revenue</p>", "since {format.date(page.orders.at(-1).placedAt)}</p>"),),
        ("conditions",),
        "WARN",
        "(?i)empty",
    ),
    Plant(
        "absent optional field throws",
        (Edit("Orders.tsx", "in revenue</p>", "in revenue. {page.orders[0]?.note.trim()}</p>"),),
        ("conditions",),
        "WARN",
        "(?i)optional",
    ),
    Plant(
        "long name over the price",
        (_css(".customer { overflow: hidden; text-overflow: ellipsis;", ".customer {"),),
        ("layout",),
        "WARN",
        "customer|price|€",
    ),
    Plant(
        "div is the only way in",
        (
            Edit("OrderList.tsx", '<button className="order"', '<div className="order"'),
            Edit("OrderList.tsx", "</button>", "</div>"),
            _css(".order {\n", ".order {\n  cursor: pointer;\n"),
        ),
        ("accessibility",),
        "WARN",
        "(?i)keyboard",
    ),
    Plant(
        "bearer token in the HTML",
        (Edit("index.html", "<title>", f'<meta name="api-token" content="{TOKEN}">\n<title>'),),
        ("secrets",),
        "FAIL",
        "(?i)token|credential",
        token=TOKEN,
    ),
)
