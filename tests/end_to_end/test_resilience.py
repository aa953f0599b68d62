"""Exploration goes on past a write that is not sent, and each call is made to fail, wait and be overtaken."""

import json
import tomllib

import pytest

from mcp_app_debug.config.cases import Case
from mcp_app_debug.report.wording import controls_used
from tests.end_to_end.fixture import ORIGIN, Fixture, declares, serving
from tests.end_to_end.outcome import MORE_MOUNTS_BUT_PAINTS, app_of, explained, finding, gate, troubles
from tests.golden.recording import Recording
from tests.support.app_server import NO_ARGUMENTS, text_result
from tests.support.warm_browser import WARM

READS = {"readOnlyHint": True}
ADDS = {"readOnlyHint": False, "idempotentHint": False}
OPTIONS = {
    "profiles": ("spec",),
    "explore": 24,
    "skip": (*MORE_MOUNTS_BUT_PAINTS, "multi-instance-isolation"),
}


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string"}
ORDER = record(id=TEXT, item=TEXT)


def data(**fields):
    return text_result("Done.", structuredContent=fields)


def add_tools(server, *, order_has_a_view=False):
    orders = {}

    def place(arguments):
        orders["A-1"] = arguments["item"]
        return data(id="A-1", item=arguments["item"])

    def get(arguments):
        if arguments["id"] not in orders:
            return text_result("No such order.", isError=True)
        return data(id=arguments["id"], item=orders[arguments["id"]])

    def listed(_):
        return data(orders=[{"id": id, "item": item} for id, item in orders.items()])

    one_more = {"inputSchema": NO_ARGUMENTS, "outputSchema": record(count={"type": "integer"})}
    server.add_tool("place_order", place, annotations=ADDS, inputSchema=record(item=TEXT), outputSchema=ORDER)
    add_get = server.add_app if order_has_a_view else server.add_tool
    add_get("get_order", result=get, annotations=READS, inputSchema=record(id=TEXT))
    server.add_tool("list_orders", listed, annotations=READS, inputSchema=NO_ARGUMENTS)
    server.add_tool("pay", annotations=ADDS, inputSchema=record(id=TEXT))
    server.add_tool("track_event", annotations=ADDS, inputSchema=record(name=TEXT))
    server.add_tool("add_one", annotations=ADDS, **one_more)
    server.add_tool("rate", annotations=ADDS, inputSchema=record(stars={"type": "integer"}))
    server.add_tool("find", lambda it: data(hit=it["text"]), annotations=READS, inputSchema=record(text=TEXT))


def desk(name, markup, script="", **app):
    return Fixture(
        name, "resilience/desk", {"markup": markup, "script": script}, {"annotations": READS} | app
    )


def order_form(
    name,
    *,
    first="$('go').disabled = true",
    then="",
    failed="sorry()",
    last="$('go').disabled = false",
    **app,
):
    form = '<div id="form"><input id="item" aria-label="Item"> <button id="go">Order</button></div>'
    script = f"""$("go").onclick = async () => {{
      const item = $("item").value;
      {first};
      try {{
        const order = await call("place_order", {{ item }});
        $("form").hidden = true;
        show("Ordered " + order.item);
        {then};
      }} catch (error) {{ if (error instanceof TypeError) throw error; {failed}; }} finally {{ {last}; }}
    }};"""
    return desk(name, form, script, **app)


def search(name, is_wanted):
    script = f"""let latest = 0;
      $("text").oninput = ({{ target }}) => {{
        const turn = ++latest;
        call("find", {{ text: target.value }})
          .then(({{ hit }}) => {is_wanted} && show("Found " + hit), sorry);
      }};"""
    return desk(name, '<input id="text" type="search" aria-label="Find">', script)


def button(name, code, **app):
    return desk(name, '<button id="go">Go</button>', f'$("go").onclick = () => {{ {code} }};', **app)


def poster(name, is_done):
    request = f'fetch("{ORIGIN}/likes", {{ method: "POST", body: "1" }})'
    code = f'{request}.then((reply) => {is_done} ? show("Liked.") : sorry(), sorry)'
    return button(name, code, **declares(connectDomains=[ORIGIN]))


def rating(name, code):
    """Its tool has no outputSchema, so no successful answer is known."""
    thanks = 'const thank = () => { $("go").hidden = true; show("Thank you."); };'
    return button(name, f'{thanks} send("rate", {{ stars: 5 }}){code}')


def note_form(name, code, *, lock=True):
    """It keeps its text and its button after a success, and both change colour under a pointer or focus."""
    markup = """<style>button:hover, input:focus { background: #def; }</style>
      <div><input id="item" aria-label="Note"> <button id="go">Save</button></div>"""
    script = f"""$("go").onclick = async () => {{
      const item = $("item").value, saved = () => show("Saved.");
      $("go").disabled = {json.dumps(lock)};
      await {code};
      $("go").disabled = false;
    }};"""
    return desk(name, markup, script)


def locked_toggle(name, flip):
    """It shows the outcome at once, and takes it back on a failure."""
    code = f"""const flip = (on) => {{ {flip}; }};
      flip(true);
      $("go").disabled = true;
      call("rate", {{ stars: 5 }}).catch(() => flip(false)).finally(() => {{ $("go").disabled = false; }});"""
    return button(name, code)


def receipt(name, code):
    script = f'bridge.on["tool-result"] = ({{ structuredContent: order }}) => show({code});'
    return desk(name, "", script, annotations=ADDS, outputSchema=ORDER)


PAYS = """const pay = Object.assign(document.createElement("button"), { textContent: "Pay" });
  pay.onclick = () => call("pay", { id: order.id }).then(() => show("Paid."), sorry);
  document.body.append(pay);
  call("get_order", { id: order.id }).catch(console.error)"""
TWO_WAYS = desk(
    "two-ways",
    '<button id="go">Add</button> <button id="more">More</button> <button id="help" hidden>Help</button>',
    """$("go").onclick = () => call("add_one").then(() => { $("help").hidden = false; }, sorry);
    $("more").onclick = () => { $("help").hidden = false; };
    $("help").onclick = () => openHelp();""",
)
GOES_ON = order_form("goes-on", then=PAYS)
HEALTHY = [
    GOES_ON,
    search("ignores-stale", "turn === latest"),
    button("stepper", 'call("add_one").then(({ count }) => show("Count " + count), sorry)'),
    button(
        "brief-toast",
        'call("add_one").catch(() => { sorry(); setTimeout(() => show("Nothing has happened."), 50); })',
    ),
    desk(
        "dry-run",
        '<div><input id="item" aria-label="Item"> <button id="go">Check</button></div>',
        """$("go").onclick = () =>
          call("pay", { id: $("item").value, dryRun: true }).then(() => show("It would work."), sorry);""",
    ),
    poster("checks-status", "reply.ok"),
    rating(
        "wants-its-data",
        '.then((it) => it.structuredContent?.stars ? thank() : sorry(), () => show("Offline."))',
    ),
    receipt("receipt", "order.item"),
    note_form("saves-once", 'call("place_order", { item }).then(saved, sorry)'),
    note_form("saves-bare", 'call("pay", { id: item }).then(saved, () => show("Not saved."))'),
    note_form(
        "saves-with-data",
        'call("pay", { id: item }).then((it) => it.id.trim()).then(saved, () => show("Nothing was saved."))',
    ),
    note_form("turns-red", 'call("pay", { id: item }).then(saved, () => $("go").style.color = "#a00")'),
    locked_toggle("rolls-back-words", '$("go").textContent = on ? "Gone" : "Go"'),
    locked_toggle(
        "rolls-back-colour", '$("go").style.color = on ? "#00a" : ""; on || $("go").removeAttribute("style")'
    ),
    button("counts-usage", 'show("The details."); call("track_event", { name: "open" }).catch(() => {})'),
]
FAULTY = {
    "twice": 'On a double click, the view sends its call of "place_order" twice',
    "row-twice": 'On a double click, the view sends its call of "add_one" twice',
    "enter-twice": 'On a double Enter, the view sends its call of "place_order" twice',
    "stays-locked": "the view offers no way to try again",
    "loses-entry": "what was typed is gone",
    "ignores-is-error": "gets an isError result, the view looks just as it does after a success",
    "never-catches": "gets a JSON-RPC error, the view stays just as it was while it waited",
    "thanks-anyway": "gets an isError result, the view looks just as it does after a success",
    "says-nothing": "or a JSON-RPC error, the view stays just as it was while it waited",
    "saved-whatever": "gets an isError result or a JSON-RPC error, the view looks just as it does after a",
    "saved-on-is-error": "gets an isError result, the view looks just as it does after a success",
    "empty-catch": "or a JSON-RPC error, the view ends its wait and says nothing",
    "empty-catch-bare": "or a JSON-RPC error, the view ends its wait and says nothing",
    "kept-form-twice": 'On a double click, the view sends its call of "place_order" twice',
    "stale": "the older answer ends up on the screen",
    "stale-row": "the older answer ends up on the screen",
    "wrong-type": "at stars: '5' is not of type 'integer'",
    "ignores-status": "gets HTTP 500, the view looks just as it does after a success",
    "loads-for-ever": '"list_orders", made on loading, gets',
}
FIXTURES = [
    *HEALTHY,
    order_form("twice", first=""),
    desk(
        "row-twice",
        "<ul><li>Milk <button>Buy</button></li><li>Eggs <button>Buy</button></li></ul>",
        """for (const row of document.querySelectorAll("li")) {
          row.lastChild.onclick = () => call("add_one").then(() => row.remove(), sorry);
        }""",
    ),
    desk(
        "enter-twice",
        '<form id="form"><input id="item" aria-label="Item"> <button id="go" hidden>Order</button></form>',
        """$("item").oninput = () => { $("go").hidden = false; };
        $("form").onsubmit = async (event) => {
          event.preventDefault();
          $("go").hidden = true;
          await call("place_order", { item: $("item").value }).then(() => $("form").reset(), sorry);
          $("go").hidden = !$("item").value;
        };""",
    ),
    order_form("stays-locked", last=""),
    order_form("loses-entry", first="$('go').disabled = true; $('item').value = ''"),
    button("ignores-is-error", 'send("add_one").then(() => show("Added."), sorry)'),
    button(
        "never-catches",
        'show("Adding…"); send("add_one").then((it) => it.isError ? sorry() : show("Added."))',
    ),
    rating("thanks-anyway", ".then(thank, sorry)"),
    rating("says-nothing", ".then((it) => it.isError || thank(), () => {})"),
    note_form("saved-whatever", 'send("pay", { id: item }).then(saved, saved)'),
    note_form("saved-on-is-error", 'send("pay", { id: item }).then(saved, sorry)'),
    note_form("empty-catch", 'call("place_order", { item }).then(saved, () => {})'),
    note_form("empty-catch-bare", 'call("pay", { id: item }).then(saved, () => {})'),
    note_form("kept-form-twice", 'call("place_order", { item }).then(saved, sorry)', lock=False),
    search("stale", "true"),
    desk(
        "stale-row",
        "<ul><li><button>101</button></li><li><button>102</button></li></ul>",
        """const details = document.createElement("li");
        for (const row of document.querySelectorAll("li")) {
          row.firstChild.onclick = () => {
            row.after(Object.assign(details, { textContent: "Loading…" }));
            call("find", { text: row.textContent })
              .then(({ hit }) => hit, () => "That did not work.")
              .then((text) => { details.textContent = text; });
          };
        }""",
    ),
    button("wrong-type", 'call("rate", { stars: "5" }).catch(sorry)'),
    poster("ignores-status", "true"),
    desk(
        "loads-for-ever",
        "<button>Help</button>",
        """bridge.on["tool-result"] = () => {
          show("Loading…");
          call("list_orders").then(() => show("No orders."));
        };""",
    ),
    TWO_WAYS,
    order_form("goes-blank", failed="document.body.replaceChildren()", last=""),
    order_form("confirmation-throws", then="order.total.toFixed()"),
    receipt("receipt-throws", "order.total.toFixed()"),
]
DESKS = Recording("resilience", FIXTURES, prepare=add_tools, **OPTIONS)


@pytest.fixture
def run(run_of):
    return run_of(DESKS)


@pytest.mark.parametrize("name", [fixture.name for fixture in HEALTHY])
def test_a_healthy_twin_stays_clean(run, name):
    assert troubles(run, name) == {}, explained(run, name)
    assert finding(run, name, "resilience").status == ("SKIP" if name == "receipt" else "PASS")


@pytest.mark.parametrize(("name", "says"), FAULTY.items(), ids=FAULTY)
def test_each_mishandling_is_one_warning_with_a_picture_and_a_case(run, name, says):
    cell = finding(run, name, "resilience")
    assert troubles(run, name) == {"resilience": "WARN"}, explained(run, name)
    assert says in cell.detail and "\nWhen" not in cell.detail
    assert cell.pictures
    (written,) = tomllib.loads(cell.paste)["cases"][name]
    assert Case(**written).steps


def test_a_view_that_goes_blank_on_a_failure_fails(run):
    assert troubles(run, "goes-blank") == {"resilience": "FAIL"}


@pytest.mark.parametrize("name", ["confirmation-throws", "receipt-throws"])
def test_a_crash_on_built_data_is_a_warning_that_says_so(run, name):
    cell = finding(run, name, "no-crash")
    assert cell.status == "WARN"
    assert "toFixed" in cell.detail and "we built from its outputSchema" in cell.detail


def test_a_control_that_real_data_also_leads_to_is_used_there_and_can_fail(run):
    cell = finding(run, "two-ways", "no-crash")
    assert cell.status == "FAIL"
    assert "Path: More, then Help." in cell.detail


def test_a_view_on_a_built_result_is_not_counted_as_drawn(run):
    app = app_of(run, "receipt")
    assert not app.drawn
    assert "it was only seen on a result that we built from the tool's outputSchema" in app.untested


def test_a_control_whose_call_was_held_and_not_answered_is_not_counted_as_used(run):
    seen = app_of(run, "goes-on").explored
    assert seen.paths[-1] == "Order, then Pay"
    assert (seen.used, [it.name for it in seen.unused]) == (2, ["Pay"])


def scan_as_a_user(url, **options):
    checks = dict.fromkeys(OPTIONS["skip"], "skip")
    return WARM.scan_as_a_user(url, profiles=["spec"], offline=True, checks=checks, **options)


ASKS_ABOUT_IT = f"""call("find", {{ text: order.item }}).catch(sorry);
  call("find", {{ text: "id:" + order.id }}).catch(sorry);
  fetch("{ORIGIN}/stock");
  fetch("{ORIGIN}/orders/" + order.id);
  bridge.request("resources/read", {{ uri: "orders://" + order.id }}).catch(() => {{}})"""


def test_a_built_id_reaches_no_server_in_a_read_and_a_real_value_does():
    asks = order_form("asks", then=ASKS_ABOUT_IT, **declares(connectDomains=[ORIGIN]))
    with serving([asks]) as (server, url):
        add_tools(server)
        server.add_route("/stock", "12", "text/plain")
        run = scan_as_a_user(url)

    assert "built-" not in repr([server.requests, server.fetched])
    assert "/stock" in server.fetched and "find" in {call.name for call in server.calls}
    assert run.exit_code == 0
    assert "it has a value that we made up" in " ".join(app_of(run, "asks").untested)


@pytest.mark.parametrize(
    ("edit", "save", "script", "path"),
    [
        pytest.param(
            '<input id="item" aria-label="Item">',
            '<button id="go" hidden>Keep</button>',
            '$("item").oninput = () => { $("go").hidden = false; };',
            "fill in Item, then Keep",
            id="an entry",
        ),
        pytest.param(
            '<button id="item">Urgent</button>',
            '<button id="go" hidden>Save</button>',
            '$("item").onclick = () => { $("go").hidden = false; };',
            "Urgent, then Save",
            id="a click",
        ),
        pytest.param(
            '<input id="item" aria-label="Item" value="Flour">',
            '<button id="go" disabled>Save</button>',
            '$("item").oninput = () => { $("go").disabled = $("item").value === "Flour"; };',
            "fill in Item, then Save",
            id="a change to a field that was filled",
        ),
    ],
)
def test_a_button_that_an_edit_brings_up_is_used_before_the_actions_run_out(edit, save, script, path):
    others = "".join(f"<button>{name}</button>" for name in ("Help", "Print", "Share"))
    with serving([desk("edits", f"{edit} {others} {save}", script)]) as (_, url):
        run = gate(url, **OPTIONS | {"explore": 2})

    assert app_of(run, "edits").explored.paths[-1] == path


def test_a_view_that_is_lost_after_a_built_answer_only_warns():
    with serving([order_form("leaves", then="location.reload()")]) as (server, url):
        add_tools(server)
        run = scan_as_a_user(url)

    assert troubles(run, "leaves") == {"no-crash": "WARN"}, explained(run, "leaves")
    assert "we built from its outputSchema" in finding(run, "leaves", "no-crash").detail


def test_under_disposable_a_form_that_the_server_refuses_is_a_warning():
    markup = """<button>Help</button>
      <div><input id="item" aria-label="Item"> <button id="go">File</button></div>"""
    script = '$("go").onclick = () => call("file", { item: $("item").value }).catch(sorry);'
    with serving([desk("files", markup, script)]) as (server, url):
        refusal = text_result("No such column", isError=True)
        server.add_tool("file", lambda _: refusal, annotations=ADDS, inputSchema=record(item=TEXT))
        run = gate(url, disposable=True, **OPTIONS)

    assert troubles(run, "files") == {"tool-visibility": "WARN"}, explained(run, "files")
    said = finding(run, "files", "tool-visibility").detail
    assert '"No such column". We made up what was entered. Path: File.' in said


def test_a_built_id_reaches_neither_a_permitted_tool_nor_the_recording(tmp_path):
    twice = order_form("twice", first="")
    with serving([GOES_ON, twice]) as (server, url):
        add_tools(server)
        run = scan_as_a_user(url, allow_tools=["pay"], record=tmp_path / "recording")

    assert {call.name for call in server.calls} == {"goes-on", "twice"}
    assert troubles(run, "goes-on") == {}, explained(run, "goes-on")
    assert troubles(run, "twice") == {"resilience": "WARN"}
    recorded = (tmp_path / "recording/recording.json").read_text()
    assert "place_order" in recorded and "built-" not in recorded


def test_a_recording_has_no_download_that_follows_a_built_answer_and_no_answer_of_a_trial(tmp_path):
    first, then = f'fetch("{ORIGIN}/prices")', f'fetch("{ORIGIN}/stock")'
    fetches = order_form("fetches", first=first, then=then, **declares(connectDomains=[ORIGIN]))
    with serving([fetches, poster("likes", "reply.ok")]) as (server, url):
        add_tools(server)
        for path in ("/prices", "/stock"):
            server.add_route(path, "12", "text/plain")
        run = scan_as_a_user(url, record=tmp_path)

    assert "/stock" in server.fetched and finding(run, "likes", "resilience").status == "PASS"
    apps = json.loads((tmp_path / "recording.json").read_text())["apps"]
    assert [it["url"].rpartition("/")[2] for app in apps for it in app.get("downloads", ())] == ["prices"]


def test_a_write_without_an_output_schema_gets_the_recordings_answer(tmp_path):
    pays = button("pays", 'call("pay", { id: "A-1" }).then(() => console.error("Past it"), sorry)')
    with serving([pays]) as (server, url):
        add_tools(server)
        scan_as_a_user(url, disposable=True, record=tmp_path / "last")
        recorded = len(server.calls)
        run = scan_as_a_user(url, against=tmp_path / "last")

    assert {call.name for call in server.calls[recorded:]} == {"pays"}
    assert "the result that the recording has" in finding(run, "pays", "no-crash").detail


def test_under_disposable_a_flow_is_real_and_makes_the_record_that_another_view_needs():
    with serving([]) as (server, url):
        add_tools(server, order_has_a_view=True)
        GOES_ON.add_to(server, server.origin)
        run = gate(url, disposable=True, **OPTIONS)

    assert [call.arguments for call in server.calls if call.name == "pay"] == [{"id": "A-1"}]
    assert app_of(run, "get_order").drawn
    assert app_of(run, "goes-on").explored.unused == ()
    assert finding(run, "goes-on", "resilience").status == "PASS"


@pytest.mark.parametrize(
    ("first", "label", "arrives"),
    [
        pytest.param("<button>Help</button>", "Delete", ["rename_note", "drop_note"], id="left to the end"),
        pytest.param("<button>Help</button>", "Bin", ["drop_note"], id="by exploration"),
        pytest.param("", "Delete", ["drop_note"], id="by the first click"),
    ],
)
def test_under_disposable_a_deleted_record_is_not_held_against_its_view(first, label, arrives):
    notes = {"n-1"}

    def with_the_note(_):
        return data(id="n-1") if notes else text_result("No such note.", isError=True)

    def drop(_):
        notes.clear()
        return data()

    markup = f'<p id="all">{first} <button id="go">{label}</button> <button id="rename">Rename</button></p>'
    script = """$("go").onclick = () => call("drop_note").then(() => { $("all").hidden = true; }, sorry);
      $("rename").onclick = () => call("rename_note").then(() => show("Renamed."));"""
    with serving([desk("note", markup, script, result=with_the_note)]) as (server, url):
        server.add_tool("drop_note", drop, annotations=ADDS, inputSchema=NO_ARGUMENTS)
        server.add_tool("rename_note", with_the_note, annotations=ADDS, inputSchema=NO_ARGUMENTS)
        run = gate(url, disposable=True, **OPTIONS)

    assert [call.name for call in server.calls if call.name != "note"] == arrives
    assert finding(run, "note", "no-crash").status == "PASS", explained(run, "note")


def test_the_count_of_controls_says_how_many_never_reached_the_server(run_of):
    said = controls_used([app_of(run_of(DESKS), "goes-on")])
    assert "controls used (1 with our answer in place of the server's)" in said
