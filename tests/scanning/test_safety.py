"""Which calls reach a real server, from us and from a view."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from mcp_app_debug.cases import Answer, Case, Step
from mcp_app_debug.evidence.server import Negotiation
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.scanning.answers import MountServer, RecordedAnswers, ToolCaller
from mcp_app_debug.scanning.apps import choose_apps
from mcp_app_debug.scanning.model_calls import survey_app
from mcp_app_debug.scanning.safety import is_read_only, why_it_may_write
from mcp_app_debug.scanning.surveyor import Surveyor
from mcp_app_debug.settings import Settings
from mcp_app_debug.target import Auth, Target
from mcp_app_debug.tooldefs.annotations import misspelt_hints
from tests.checks.evidence import ERROR_RESULT, RESULT, view_call
from tests.support.app_server import AppServer, forecast

WRITES = {"annotations": {"readOnlyHint": False}}
TOKYO = {"city": "Tokyo"}


@pytest.fixture(scope="module")
def served():
    server = AppServer()
    server.add_app("forecast")
    server.add_app("picky", result=lambda given: forecast(given) if given == TOKYO else ERROR_RESULT)
    server.add_app("book", **WRITES)
    server.add_app(
        "erase",
        inputSchema={"properties": {"what": {"enum": ["all", "old"]}}, "required": ["what"]},
        **WRITES,
    )
    server.add_tool("save", **WRITES)
    server.add_tool("purge", annotations={"destructiveHint": True})
    server.add_tool("look", annotations={"readOnlyHint": True})
    server.add_tool("unmarked")
    with server.serving() as url:
        yield server, url


@pytest.fixture
def reaching(served):
    """Runs `work(app, caller)` and gives the calls that reached the server, and what it returned."""
    server, url = served

    async def run(name, work, settings):
        async with AsyncExitStack() as stack:
            redactor = Redactor.for_target(settings.target)
            surveyor = Surveyor(settings.target, redactor, stack, lambda _: None)
            survey = await surveyor.survey([])
            (app,) = [app for app in choose_apps(settings, survey)[0] if app.name == name]
            return await work(app, ToolCaller(settings, survey, surveyor.connection, redactor))

    def reach(name, work, *, bearer=None, **options):
        server.requests.clear()
        settings = Settings(target=Target(url=url, auth=Auth(bearer=bearer)), **options)
        returned = asyncio.run(run(name, work, settings))
        return [(call.name, call.arguments) for call in server.calls], returned

    return reach


def as_the_model(app, caller):
    return survey_app(app, caller, redelivery=True)


@pytest.mark.parametrize(
    ("name", "options", "arguments"),
    [
        ("forecast", {}, [TOKYO, {"city": "Tokyo-2"}]),
        ("forecast", {"bearer": "a-long-token"}, [TOKYO, {"city": "Tokyo-2"}]),
        ("forecast", {"cases": {"forecast": (Case(result=RESULT),)}}, []),
        ("picky", {}, [TOKYO, {"city": "Tokyo-2"}, TOKYO]),
        ("book", {}, []),
        ("book", {"allow_tools": ("look",)}, []),
        ("book", {"allow_tools": ("b*",)}, [TOKYO]),
        ("book", {"tools": ("book",)}, [TOKYO]),
        ("book", {"tools": ("alpha__book",), "aggregator": "alpha__"}, [TOKYO]),
        ("book", {"cases": {"book": (Case(second_arguments={}),)}}, [TOKYO, {}]),
        ("erase", {"tools": ("erase",)}, []),
        ("erase", {"tools": ("erase",), "arguments": {"what": "old"}}, [{"what": "old"}]),
    ],
)
def test_a_writer_is_called_only_when_named_and_never_with_anything_of_our_invention(
    reaching, name, options, arguments
):
    assert reaching(name, as_the_model, **options)[0] == [(name, given) for given in arguments]


def as_views(*mounts):
    """Each mount is whether it is live, and then its calls. Gives the outcome of every call."""

    async def work(app, caller):
        book, outcomes = RecordedAnswers(app, caller), []
        for number, (live, *calls) in enumerate(mounts):
            server = MountServer(book, leads=number == 0, is_repeat=False)
            for name, arguments in calls:
                call = view_call(name, "pending", arguments=arguments)
                await server.call_tool(call, None, live=live)
                outcomes.append(call.outcome)
        return outcomes

    return work


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        ({}, ["forecast", "look", "unmarked"]),
        ({"bearer": "a-long-token"}, ["forecast", "look"]),
        (
            {"bearer": "a-long-token", "allow_tools": ("*",)},
            ["forecast", "look", "unmarked", "save", "purge"],
        ),
        ({"allow_tools": ("*",), "exclude_tools": ("pur*",)}, ["forecast", "look", "unmarked", "save"]),
        (
            {"cases": {"forecast": (Case(steps=(Step(do="expect", tool="save"),)),)}},
            ["forecast", "look", "unmarked", "save"],
        ),
    ],
)
def test_a_views_call_is_held_back_if_the_tool_may_write(reaching, options, sent):
    names = ["forecast", "look", "unmarked", "save", "purge"]
    calls, outcomes = reaching("forecast", as_views((True, *((name, {}) for name in names))), **options)
    assert [name for name, _ in calls] == sent
    assert outcomes == ["ok" if name in sent else "withheld" for name in names]


def test_a_write_happens_once_however_many_profiles_make_it(reaching):
    mounts = [(True, ("save", {"id": fresh})) for fresh in range(3)]
    assert reaching("forecast", as_views(*mounts), allow_tools=("save",)) == (
        [("save", {"id": 0})],
        ["ok"] * 3,
    )


def test_a_further_mount_gets_recorded_answers_and_sends_nothing(reaching):
    work = as_views((True, ("look", TOKYO)), (False, ("look", {}), ("unmarked", {})))
    assert reaching("forecast", work) == ([("look", TOKYO)], ["ok", "ok", "unrecorded"])


def test_a_canned_answer_stands_in_for_a_writer_and_does_not_allow_it(reaching):
    case = Case(answers=(Answer(tool="save", arguments=TOKYO, result=RESULT),))
    work = as_views((True, ("save", TOKYO), ("save", {})))
    assert reaching("forecast", work, cases={"forecast": (case,)}) == ([], ["ok", "withheld"])


READS = {"annotations": {"readOnlyHint": True}}


@pytest.mark.parametrize(
    ("listings", "treated_as", "advice"),
    [
        ([READS], "reader", None),
        ([READS, READS], "reader", None),
        ([READS | {"_meta": {"readOnlyHint": True}}], "reader", None),
        ([{"annotations": {"readOnlyHint": True, "destructiveHint": None}}], "reader", None),
        ([], "unmarked", None),
        ([{"annotations": "read-only"}], "unmarked", None),
        ([WRITES], "writer", None),
        ([{"annotations": {"readOnlyHint": True, "destructiveHint": True}}], "writer", None),
        ([{"annotations": {"readOnlyHint": "false"}}], "writer", "annotations.readOnlyHint: false"),
        ([{"annotations": {"readOnlyHint": 0}}], "writer", "annotations.readOnlyHint: false"),
        ([{"annotations": {"readOnlyHint": []}}], "writer", "annotations.readOnlyHint: true or false"),
        ([{"annotations": {"readOnlyHint": "true"}}], "unmarked", "annotations.readOnlyHint: true"),
        ([{"annotations": {"read_only_hint": True}}], "unmarked", "annotations.readOnlyHint: true"),
        ([{"annotations": {"destructive_hint": True}}], "writer", "annotations.destructiveHint: true"),
        ([{"annotations": {"destructiveHint": "False"}}], "unmarked", "annotations.destructiveHint: false"),
        ([{"annotations": {"open_world_hint": True}}], "unmarked", "annotations.openWorldHint: true"),
        ([READS | {"destructiveHint": True}], "writer", "annotations.destructiveHint: true"),
        ([{"_meta": {"annotations": {"readonly": False}}}], "writer", "annotations.readOnlyHint: false"),
        ([WRITES, READS], "writer", "listed twice"),
        ([READS, WRITES], "writer", "listed twice"),
        ([{}, READS], "unmarked", "listed twice"),
    ],
)
def test_a_warning_counts_however_it_is_spelt_and_a_promise_only_if_exact(listings, treated_as, advice):
    tools = [None, *({"name": "tool", **listing} for listing in listings)]
    survey = Survey(negotiation=Negotiation(revision="", transport="http", via="discover"), tools=tools)
    assert is_read_only(survey, "tool") == (treated_as == "reader")
    assert bool(why_it_may_write(survey, "tool", view_of="tool")) == (treated_as == "writer")
    told = [(name, advice in sentence) for name, sentence in misspelt_hints(tools)]
    assert told == ([("tool", True)] if advice else [])
