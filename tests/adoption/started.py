"""A server for `--start` tests: `started.py PORT HOW`. Writes its own and its child's ids to `pids`."""

import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

port, how = int(sys.argv[1]), sys.argv[2]
child = subprocess.Popen(
    ["sleep", "600"], start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
)
Path("pids.part").write_text(f"{os.getpid()} {child.pid}")
Path("pids.part").rename("pids")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        Path("asked").touch()
        if how == "dies":
            child.kill()
            print("out of memory", flush=True)
            os._exit(7)
        threading.Event().wait()


if how == "never-listens":
    signal.pause()
ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
