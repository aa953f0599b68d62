"""Which arguments a view's tool ends up with, and what the server receives on the way."""

import json

import pytest

from mcp_app_debug.gather.client.arguments import choose_arguments
from mcp_app_debug.scanning.real_arguments.offers import MOST_QUESTIONS
from mcp_app_debug.scanning.real_arguments.search import MOST_TRIES
from tests.scanning.real_arguments.shop import (
    ORDERS,
    READS,
    TEXT,
    data,
    first_call,
    needs,
    received,
    shop,
    surveyed,
)
from tests.support.app_server import NO_ARGUMENTS, AppServer, RpcError, text_result

REAL = {"order_id": "ord-7f3a"}
MADE_UP = [("show_order", {"order_id": "test"}), ("show_order", {"order_id": "test-2"})]
LISTINGS = {
    "structured": data({"orders": ORDERS}),
    "nested": data({"data": {"edges": [{"node": order} for order in ORDERS]}}),
    "another word for id": data({"items": [{"uuid": "ord-7f3a", "title": "Blue kettle"}]}),
    "camel case": data({"rows": [{"id": 5, "orderId": "ord-7f3a"}]}),
    "plain ids": data({"orders": ["ord-7f3a"]}),
    "keyed by id": data({"orders": {order["id"]: {"total": 1} for order in ORDERS}}),
    "JSON text": text_result(json.dumps(ORDERS)),
    "fenced JSON": text_result(f"Found 2:\n```json\n{json.dumps(ORDERS, indent=2)}\n```"),
    "a block each": {"content": [{"type": "text", "text": json.dumps(order)} for order in ORDERS]},
    "wrapped text": text_result("", structuredContent={"result": json.dumps(ORDERS)}),
    "table": text_result("| ID | Title |\n|---|---|\n| `ord-7f3a` | Blue kettle |"),
    "labelled bullets": text_result("Orders:\n- **Blue kettle** (ID: ord-7f3a)\n- **Teapot** (ID: ord-9c1e)"),
    "bare bullets": text_result("2 orders\n1. ord-7f3a - Blue kettle\n2. ord-9c1e - Teapot"),
    "sections": text_result("# Orders\n## Blue kettle\n- **ID**: ord-7f3a\n## Teapot\n- **ID**: ord-9c1e"),
    "lines": text_result("ord-7f3a: Blue kettle\nord-9c1e: Teapot"),
    "one line": text_result("Open orders: ord-7f3a, ord-9c1e"),
}


def rejected(given):
    raise RpcError(-32602, f"No order {given}")


REFUSALS = {
    "error key": (lambda given: data({"error": f"No order {given}", "requestId": id(given)}), "refusal"),
    "false flag": (lambda given: data({"success": False, "code": 7, "message": "Nein"}), "refusal"),
    "empty list": (lambda given: data({"order": given, "lines": [], "total": 0, "limit": 20}), "empty"),
    "sentence": (lambda given: text_result(f"Order '{given}' not found."), "refusal"),
    "in German": (lambda given: data({"fehler": f"Bestellung {given} gibt es nicht"}), "no-data"),
    "null": (lambda given: data({"order": None}), "no-data"),
    "isError": (lambda given: text_result("No.", isError=True), None),
    "JSON-RPC": (rejected, None),
}


@pytest.mark.parametrize("listing", LISTINGS.values(), ids=LISTINGS)
def test_an_id_is_taken_from_a_listing_however_it_is_written(listing):
    call = first_call(shop(listing))
    assert (call.arguments, call.origin, call.found[0].source) == (REAL, "found", "list_orders")


@pytest.mark.parametrize(("refuse", "nothing"), REFUSALS.values(), ids=REFUSALS)
def test_any_refusal_leads_to_a_search_and_without_one_is_known_for_what_it_is(refuse, nothing):
    assert first_call(shop(refuse=refuse)).arguments == REAL
    assert first_call(shop(refuse=refuse, marks={})).nothing == nothing


@pytest.mark.parametrize("redelivery", [False, True])
def test_tools_that_are_only_presumed_to_read_get_two_calls_and_no_real_value(redelivery):
    server = shop(marks={})
    call = first_call(server, redelivery=redelivery)
    assert received(server) == MADE_UP
    assert "give list_orders and show_order readOnlyHint: true" in call.advice
    assert call.could_find[0].lookup.tool == "list_orders"


def test_a_tool_that_is_presumed_to_read_gets_no_value_even_from_one_that_reads():
    server = shop(marks={})
    server.tools[1] |= READS
    first_call(server, redelivery=True)
    assert received(server) == MADE_UP


@pytest.mark.parametrize("options", [{"exclude_tools": ("list_*",)}, {"allow_tools": ("*",)}])
def test_no_excluded_or_unmarked_tool_is_asked_for_values(options):
    server = shop()
    if "allow_tools" in options:
        del server.tools[1]["annotations"]
    assert first_call(server, **options).nothing == "refusal"
    assert received(server) == MADE_UP


def test_disposable_lifts_that_but_calls_no_writer_for_values():
    server = shop(marks={})
    assert first_call(server, disposable=True, bearer="a-long-token").arguments == REAL
    assert received(server) == [MADE_UP[0], ("list_orders", {}), ("show_order", REAL)]


def test_apps_share_a_listing_and_redelivery_gets_another_real_row():
    server = shop()
    server.add_app("order_receipt", result=server._results["show_order"], **needs(order_id=TEXT), **READS)
    apps = surveyed(server, redelivery=True)
    assert [app.second_call.arguments for app in apps] == [{"order_id": "ord-9c1e"}] * 2
    assert [name for name, _ in received(server)].count("list_orders") == 1


POINTS = {"type": "array", "items": {"type": "object", "properties": {"y": {"type": "number"}}}}


@pytest.mark.parametrize(
    ("schema", "result"),
    [
        (needs(points=POINTS, title=TEXT), lambda given: data(given | {"notes": []})),
        (needs(message=TEXT, type={"enum": ["error", "info"]}), data),
        (needs(service=TEXT), lambda given: text_result("Error rate: 2 %")),
        (needs(build_id=TEXT), lambda given: data({"status": "failed", "steps": [1, 2, 3, 4, 5, 6, 7]})),
        (needs(mermaid=TEXT), lambda given: text_result("Rendered the diagram.")),
        (needs(name=TEXT), lambda given: text_result(f"Hello, {given['name']}!")),
        (needs(city=TEXT), lambda given: data(given | {"celsius": 21, "alerts": []})),
        (needs(user_id=TEXT), lambda given: data({"name": "Ada L", "role": "Head of tea", "age": 36})),
        (needs(city=TEXT), lambda given: text_result(f"{given['city']}: 21 °C")),
    ],
)
def test_an_echo_or_a_result_with_data_costs_no_further_request(schema, result):
    server = AppServer()
    server.add_app("draw", result=result, **schema, **READS)
    call = first_call(server)
    assert (len(server.calls), server.requests[-1].method) == (1, "tools/call")
    assert (call.nothing, call.is_empty) == (None, False)


def tracker():
    issues = {"empty": [], "web": [{"number": 41, "title": "Slow"}]}

    def show(given):
        is_known = (given["project"], given["issue_number"]) == ("web", 41)
        return data({"title": "Slow", "votes": 3} if is_known else {"ok": False})

    def list_issues(given):
        return data({"issues": issues.get(given["project_slug"], [])})

    server = AppServer()
    server.add_app(
        "show_issue", result=show, **needs(project=TEXT, issue_number={"type": "integer"}), **READS
    )
    projects = data({"projects": [{"slug": slug} for slug in issues]})
    server.add_tool("list_projects", projects, inputSchema=NO_ARGUMENTS, **READS)
    server.add_tool("list_issues", list_issues, **needs(project_slug=TEXT), **READS)
    return server


def test_a_listing_that_needs_a_parent_gets_one_and_the_view_gets_the_same():
    call = first_call(tracker())
    assert call.arguments == {"project": "web", "issue_number": 41}
    assert {it.argument: it.source for it in call.found} == {
        "issue_number": "list_issues",
        "project": "list_projects",
    }


def opened(schema, is_real, *tools, name="show"):
    """The arguments for a view whose tool has data only where `is_real`."""
    server = AppServer()
    result = lambda given: data({"rows": [{"total": 3}] if is_real(given) else []})  # noqa: E731
    server.add_app(name, result=result, **schema, **READS)
    for tool, its_schema, its_result in tools:
        server.add_tool(tool, its_result, **its_schema, **READS)
    call = first_call(server)
    assert is_real(call.arguments), received(server)
    return call.arguments


ORDER_LIST = ("list_orders", needs(), data({"orders": ORDERS}))


def test_two_ids_come_from_one_row():
    rows = [{"name": "docs", "owner": {"login": "ada"}}, {"name": "web", "owner": {"login": "bob"}}]
    listing = ("list_repos", needs(), data({"repos": rows}))
    opened(needs(owner=TEXT, repo=TEXT), lambda it: it == {"owner": "bob", "repo": "web"}, listing)


def test_a_list_of_ids_and_two_of_a_kind_get_different_values():
    ids = [order["id"] for order in ORDERS]
    opened(needs(order_ids={"type": "array", "items": TEXT}), lambda it: it["order_ids"] == ids, ORDER_LIST)
    opened(
        needs(first_order_id=TEXT, second_order_id=TEXT), lambda it: sorted(it.values()) == ids, ORDER_LIST
    )


def test_an_id_inside_an_object_and_a_bare_one_are_found():
    inner = needs(order_id=TEXT)["inputSchema"]
    opened(needs(params=inner), lambda it: it == {"params": REAL}, ORDER_LIST)
    opened(needs(id=TEXT), lambda it: it["id"] == "ord-7f3a", ORDER_LIST, name="getOrder")


def test_a_search_tool_is_asked_broadly():
    def search(given):
        return data({"hits": [order for order in ORDERS if given["query"] in order["title"]]})

    opened(
        needs(order_id=TEXT), lambda it: it["order_id"] == "ord-9c1e", ("search", needs(query=TEXT), search)
    )
    opened(needs(query=TEXT), lambda it: it["query"] in "Teapot")


def test_optional_parameters_are_tried_when_the_result_is_empty():
    opened(needs({"order_id": TEXT}), lambda it: it == REAL, ORDER_LIST)
    opened(needs({"status": {"enum": ["open", "all"]}}), lambda it: it == {"status": "all"})
    opened(needs({"include_done": {"type": "boolean"}}), lambda it: it.get("include_done"))
    day = TEXT | {"format": "date"}
    opened(needs(start=day, end=day), lambda it: it["start"] < "2024-05-01" < it["end"])


def test_a_refusal_that_lists_what_it_knows_is_a_source():
    server = shop(data({}), lambda given: text_result("Unknown. Try: ord-7f3a, ord-9c1e.", isError=True))
    assert first_call(server).arguments == REAL


@pytest.mark.parametrize("source", ["a resource", "the list of resources", "a completion"])
def test_resources_templates_and_completions_are_sources(source):
    server = shop(data({}))
    server.methods["resources/templates/list"] = lambda _: {
        "resourceTemplates": [{"uriTemplate": "shop://orders/{id}", "name": "order"}]
    }
    if source == "a resource":
        server.add_resource("shop://orders", json.dumps(ORDERS), mime_type="application/json")
    elif source == "the list of resources":
        server.add_resource("shop://orders/ord-7f3a", "A kettle", mime_type="text/plain")
    else:
        server.capabilities["completions"] = {}
        server.methods["completion/complete"] = lambda _: {"completion": {"values": ["ord-7f3a"]}}
    call = first_call(server)
    assert (call.arguments, call.found[0].source) == (REAL, source)


def test_a_hopeless_search_is_bounded_and_the_same_each_time():
    def calls():
        server = shop(data({}))
        for number in range(40):
            rows = data({"orders": [{"id": f"gone-{number}-{row}"} for row in range(50)]})
            server.add_tool(f"list_orders_{number}", rows, inputSchema=NO_ARGUMENTS, **READS)
        assert first_call(server).nothing == "refusal"
        return received(server)

    made = calls()
    assert made == calls()
    assert len(made) <= 2 + MOST_TRIES + MOST_QUESTIONS


def test_a_tool_that_only_passes_its_id_on_gets_a_real_one_and_its_view_decides():
    server = shop()
    server._results["show_order"] = data
    call = first_call(server)
    assert (call.arguments, call.nothing) == (REAL, "no-data")


def test_no_other_choice_hides_a_tool_that_fails_on_its_own_defaults():
    def chart(given):
        return data({"points": [1, 2]}) if given["kind"] == "bar" else text_result("Oops", isError=True)

    server = AppServer()
    server.add_app(
        "chart", result=chart, **needs({"kind": {"enum": ["line", "bar"], "default": "line"}}), **READS
    )
    assert not first_call(server).succeeded


@pytest.mark.parametrize(
    ("optional", "nothing"),
    [
        ({"form": {"type": "object", "properties": {"title": TEXT}, "required": ["title"]}}, "refusal"),
        ({}, None),
    ],
)
def test_a_refusal_of_no_arguments_is_ours_if_the_tool_has_parameters(optional, nothing):
    server = AppServer()
    server.add_app("render", result=data({"success": False, "problems": ["form?"]}), **needs(optional))
    assert first_call(server).nothing == nothing


def test_a_list_that_is_empty_whatever_we_do_is_only_empty():
    server = AppServer()
    server.add_app("inbox", result=data({"mails": []}), **needs({"limit": {"type": "integer", "default": 5}}))
    call = first_call(server)
    assert (call.nothing, call.is_empty, len(server.calls)) == (None, True, 1)


@pytest.mark.parametrize(
    ("example", "sent"),
    [(r"graph TD\nA-->B", "graph TD\nA-->B"), (r"C:\notes", r"C:\notes"), (r"\nabla f", r"\nabla f")],
)
def test_a_line_break_in_a_description_is_sent_as_one(example, sent):
    schema = needs(source=TEXT | {"description": f'For example "{example}"'})["inputSchema"]
    assert choose_arguments(schema)[0] == {"source": sent}


@pytest.mark.parametrize(("marks", "is_superseded"), [(READS, False), ({}, True)])
def test_the_views_call_is_the_last_that_the_server_got_or_is_known_not_to_be(marks, is_superseded):
    def opens(given):
        is_first = given == server.calls[0].arguments
        return text_result("Opened.") if is_first else text_result("No such file.", isError=True)

    server = AppServer()
    server.add_app("show_file", result=opens, **needs(file_id=TEXT), **marks)
    call = first_call(server)
    assert len(server.calls) > 1
    assert (call.is_superseded, server.calls[-1].arguments != call.arguments) == (is_superseded,) * 2


def test_a_tool_that_a_description_only_mentions_is_not_offered_as_a_lookup():
    server, refusal = AppServer(), text_result("No.", isError=True)
    advice = "Use list_tables to learn the schema first."
    server.add_app(
        "run_query", result=refusal, description=advice, **needs(sql=TEXT | {"description": advice})
    )
    server.add_app("sample", result=refusal, description=advice, **needs(table_name=TEXT))
    server.add_tool("list_tables", data({"tables": ["plants"]}), inputSchema=NO_ARGUMENTS)
    offered = {app.name: [(it.argument, it.source) for it in app.call.could_find] for app in surveyed(server)}
    assert offered == {"run_query": [], "sample": [("table_name", "list_tables")]}


def test_an_optional_parameter_that_the_refusal_demands_is_added_and_then_looked_for():
    def show(given):
        for name in ("step", "order_id"):
            if name not in given:
                return text_result(f"{name} is required", isError=True)
        return data(ORDERS[0]) if given["order_id"] == "ord-7f3a" else text_result("No.", isError=True)

    def server_with(marks):
        server = AppServer()
        optional = {"order_id": TEXT, "step": {"type": "integer"}}
        server.add_app("show_order", result=show, **needs(optional), **marks)
        server.add_tool("list_orders", data({"orders": ORDERS}), inputSchema=NO_ARGUMENTS, **READS)
        return server

    assert first_call(server_with(READS)).arguments == {"step": 1, **REAL}
    unmarked = server_with({})
    first_call(unmarked)
    assert received(unmarked) == [("show_order", {})]


@pytest.mark.parametrize("thing", ["order", "card", "view"])
def test_an_id_is_found_in_a_summary_whose_schema_lists_such_things(thing):
    def show(arguments):
        is_known = arguments[f"{thing}Id"] == "a-7f3a"
        return data({"title": "Blue kettle", "total": 3}) if is_known else text_result("No.", isError=True)

    server = AppServer()
    server.add_app("render", result=show, **needs(**{f"{thing}Id": TEXT}), **READS)
    for name in ("projects", "tags", "people", "files", "links", "queries"):
        server.add_tool(
            f"list_{name}", result=data({name: [{"id": name}]}), inputSchema=NO_ARGUMENTS, **READS
        )
    lists = {"type": "object", "properties": {f"{thing}s": {"type": "array"}}}
    summary = data({"id": "default", f"{thing}s": [{"id": "a-7f3a"}]})
    server.add_tool("summary", result=summary, inputSchema=NO_ARGUMENTS, outputSchema=lists, **READS)

    assert first_call(server).arguments == {f"{thing}Id": "a-7f3a"}
