"""An app's handshakes under each profile, on one time scale."""

from __future__ import annotations

from dataclasses import dataclass

from mcp_app_debug.run import AppRun, Milestone


@dataclass(frozen=True)
class Timeline:
    labels: list[str]
    rows: dict[str, dict[str, Milestone]]
    """By profile, then by label."""
    span_ms: float

    def percent(self, at_ms: float) -> float:
        return round(100 * min(max(at_ms / self.span_ms, 0), 1), 1)

    @staticmethod
    def missed(milestone: Milestone) -> bool:
        deadline = milestone.deadline_ms
        return deadline is not None and (milestone.at_ms is None or milestone.at_ms > deadline)


def timeline_of(app: AppRun) -> Timeline | None:
    rows = {
        mount.profile: {milestone.label: milestone for milestone in mount.timeline}
        for mount in app.mounts
        if mount.scenario == "main" and mount.timeline
    }
    if not rows:
        return None
    milestones = [milestone for row in rows.values() for milestone in row.values()]
    # A deadline is on the scale only once it is missed: beside one, a quick handshake is a single dot.
    times = [milestone.at_ms or 0 for milestone in milestones]
    times += [milestone.deadline_ms or 0 for milestone in milestones if Timeline.missed(milestone)]
    return Timeline(list(dict.fromkeys(milestone.label for milestone in milestones)), rows, max(1, *times))
