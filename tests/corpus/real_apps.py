"""Serves an app of the first set on this machine's loopback, for tests that run the gate in process."""

import os
import socket
import subprocess
from contextlib import contextmanager

from tests.corpus.install import install
from tests.corpus.manifest import load_app
from tests.support.node import official_example

NEEDS_EVAL = "threejs"


def serving(name):
    """A context manager that yields the app's URL."""
    return _fastmcp() if name == "fastmcp" else official_example(name)


@contextmanager
def _fastmcp():
    app = load_app("fastmcp")
    python = install(app) / "venv/bin/python"
    # The socket listens before the server starts, so an early request waits for it.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = (python, "-P", app.folder / "server.py", str(listener.fileno()))
        environment = {**os.environ, **app.server.env}
        with subprocess.Popen(command, pass_fds=[listener.fileno()], env=environment) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            finally:
                process.kill()
