"""The check layout."""

import pytest

from mcp_app_debug.evidence.artifacts.layout import Flaw, Layout, Narrow
from mcp_app_debug.evidence.controls import Control, Controls, Obstacle
from mcp_app_debug.evidence.observation import (
    PageError,
)
from mcp_app_debug.evidence.paths import Action, Visit
from mcp_app_debug.evidence.screen import Screen
from tests.judge.checks.builders import exploring, save, sized
from tests.judge.evidence import (
    beside_spec,
    evidence,
    mount,
    outcome,
    picture,
)


@pytest.mark.parametrize(("crashed_at", "status"), [(1, "SKIP"), (2, "WARN")])
def test_cut_off_text_follows_only_from_a_crash_on_the_way_to_it(crashed_at, status):
    parts = exploring(save(), save(), fate="used")
    explored = parts["further"]["explore"]
    flaw = Flaw(kind="clipped", key="clipped p", element="p", text="Track it")
    explored.visits[1].artifacts[Layout] = Layout((flaw,))
    explored.visits.append(Visit(path=(Action(moves=(), says="Sort"),)))
    explored.errors.append(PageError(name="TypeError", message="no", phase="use", visit=crashed_at))
    parts["main"].artifacts[Layout] = Layout()
    assert outcome("layout", **parts).status == status


@pytest.mark.parametrize(
    ("height", "reach", "status"), [(150, 170, "PASS"), (150, 171, "WARN"), (400, 2000, "PASS")]
)
def test_a_frame_that_keeps_its_first_height_over_hidden_content_is_a_warning(height, reach, status):
    assert outcome("layout", main=mount(sized(height, height, height, reach=reach))).status == status


def test_the_texts_that_one_screen_crushes_are_one_warning():
    crushed = [Flaw(kind="crushed", key=f"crushed {tag}", element=tag, text="Open") for tag in "abi"]
    clipped = Flaw(kind="clipped", key="clipped p", element="p", text="Track it")
    found = outcome("layout", main=mount(Layout((*crushed, clipped))))
    assert [problem.element for problem in found.problems] == ["a", "p"]
    assert "So is other text" in found.detail


@pytest.mark.parametrize(("text", "status"), [("Save", "PASS"), ("Track it", "WARN")])
def test_the_label_of_a_control_that_is_cut_off_is_left_to_the_check_of_controls(text, status):
    edge = Obstacle(kind="edge", element="main")
    button = Control(key="save", place="1", role="button", name="Save", selector="button", obstacle=edge)
    flaw = Flaw(kind="clipped", key="clipped p", element="p", text=text, other="main")
    assert outcome("layout", main=mount(Layout((flaw,)), Controls(controls=(button,)))).status == status


def cut_off(text, by="main"):
    return Flaw(kind="clipped", key=f"clipped {text}", element="p", text=text, other=by)


def test_the_texts_that_one_edge_cuts_are_one_warning():
    found = outcome("layout", main=mount(Layout((cut_off("A"), cut_off("B"), cut_off("C", by="nav")))))
    assert [problem.key for problem in found.problems] == ["clipped A", "clipped C"]


def test_a_cut_at_a_phones_width_is_one_warning_that_names_the_hosts_which_are_that_narrow():
    layout = Layout((cut_off("Reset"),))
    wide = evidence(main=mount(Narrow(picture("Tokyo", width=320), layout, Controls())))
    narrow = beside_spec(wide, profile="claude-ios", main=mount(layout))
    assert outcome("layout", narrow.lead).detail.endswith("main. Also under claude-ios.")
    assert outcome("layout", narrow).problems == ()


@pytest.mark.parametrize(("width", "status"), [(267, "INFO"), (320, "WARN")])
def test_a_cut_in_a_frame_that_is_narrower_than_any_phone_is_only_noted(width, status):
    seen = mount(Layout((cut_off("Reset"),)), screen=picture("Tokyo", "21 °C", width=width))
    assert outcome("layout", beside_spec(evidence(), profile="vscode", main=seen)).status == status


@pytest.mark.parametrize(
    ("texts_then", "flaws_then", "status"),
    [(("Rent is due",), (), "PASS"), (("Rent is due",), (cut_off("Rent"),), "WARN"), (("Help",), (), "WARN")],
    ids=["unfolded", "still cut off", "another page"],
)
def test_text_that_a_click_unfolds_is_not_cut_off(texts_then, flaws_then, status):
    parts = exploring(save(), save(), fate="used")
    parts["main"].artifacts[Layout] = Layout((cut_off("Rent"),))
    then = parts["further"]["explore"].visits[1]
    then.artifacts.update({Screen: picture(*texts_then), Layout: Layout(flaws_then)})
    assert outcome("layout", **parts).status == status
