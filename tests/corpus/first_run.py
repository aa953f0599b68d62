"""Scores a run that had no cases against the app's labels, and lists what someone must look at."""

from collections.abc import Iterator
from enum import Enum

from tests.corpus.manifest import View
from tests.corpus.outcome import Outcome, blocked_by, fails_its_check

TABLE_HEAD = "| App | Exit | Score | Warnings | Views that are not right |\n|---|---|---|---|---|"


class Score(Enum):
    """From worst to best. An app gets the worst score of its views."""

    WRONGLY_BLOCKED = "wrongly blocked"
    WRONGLY_PASSED = "wrongly passed"
    NO_VERDICT = "no verdict"
    RIGHT = "right verdict"


def score(outcome: Outcome) -> Score:
    found = {score for score, _ in _misses(outcome)}
    return next((score for score in Score if score in found), Score.RIGHT)


def row(outcome: Outcome) -> str:
    misses = "; ".join(text for _, text in _misses(outcome))
    cells = (outcome.app.name, outcome.exit_code, score(outcome).value, len(_warnings(outcome)), misses)
    return f"| {' | '.join(map(str, cells))} |"


def review(outcome: Outcome) -> str:
    """Each view's picture, to confirm the score by, and each warning, with a box for its label."""
    lines = [f"# {outcome.app.name}: {score(outcome).value}", ""]
    for view in outcome.views:
        picture = next(
            (mount["picture"]["file"] for mount in view["mounts"] if mount["picture"]), "no picture"
        )
        lines.append(f"- {view['tool']}, {'drawn' if view['drawn'] else 'not drawn'}: {picture}")
    lines += ["", "Tick each warning that is worth a maintainer's time.", ""]
    lines += [f"- [ ] {warning}" for warning in _warnings(outcome)]
    return "\n".join(lines) + "\n"


def _misses(outcome: Outcome) -> Iterator[tuple[Score, str]]:
    if not outcome.views:
        yield Score.NO_VERDICT, "no view was judged"
        return
    for label in outcome.app.views:
        views = [view for view in outcome.views if view["tool"] == label.tool]
        if not views and label.label != "unseen":
            yield Score.NO_VERDICT, f"{label.tool} was not judged"
        for view in views:
            if miss := _miss(label, view):
                yield miss[0], f"{label.tool} {miss[1]}"


def _miss(label: View, view: dict) -> tuple[Score, str] | None:
    is_caught = label.label == "broken" and fails_its_check(label, view)
    if not is_caught and (blocks := blocked_by(label, view)):
        return Score.WRONGLY_BLOCKED, f"is blocked by {blocks}"
    if view["drawn"]:
        if label.label == "broken" and not is_caught:
            return Score.WRONGLY_PASSED, f"does not fail `{label.check}`"
        can_be_shown = label.label == "works" or not label.on_first_screen
        if not (can_be_shown and _got_real_data(label, view)):
            return Score.WRONGLY_PASSED, "counts as drawn on an error or empty screen"
    elif not is_caught and label.label != "unseen":
        has_case = any(finding.get("paste") for finding in view["findings"])
        return Score.NO_VERDICT, f"is not drawn, and gets {'a' if has_case else 'no'} case"
    return None


def _got_real_data(label: View, view: dict) -> bool:
    log = [entry for mount in view["mounts"] if mount["scenario"] == "main" for entry in mount["log"]]
    sent = "".join(entry["payload"] for entry in log if entry["direction"] == "host>view")
    return not label.real_data or any(text in sent for text in label.real_data)


def _warnings(outcome: Outcome) -> list[str]:
    """One line for each problem that warns and is a root cause, however many views and hosts have it."""
    places: dict[tuple[str, str], dict[str, None]] = {}
    first_words: dict[tuple[str, str, str], str] = {}
    for view in outcome.views:
        for finding in view["findings"]:
            if finding["status"] != "WARN" or finding.get("causedBy"):
                continue
            # Each host words one problem with its own sizes.
            problems = [
                first_words.setdefault((view["tool"], finding["check"], it["fingerprint"]), it["seen"])
                for it in finding.get("problems", ())
                if it["status"] == "WARN"
            ]
            for seen in problems or [finding["detail"]]:
                places.setdefault((finding["check"], " ".join(seen.split())), {})[str(view["tool"])] = None
    return [f"`{check}` ({', '.join(tools)}): {seen}" for (check, seen), tools in places.items()]
