"""Apps that other people wrote, served on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.installs import installed, output_of
from tests.support.node import ALL_EXAMPLES, official_example

HERE = Path(__file__).parent
FASTMCP = "fastmcp"
REAL_APPS = (*ALL_EXAMPLES, FASTMCP)
NEEDS_EVAL = "threejs"


def serving(name):
    """A context manager that yields the app's URL."""
    return _fastmcp() if name == FASTMCP else official_example(name)


@contextmanager
def _fastmcp():
    pins = HERE / "fastmcp-requirements.txt"

    def install(folder):
        output_of(sys.executable, "-m", "venv", folder)
        output_of(folder / "bin/python", "-m", "pip", "install", "--no-deps", "-r", pins)

    python = installed(FASTMCP, [pins], install) / "bin/python"
    # The socket listens before the server starts, so an early request waits for it.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = (python, "-P", HERE / "fastmcp_server.py", str(listener.fileno()))
        environment = {**os.environ, "PREFAB_BUNDLED_RENDERER": "1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
        with subprocess.Popen(command, pass_fds=[listener.fileno()], env=environment) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            finally:
                process.kill()
