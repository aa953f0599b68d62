"""Installs an app from its pins, and builds it if it has a `build.sh`."""

import shutil
import sys
import tempfile
from pathlib import Path

from tests.corpus.isolation import on_loopback_only, scratch_environment
from tests.corpus.manifest import App
from tests.support.installs import installed, output_of
from tests.support.node import install_packages

_PIN_FILES = ("package.json", "package-lock.json", "requirements.txt", "build.sh")


def python_for(app: App) -> Path:
    if app.python is None:
        return Path(sys.executable)

    def fill(folder: Path) -> None:
        options = ("--yes", "--override-channels", "--channel", "conda-forge")
        output_of("micromamba", "create", *options, "--prefix", folder / "env", f"python={app.python}")

    return installed(f"python-{app.python}", [], fill) / "env/bin/python"


def install(app: App) -> Path:
    """The folder in .cache/ that holds the app's `node_modules`, its `venv` and what it built."""
    source = (app.folder / app.pins).resolve()
    pins = [source / name for name in _PIN_FILES if (source / name).exists()]
    pins += sorted(path for path in source.glob("project/**/*") if path.is_file())

    def fill(folder: Path) -> None:
        if (source / "package.json").exists():
            install_packages(source, folder)
        if (requirements := source / "requirements.txt").exists():
            output_of(python_for(app), "-m", "venv", folder / "venv")
            output_of(folder / "venv/bin/python", "-m", "pip", "install", "--no-deps", "-r", requirements)
        if (source / "project").exists():
            shutil.copytree(source / "project", folder, dirs_exist_ok=True)
        if (build := source / "build.sh").exists():
            with tempfile.TemporaryDirectory() as home:
                output_of(*on_loopback_only("sh", "-e", build), cwd=folder, env=scratch_environment(home))

    # tests/support/node.py installs its pins under the same names, so they are installed once.
    return installed("-".join(source.relative_to(Path(__file__).resolve().parents[1]).parts), pins, fill)
