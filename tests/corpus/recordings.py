"""Records real apps and compares each with its own recording: `python -m tests.corpus.recordings`."""

import argparse
import sys
from pathlib import Path

from mcp_app_debug.evidence.release import file_name
from mcp_app_debug.scanning.releases.recording_folder import drafted_recording, read_recording
from tests.corpus.manifest import app_names, load_app
from tests.corpus.outcome import run_gate

CHECKS = ("changes", "version-skew", "weight")
_ONLY_COMPARE = (
    "--no-video",
    "--skip=delivery,theme-contrast,shows-result,accessibility,layout,multi-instance-isolation",
)


def touch(folder: Path) -> None:
    """Adds a comment to each recorded view, so that the gate has to mount both and look."""
    recording, files = read_recording(folder)
    apps = []
    for app in recording.apps:
        html = files[app.file] + b"<!-- another build -->"
        files[name := file_name(html, "text/html")] = html
        apps.append(app.model_copy(update={"file": name}))
    with drafted_recording(folder, recording.model_copy(update={"apps": tuple(apps)}), files) as replace:
        replace()


def main(words: list[str]) -> int:
    """Exits 1 if any comparison fails or warns, or compares nothing."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Arguments after -- go to the gate.")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="folders of tests/corpus/apps (default: all)"
    )
    parser.add_argument("--runs", type=int, default=10, help="comparisons for each app (default: 10)")
    parser.add_argument("--touch", action="store_true", help=touch.__doc__)
    parser.add_argument("--out", type=Path, default=Path("out"), help="a recording that is here is used")
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:split])
    differed = 0
    for app in map(load_app, options.names or app_names()):
        extra = ["--profile", app.profile.replace("all", "spec"), *_ONLY_COMPARE, *words[split + 1 :]]
        folder = (options.out / app.name / "recording").resolve()
        if not folder.exists():
            run_gate(app, options.out / app.name / "recorded", arguments=[*extra, "--record", str(folder)])
        if not folder.exists():
            print(f"{app.name}: no view was drawn, so nothing was recorded", flush=True)
            continue
        if options.touch:
            touch(folder)
        for number in range(1, options.runs + 1):
            out = options.out / app.name / str(number)
            outcome = run_gate(app, out, arguments=[*extra, "--against", str(folder)])
            cells = [it for view in outcome.views for it in view["findings"] if it["check"] in CHECKS]
            wrong = [f"{it['check']}: {it['detail']}" for it in cells if it["status"] in ("FAIL", "WARN")]
            passed = sum(it["status"] == "PASS" for it in cells)
            seconds = outcome.report.get("durationMs", 0) / 1000
            print(
                f"{app.name} {number}: {passed} of {len(cells)} pass, {seconds:.0f} s",
                *wrong,
                sep="\n  ",
                flush=True,
            )
            differed += bool(wrong or not passed)
    return 1 if differed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
