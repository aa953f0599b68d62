"""Neither other mounts, nor the network, nor our own hurry makes a verdict."""

import pytest

from mcp_app_debug.gather.browser.chromium import Chromium
from tests.end_to_end.fixture import ORIGIN, Fixture, declares, serving
from tests.end_to_end.outcome import MORE_MOUNTS, app_of, assert_judged, each, finding, gate

pytestmark = pytest.mark.xdist_group("no-chance")
_MAP = "<p>Tokyo, from above.</p><script>setTimeout(() => parent.postMessage(120, '*'), 1500)</script>"


def _slow_script(name, path, **judged):
    own_origin = declares(resourceDomains=[ORIGIN])
    return Fixture(name, "waiting/slow-script", {"script": ORIGIN + path}, own_origin, **judged)


def _nested(name, path, **judged):
    return Fixture(
        name, "waiting/nested-frame", {"page": ORIGIN + path}, declares(frameDomains=[ORIGIN]), **judged
    )


FIXTURES = (
    _slow_script("slow-script", "/slow.js", warns="ui-initialize", says=r"/slow\.js"),
    _slow_script("slower-script", "/slower.js", warns="ui-initialize", says=r"/slower\.js"),
    _nested("shut-frame", "/silent", fails="paints", says="blank"),
    _nested("late-frame", "/map"),
    Fixture("hides-itself", "waiting/hides-itself", {"then": ""}),
)
BREAKS_LATER = Fixture("breaks-later", "waiting/hides-itself", {"then": "bridge.input.place.name;"})
TORRENT = Fixture("torrent", "waiting/torrent")


@pytest.fixture(scope="module")
def run():
    with serving([*FIXTURES, BREAKS_LATER, TORRENT]) as (server, url):
        server.add_route("/slow.js", "", "text/javascript", seconds=4)
        server.add_route("/slower.js", "", "text/javascript", seconds=6)
        server.add_route("/silent", "<p>Tokyo, from above.</p>", "text/html")
        server.add_route("/map", _MAP, "text/html")
        return gate(url, timeout=8)


@each(FIXTURES)
def test_a_view_is_judged_as_its_users_meet_it(run, fixture):
    assert_judged(run, fixture)
    assert app_of(run, fixture.name).drawn == (fixture.fails is None)


def test_a_timer_that_throws_is_still_run_early(run):
    assert finding(run, "breaks-later", "no-crash").status == "FAIL"


def test_a_view_that_posts_without_end_fails_alone(run):
    assert run.verdict == "APP-FAULT"
    assert "flooded the browser with messages" in finding(run, "torrent", "no-crash").detail


def test_a_tab_that_draws_nothing_is_not_held_against_the_view(monkeypatch):
    take_page, tabs = Chromium.take_page, []

    async def take_page_and_hide_the_first(chromium, around=None):
        tabs.append(await take_page(chromium, around))
        if len(tabs) == 1:
            await tabs[0].page.evaluate("document.getElementById('stage').style.visibility = 'hidden'")
        return tabs[-1]

    monkeypatch.setattr(Chromium, "take_page", take_page_and_hide_the_first)
    healthy = Fixture("healthy")
    with serving([healthy]) as (_, url):
        run = gate(url)
    assert_judged(run, healthy)
    assert app_of(run, "healthy").drawn


def test_exploration_leaves_a_renderer_before_its_garbage_counts_as_the_views_memory(monkeypatch):
    monkeypatch.setenv("MCP_APP_DEBUG_MAX_VIEW_MEMORY_MIB", "450")
    with serving([Fixture("heavy", "waiting/heavy")]) as (_, url):
        run = gate(url, explore=24, skip=MORE_MOUNTS)
    assert finding(run, "heavy", "no-crash").status == "PASS"
    (explored,) = [mount for mount in app_of(run, "heavy").mounts if mount.scenario == "explore"]
    assert len({entry.payload for entry in explored.log if entry.payload.startswith("site ")}) > 1
