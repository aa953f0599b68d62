"""Writes an app's pins: `python -m tests.corpus.pin NAME [OTHER_PACKAGE...]`."""

import json
import sys
import tempfile
from pathlib import Path

from tests.corpus.install import python_for
from tests.corpus.manifest import App, load_app
from tests.support.installs import output_of

_NOT_NEEDED_TO_INSTALL = ("resolved", "license", "engines", "funding", "deprecated")


def pin_npm(app: App, others: list[str]) -> None:
    """Keeps what an existing package.json says, such as `overrides`."""
    manifest, lock_file = app.folder / "package.json", app.folder / "package-lock.json"
    if not manifest.exists():
        manifest.write_text('{\n  "private": true\n}\n')
    lock_file.unlink(missing_ok=True)
    options = ("--package-lock-only", "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund")
    output_of("npm", "install", *options, f"{app.package}@{app.version}", *others, cwd=app.folder)
    lines = [
        f"{json.dumps(path)}:{json.dumps(_essentials(entry), separators=(',', ':'))}"
        for path, entry in json.loads(lock_file.read_text())["packages"].items()
    ]
    lock_file.write_text('{"lockfileVersion":3,"requires":true,"packages":{\n' + ",\n".join(lines) + "\n}}\n")


def _essentials(entry: dict) -> dict:
    return {key: value for key, value in entry.items() if key not in _NOT_NEEDED_TO_INSTALL}


def pin_pypi(app: App, others: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output_of(python_for(app), "-m", "venv", folder)
        pip = (Path(folder, "bin/python"), "-m", "pip", "install", "--quiet", "--only-binary=:all:")
        options = ("--dry-run", "--ignore-installed", "--report", "-")
        report = json.loads(output_of(*pip, *options, f"{app.package}=={app.version}", *others))
    pins = ("{name}=={version}\n".format_map(package["metadata"]).lower() for package in report["install"])
    (app.folder / "requirements.txt").write_text("".join(sorted(pins)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    chosen = load_app(sys.argv[1])
    (pin_npm if chosen.registry == "npm" else pin_pypi)(chosen, sys.argv[2:])
