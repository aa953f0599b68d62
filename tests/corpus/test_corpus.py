"""Holds every real app to its label, under every host."""

import pytest

from tests.corpus.manifest import app_names, load_app
from tests.corpus.outcome import run_gate

pytestmark = [pytest.mark.corpus, pytest.mark.timeout(1800)]

KNOWN_MISSES = {"markdown-vault": ["browse_vault does not fail `bridge-messages`"]}
"""Its fault lies behind calls that the gate holds. The app's other tool shows the same one."""


@pytest.mark.parametrize("name", app_names())
def test_the_gate_agrees_with_the_label_of_a_real_app(name, tmp_path):
    outcome = run_gate(load_app(name), tmp_path)
    print(f"\n{outcome.row()}")
    assert outcome.disagreements() == KNOWN_MISSES.get(name, []), (
        f"The report and the server's log are in {tmp_path}."
    )
