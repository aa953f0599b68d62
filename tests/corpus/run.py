"""Runs the gate on real apps and prints a table: `python -m tests.corpus.run --out DIR`."""

import argparse
import shutil
import sys
from pathlib import Path

from tests.corpus import first_run
from tests.corpus.first_run import Score
from tests.corpus.install import install
from tests.corpus.manifest import SETS, App, app_names, load_app
from tests.corpus.outcome import TABLE_HEAD, run_gate
from tests.corpus.visit import visit
from tests.support.command import COMMAND


def main(words: list[str]) -> int:
    """Exits 1 if the gate disagrees with a label."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Arguments after -- go to the gate.")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="folders of tests/corpus/apps (default: all)"
    )
    parser.add_argument("--set", action="append", choices=SETS, help="only the apps of this set")
    parser.add_argument("--out", type=Path, default=Path("out"), help="gets a folder for each app")
    parser.add_argument("--command", default=COMMAND, help="the mcp-app-debug to run")
    parser.add_argument("--install", action="store_true", help="only install and build")
    parser.add_argument("--first-run", action="store_true", help="with no cases; scores each app")
    parser.add_argument("--save-evidence", action="store_true", help="in each app's folder")
    parser.add_argument("--pictures", action="store_true", help="only save pictures and errors")
    parser.add_argument("--profile", default="spec", help="the hosts for --pictures, with commas")
    parser.add_argument("--tool", action="append", help="only this tool's --pictures")
    parser.add_argument("--wait", type=float, default=4, help="seconds before each of --pictures")
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:split])
    if unknown := set(options.names) - set(app_names()):
        parser.error(f"tests/corpus/apps has no {', '.join(sorted(unknown))}")
    if not (command := shutil.which(options.command)):
        parser.error(f"{options.command} is not a program")
    sets = options.set or SETS
    apps = [app for app in map(load_app, options.names or app_names()) if app.set in sets]

    if options.install:
        for app in apps:
            print(install(app), flush=True)
        return 0
    if options.pictures:
        pictures = {
            "profiles": options.profile.split(","),
            "only": options.tool or [],
            "seconds": options.wait,
        }
        return 2 if any([visit(app, options.out / app.name, pictures=pictures) for app in apps]) else 0  # noqa: C419
    gate = {"command": str(Path(command).absolute()), "arguments": words[split + 1 :]}
    if options.first_run:
        return _first_runs(apps, options.out, gate)
    print(TABLE_HEAD, flush=True)
    agreed = True
    for app in apps:
        out, arguments = options.out / app.name, list(gate["arguments"])
        if options.save_evidence:
            arguments += ["--save-evidence", str(out.resolve() / "evidence")]
        outcome = run_gate(app, out, command=gate["command"], arguments=arguments)
        print(outcome.row(), flush=True)
        agreed &= not outcome.disagreements()
    return 0 if agreed else 1


def _first_runs(apps: list[App], out: Path, gate: dict) -> int:
    """Exits 1 if an app is wrongly passed or blocked."""
    print(first_run.TABLE_HEAD, flush=True)
    scores = []
    for app in apps:
        outcome = run_gate(app, out / app.name, first_run=True, **gate)
        (out / app.name / "review.md").write_text(first_run.review(outcome))
        print(first_run.row(outcome), flush=True)
        scores.append(first_run.score(outcome))
    print("\n" + ", ".join(f"{score.value}: {scores.count(score)}" for score in Score))
    return 1 if {Score.WRONGLY_BLOCKED, Score.WRONGLY_PASSED} & set(scores) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
