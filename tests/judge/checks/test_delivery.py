"""The check delivery."""

from tests.judge.evidence import (
    evidence,
    late_mount,
    mount,
    outcome,
    picture,
    troubles,
    wanted,
)


def test_a_late_delivery_fails_only_twice_in_a_row():
    broken = mount(screen=picture())
    assert "late-again" in wanted(evidence(further={"late": broken}))
    assert troubles(further={"late": broken, "late-again": mount()}) == {}
    assert troubles(further={"late": broken, "late-again": broken}) == {"delivery": "FAIL"}


def test_a_view_that_is_lost_without_structured_content_is_told_from_a_harmless_loading_line():
    loading = picture("Loading…")

    def said_of(scenario):
        further = late_mount(loading) | {scenario: mount(screen=loading)}
        (problem,) = outcome("delivery", further=further).problems
        return problem.seen, problem.status

    lost = 'Where a host drops structuredContent, the view never shows its result, only "Loading…".'
    assert said_of("no-structured") == (lost, "INFO")
    assert said_of("cancelled") == ('After a cancellation the view still shows "Loading…".', "INFO")
