"""Runs the input `start` beside a container. The command's own --start would run inside, without npm."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mcp_app_debug.tools.action import workflow
from mcp_app_debug.tools.action.inputs import Inputs
from mcp_app_debug.tools.action.job import Job

_JOB_CONTROLS = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
_GRACE_SECONDS = 2
_LOG_BYTES = 16 * 1024


@contextmanager
def server_on_runner(inputs: Inputs, job: Job) -> Iterator[None]:
    environ = {
        name: value
        for name, value in job.environ.items()
        if name not in _JOB_CONTROLS and not name.startswith(("ACTIONS_", "MCP_APP_DEBUG_"))
    }
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            inputs.start,
            shell=True,
            env=environ,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            yield
        finally:
            _stop(server)
            if not _may_be_shapes(inputs, job):
                log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
                with workflow.group("Last output of the start command"):
                    workflow.say(log.read().decode(errors="replace"))


def _may_be_shapes(inputs: Inputs, job: Job) -> bool:
    """Under `--evidence shapes` a server's log stays out of ours. The command may choose that by itself."""
    with suppress(OSError, ValueError):
        if json.loads((inputs.report_folder / "report.json").read_bytes()).get("evidenceLevel") == "shapes":
            return True
    variable = job.environ.get("MCP_APP_DEBUG_EVIDENCE", "")
    return any("shapes" in text for text in (inputs.evidence, inputs.args, variable, inputs.config_text()))


def _stop(server: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(server.pid, number)
            server.wait(_GRACE_SECONDS)
