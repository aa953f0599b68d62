"""The cases that we print, and those that `init` takes from a capture."""

import tomllib

import pytest

from mcp_app_debug.config.cases import Case
from mcp_app_debug.config.file import load_config
from mcp_app_debug.evidence.server import Negotiation
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.gather.client.arguments import choose_arguments
from mcp_app_debug.run import AppRun, FoundArgument
from mcp_app_debug.secrets.redaction import Redactor
from mcp_app_debug.tooldefs.case_text import case_text, case_to_fill_in
from mcp_app_debug.tools.init.captured_cases import captured_cases
from mcp_app_debug.tools.init.first_cases import first_cases
from mcp_app_debug.tools.wire.records import Parsed, SessionRecord, encode
from tests.scanning.real_arguments.shop import ORDERS, TEXT, data, first_call, needs, shop
from tests.scanning.real_arguments.test_search import tracker
from tests.scanning.test_write_policy import policy_for


def test_a_case_to_fill_in_describes_each_parameter_and_is_refused_until_it_is_filled_in():
    described = TEXT | {"description": "Its id.\n[target]\nstart = 'x'"}
    text = case_to_fill_in({"name": "show", **needs({"sort": {"enum": ["new", "old"]}}, id=described)}, {})
    assert text.splitlines() == [
        "[[cases.show]]",
        "# Its id. [target] start = 'x'",
        'arguments.id = "<fill in: string>"',
        "# Optional:",
        '# arguments.sort = "<fill in: one of new, old>"',
    ]
    with pytest.raises(ValueError, match="still to be filled in"):
        Case.model_validate(tomllib.loads(text)["cases"]["show"][0])


def test_a_long_description_ends_with_a_whole_sentence():
    described = TEXT | {"description": f"Its id. It is {'very ' * 40}long."}
    assert case_to_fill_in({"name": "show", **needs(id=described)}, {}).splitlines()[1] == "# Its id."


def test_init_writes_a_chain_of_lookups_that_gives_the_same_call():
    server = tracker()
    call = first_call(server)
    found = tuple(
        FoundArgument(name=it.argument, source=it.source, lookup=it.lookup.model_dump(exclude_defaults=True))
        for it in call.found
    )
    tried = {
        "show_issue": AppRun(tool="show_issue", drawn=True, arguments=call.arguments, found_arguments=found)
    }
    (written,) = first_cases(server.tools[:1], tried, {}, policy_for(server.tools))
    case = Case.model_validate(tomllib.loads(written["case"])["cases"]["show_issue"][0])
    assert case.arguments is None
    assert first_call(tracker(), cases={"show_issue": (case,)}).arguments == call.arguments

    server.tools[1]["annotations"] = {"readOnlyHint": False}
    (written,) = first_cases(server.tools[:1], tried, {}, policy_for(server.tools))
    assert "list_projects" not in written["case"]


@pytest.mark.parametrize(
    ("lister", "expected"),
    [
        ("list_orders", {"arguments_from": {"order_id": {"tool": "list_orders", "path": "orders[1].id"}}}),
        ("delete_orders", {"arguments": {"order_id": "ord-9c1e"}}),
    ],
)
def test_a_capture_gives_the_last_good_call_and_no_lookup_of_a_writer(tmp_path, lister, expected):
    exchanges = [
        (lister, {}, data({"orders": ORDERS})),
        ("show_order", {"order_id": "ord-9c1e"}, data(ORDERS[1])),
        ("show_order", {"order_id": "typo"}, data({"error": "No such order"})),
        ("show_order", {"order_id": "ord-7f3a", "api_key": "hunter2hunter2"}, data(ORDERS[0])),
    ]
    records = [SessionRecord(mode="tap", pid=1, ppid=0, argv=(), runtime="", started_at="2026-01-01")]
    for number, (name, arguments, result) in enumerate(exchanges):
        request = {"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        records.append(Parsed(direction="in", offset=0, size=0, message=request))
        records.append(Parsed(direction="out", offset=0, size=0, message={"id": number, "result": result}))
    (tmp_path / "1.jsonl").write_bytes(b"".join(map(encode, records)))
    tools = shop(marks={}).tools
    survey = Survey(negotiation=Negotiation(revision="", transport="http", via="discover"), tools=tools)
    cases = captured_cases(tmp_path, survey, policy_for(tools), Redactor())
    assert cases == {"show_order": Case.model_validate({"arguments": {}} | expected)}


def test_a_printed_case_holds_null_and_says_where_one_may_stand(tmp_path):
    tool = {"name": "open", **needs(session={"type": ["string", "null"]})}
    assert case_to_fill_in(tool, {}).endswith('arguments.session = "<fill in: value>"  # or "<null>"')

    arguments = {"session": None, "range": {"ends": [1, None]}}
    config = tmp_path / "mcp-app-debug.toml"
    config.write_text(case_text(tool, arguments) + '\nsteps = [{ do = "expect", text = "<null>" }]')
    (case,) = load_config(config, {})["cases"]["open"]
    assert (case.arguments, case.steps[0].text) == (arguments, "<null>")


def test_a_docstring_describes_a_parameter_and_gives_its_example():
    tool = {
        "name": "show",
        "description": "Shows a text.\n\n- `text_id` \u2014 its id, e.g. `mn10`.",
        "inputSchema": {"properties": {"text_id": {"type": "string"}}, "required": ["text_id"]},
    }
    assert "# its id, e.g. `mn10`.\narguments.text_id" in case_to_fill_in(tool, {})
    assert choose_arguments(tool["inputSchema"], tool["description"])[0] == {"text_id": "mn10"}
