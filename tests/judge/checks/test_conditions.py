"""The check conditions."""

import pytest

from mcp_app_debug.evidence.artifacts.layout import Layout
from mcp_app_debug.evidence.artifacts.lifecycle import (
    ContextUpdate,
    Fullscreen,
    Ping,
    Remount,
    Remounts,
    Teardown,
    ThemeSwitch,
)
from mcp_app_debug.evidence.controls import Controls
from mcp_app_debug.evidence.observation import PageError
from mcp_app_debug.evidence.scenarios import CONDITIONS
from tests.judge.checks.builders import exploring, save
from tests.judge.evidence import HEALTHY, evidence, mount, outcome, picture, wanted

PHONE, LONG, _, _ = (shared.name for shared in CONDITIONS)
THROWN = [PageError(name="TypeError", message="x is not a function")]
LIGHT, DARK = picture("Tokyo", "21 °C", tone=255), picture("Tokyo", "21 °C", tone=20)


def test_conditions_are_mounted_alone_only_to_name_a_cause():
    assert not wanted(evidence(further={PHONE: mount()})) & {"phone", "de-DE", "far-zone"}
    assert wanted(evidence(further={PHONE: mount(errors=THROWN)})) >= {"phone", "de-DE", "far-zone"}
    alone = {"phone": mount(), "de-DE": mount(errors=THROWN), "far-zone": mount()}
    found = outcome("conditions", further={PHONE: mount(errors=THROWN), **alone})
    assert (found.status, len(found.problems)) == ("FAIL", 1)
    assert "locale de-DE:" in found.detail and "TypeError: x is not a function" in found.detail
    assert 'locale = "de-DE"' in found.problems[0].paste


def test_no_condition_is_blamed_for_a_crash_that_does_not_recur_or_that_the_main_mount_has():
    assert outcome("conditions", further={PHONE: mount(errors=THROWN), "phone": mount()}).status == "PASS"
    everywhere = dict.fromkeys((PHONE, "phone"), mount(errors=THROWN))
    assert outcome("conditions", main=mount(errors=THROWN), further=everywhere).status == "PASS"


def twice_in_the_dark(*artifacts):
    return {"further": dict.fromkeys(("dark", "dark-again"), mount(*artifacts, screen=DARK))}


def remounted(reason, after, **more):
    remount = Remount(visit=1, reason=reason, before=picture("Order A-1"), after=after, **more)
    return exploring(save(), save(), Remounts((remount,)), fate="used")


@pytest.mark.parametrize(
    ("parts", "status", "said"),
    [
        (
            {
                "main": mount(screen=LIGHT),
                "further": dict.fromkeys((LONG, "other-os-theme"), mount(screen=DARK)),
            },
            "INFO",
            "system's theme",
        ),
        (
            {
                "main": mount(screen=DARK),
                "further": dict.fromkeys((LONG, "other-os-theme"), mount(screen=DARK)),
            },
            "PASS",
            "",
        ),
        (twice_in_the_dark(ContextUpdate(DARK, LIGHT)), "WARN", "is light instead of dark"),
        (twice_in_the_dark(ContextUpdate(DARK, picture("Tokyo", "22 °C", tone=20))), "PASS", ""),
        (
            twice_in_the_dark(Fullscreen(screen=DARK, layout=Layout(), controls=Controls(), back=picture())),
            "FAIL",
            "inline again",
        ),
        (twice_in_the_dark(Ping(answered=False)), "INFO", "never answers ping"),
        ({"main": mount(Teardown(answered=False))}, "WARN", "never answers ui/resource-teardown"),
        ({"further": {"dark": mount(screen=DARK), "late": mount(ThemeSwitch(LIGHT))}}, "WARN", "starts dark"),
        (remounted("opened an item", HEALTHY), "WARN", "open item is lost"),
        (remounted("opened an item", picture("Tokyo", "22 °C")), "WARN", "open item is lost"),
        (remounted("saved its state", picture("22 °C", "Tokyo")), "PASS", ""),
        (remounted("opened an item", picture("Order A-1")), "PASS", ""),
        (remounted("used storage", HEALTHY), "PASS", ""),
        (remounted("used storage", picture()), "FAIL", "blank"),
        (remounted("sent a form", HEALTHY, offers_it_again=True), "WARN", "offered again"),
    ],
)
def test_each_condition_has_the_status_of_its_harm(parts, status, said):
    found = outcome("conditions", **parts)
    assert (found.status, said in found.detail) == (status, True), found.detail
