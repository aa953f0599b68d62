"""Whether a view's new message says that something was done."""

import pytest

from mcp_app_debug.evidence.artifacts.trials import Sight
from mcp_app_debug.evidence.controls import Controls
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.evidence.success_words import claims_success


def sight(*texts, labels=(), passing=()):
    return Sight(screen=Screen(texts=(*texts, *labels), labels=labels), controls=Controls(), passing=passing)


BEFORE = sight("Saved notes", "No note is open.")


@pytest.mark.parametrize("text", ["Saved.", "Your note was added", "Thank you!", "✓ Sent successfully"])
def test_a_message_or_a_toast_claims_it(text):
    assert claims_success(sight(*BEFORE.screen.texts, text), BEFORE)
    assert claims_success(sight(*BEFORE.screen.texts, passing=(text,)), BEFORE)


@pytest.mark.parametrize(
    "text",
    ["Not saved.", "It couldn't be saved", "Nothing was sent", "Saved locally", "Unsaved", "Gespeichert"],
)
def test_a_doubt_or_another_language_does_not(text):
    assert not claims_success(sight(*BEFORE.screen.texts, text), BEFORE)


def test_neither_does_a_button_or_what_was_there_before():
    assert not claims_success(sight(*BEFORE.screen.texts, labels=("Done",)), BEFORE)
