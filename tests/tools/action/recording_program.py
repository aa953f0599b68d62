"""Stands in for `docker` and `uv`, and for the Python that `uv venv` makes. Records how it was called."""

import json
import os
import signal
import sys
from pathlib import Path

called_as = Path(sys.argv[0])
verb = "gate" if called_as.name == "python" and "mcp_app_debug" in sys.argv else sys.argv[1]
with Path(os.environ["RECORD"]).open("a") as record:
    call = {"program": called_as.name, "arguments": sys.argv[1:], "environ": dict(os.environ)}
    print(json.dumps(call), file=record)

if verb in os.environ.get("REFUSE", "").split():
    sys.exit(125)
if verb == "venv":
    python = Path(sys.argv[-1], "bin/python")
    python.parent.mkdir(parents=True)
    python.symlink_to(called_as)
if verb in ("run", "gate"):
    if pipe := os.environ.get("AWAIT_PIPE"):
        print("read", Path(pipe).read_text())
    if os.environ.get("AWAIT_SIGNAL"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        print("waiting", flush=True)
        print("received", signal.sigwait([signal.SIGTERM]).name)
    for path in map(Path, os.environ.get("WRITE", "").split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(os.environ.get("WRITTEN", "written"))
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as output:
        output.write("conclusion=success\nexit-code=0\n")
    sys.exit(int(os.environ.get("EXIT_CODE", 0)))
