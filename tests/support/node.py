"""The official SDK and example servers from npm, at the versions that tests/node pins."""

import functools
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.installs import installed, output_of

_PINS = Path(__file__).parents[1] / "node"
_PIN_FILES = ("package.json", "package-lock.json")
_EXAMPLE = "@modelcontextprotocol/server-"


def _examples_in(pins):
    packages = json.loads((pins / "package.json").read_text())["dependencies"]
    return tuple(name.removeprefix(_EXAMPLE) for name in packages if name.startswith(_EXAMPLE))


DEFAULT_EXAMPLES = _examples_in(_PINS)
"""Those that the default suite may use. Any other one installs the whole corpus."""
ALL_EXAMPLES = tuple(sorted(DEFAULT_EXAMPLES + _examples_in(_PINS / "corpus")))


def install_packages(source, folder):
    """Installs into `folder` what the lock file in `source` pins."""
    if not shutil.which("npm"):
        raise RuntimeError("These tests need Node.js 20 or later, with npm, on PATH.")
    for name in _PIN_FILES:
        shutil.copy(source / name, folder)
    output_of("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)


@functools.cache
def node_modules(*, corpus=False):
    name, source = ("node-corpus", _PINS / "corpus") if corpus else ("node", _PINS)
    pins = [source / file for file in _PIN_FILES]
    return installed(name, pins, functools.partial(install_packages, source)) / "node_modules"


@functools.cache
def modules_of(name):
    """What a folder of tests/node pins."""
    pins = [_PINS / name / file for file in _PIN_FILES]
    return installed(f"node-{name}", pins, functools.partial(install_packages, _PINS / name)) / "node_modules"


def source_map_modules():
    """Vite, its single-file plugin, React and the SARIF schema."""
    return modules_of("source-maps")


@functools.cache
def bundle(entry):
    """The script at `entry` and all that it imports from npm, as one script that is safe to inline."""
    modules = node_modules()
    return output_of(
        *(modules / ".bin" / "esbuild", entry, "--bundle", "--minify", "--format=iife", "--log-level=error"),
        env={**os.environ, "NODE_PATH": str(modules)},
    )


def _example_script(name):
    return str(node_modules(corpus=name not in DEFAULT_EXAMPLES) / f"{_EXAMPLE}{name}" / "dist" / "index.js")


def official_command(name):
    """The command that runs an official example over stdio."""
    return ("node", _example_script(name), "--stdio")


@contextmanager
def official_example(name):
    """Serves an official example over HTTP on loopback and yields its URL."""
    command = ("node", "--import", (_PINS / "loopback.mjs").as_uri(), _example_script(name))
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            said = ""
            while not (announced := process.stdout.readline()).startswith("PORT="):
                if not announced:
                    raise RuntimeError(f"The {name} example ended before it listened:\n{said}")
                said += announced
            threading.Thread(target=process.stdout.read, daemon=True).start()
            yield f"http://127.0.0.1:{announced.removeprefix('PORT=').strip()}/mcp"
        finally:
            process.kill()
