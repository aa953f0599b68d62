"""Plants each kind of fault in real apps and counts how many the gate catches."""

import functools
from contextlib import ExitStack

import pytest

from mcp_app_debug.baseline import Baseline
from tests.corpus import real_apps
from tests.corpus.mutations import MUTATIONS
from tests.corpus.proxy import Proxy
from tests.scenarios.outcome import gate

pytestmark = pytest.mark.corpus

TRAITS = {
    "basic-react": {"draws the result", "has a button", "calls a tool"},
    "budget-allocator": {"draws the result", "draws structuredContent", "has an outputSchema"},
    "system-monitor": {
        *("draws the result", "draws structuredContent", "has an outputSchema"),
        *("has a button", "calls a tool", "has an app-only tool"),
    },
    "fastmcp": {"draws the result", "draws structuredContent"},
}
PLANTINGS = [
    (app, mutation)
    for app, traits in TRAITS.items()
    for mutation in MUTATIONS
    if mutation.needs in {None, *traits}
]


def through_proxy(upstream, change, **options):
    with Proxy(upstream, change).serving() as url:
        return gate(url, **{"profiles": ("spec",), **options})


def complaints(run):
    cells = [cell for app in run.apps for cell in app.findings if cell.status in ("FAIL", "WARN")]
    return {(cell.check, cell.status.value, cell.detail): cell for cell in cells}


@pytest.fixture(scope="module")
def original():
    """Gives an app's URL, and its run through a proxy that changes nothing."""
    with ExitStack() as servers:

        @functools.cache
        def start(app):
            url = servers.enter_context(real_apps.serving(app))
            return url, through_proxy(url, lambda *_: None)

        yield start


@pytest.fixture(scope="module")
def tally():
    outcomes = []
    yield outcomes
    caught = len(outcomes) - outcomes.count("missed")
    print(
        f"\n\n{caught} of {len(outcomes)} planted faults caught ({caught / len(outcomes):.0%}): "
        f"{outcomes.count('FAIL')} as a FAIL and {outcomes.count('WARN')} as a WARN."
    )


@pytest.mark.parametrize(
    ("app", "mutation"),
    PLANTINGS,
    ids=[f"{app}: {mutation.name}" for app, mutation in PLANTINGS],
)
def test_a_planted_fault_is_caught_by_its_own_check(app, mutation, original, tally):
    tally.append("missed")
    url, before = original(app)
    assert before.verdict == "APP-OK", before.headline
    options = dict(mutation.options)
    if mutation.earlier_uri:
        pins = dict(before.tool_pins)
        tool = before.apps[0].tool
        pins[tool] = pins[tool].model_copy(update={"resource_uri": mutation.earlier_uri})
        options["baseline"] = Baseline(tools=pins)
    known = complaints(before)
    new = [
        cell
        for key, cell in complaints(through_proxy(url, mutation.apply, **options)).items()
        if key not in known
    ]
    roots = [cell for cell in new if not cell.caused_by]
    answers = {cell.status.value for cell in roots if cell.check in mutation.checks}
    assert answers & set(mutation.statuses), [(cell.check, cell.status.value, cell.detail) for cell in new]
    tally[-1] = min(answers)
