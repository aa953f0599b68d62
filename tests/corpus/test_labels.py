"""The corpus's own data is whole, and a wrong verdict does not agree with a label."""

import pytest

from tests.corpus.manifest import View, app_names, load_app
from tests.corpus.outcome import Outcome

WORKS = {"label": "works"}
NOT_IN_GOOSE = {"label": "works", "breaks_under": {"goose": "No workers."}}
BROKEN = {"label": "broken", "check": "csp", "why": "It needs eval."}
UNSEEN = {"label": "unseen", "why": "It needs an account."}


def test_every_app_has_a_label_and_pins_its_version_without_a_host():
    for app in map(load_app, app_names()):
        pins = app.folder / app.pins / ("package-lock.json" if app.registry == "npm" else "requirements.txt")
        assert app.views, app.name
        assert app.version in pins.read_text(), app.name
        assert '"resolved"' not in pins.read_text(), app.name


@pytest.mark.parametrize(
    ("label", "exit_code", "drawn", "block", "wrong"),
    [
        (WORKS, 0, True, None, []),
        (WORKS, 2, False, None, ["the exit code should be 0", "show is not drawn"]),
        (WORKS, 1, True, ("csp", "goose"), ["the exit code should be 0", "show is blocked by `csp`"]),
        (NOT_IN_GOOSE, 1, True, ("csp", "goose"), []),
        (NOT_IN_GOOSE, 1, True, ("csp", "vscode"), ["show is blocked by `csp`"]),
        (BROKEN, 1, False, ("csp", "spec"), []),
        (BROKEN, 1, True, ("csp", "spec"), ["show counts as drawn"]),
        (BROKEN, 1, False, ("sizing", "spec"), ["show does not fail `csp`"]),
        ({**BROKEN, "on_first_screen": False}, 1, True, ("csp", "spec"), []),
        ({**BROKEN, "on_first_screen": False}, 1, False, ("csp", "spec"), []),
        (UNSEEN, 2, False, None, []),
        (UNSEEN, 0, True, None, ["the exit code should be 2", "show counts as drawn"]),
    ],
)
def test_a_report_is_held_to_the_label(label, exit_code, drawn, block, wrong):
    app = load_app("threejs").model_copy(update={"views": [View(tool="show", picture="A view.", **label)]})
    findings = [{"check": block[0], "profile": block[1], "status": "FAIL", "blocking": True}] if block else []
    report = {"apps": [{"tool": "show", "drawn": drawn, "findings": findings}]}
    assert Outcome(app, exit_code, report).disagreements() == wrong
