"""--watch, on a stdio server that reads its view from the folder being edited."""

import signal
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from tests.support.app_server import AppServer, forecast, stdio_command, view
from tests.support.command import COMMAND, clean_environment

pytestmark = pytest.mark.usefixtures("project")


def server_of(folder):
    Path(folder, "views/started.log").write_text("up")  # As a build would, beside what is edited.
    server = AppServer()
    for name in ("steady", "edited"):
        server.add_app(name, Path(folder, f"views/{name}.html").read_text())
    return server


def server_with_a_log(folder):
    def logged(arguments):
        Path(folder, "calls.log").write_text(str(arguments))
        return forecast(arguments)

    server = AppServer()
    server.add_app("forecast", result=logged)
    return server


@contextmanager
def watching(factory, folder):
    """Gives a function that returns the next run's output."""
    options = ("--watch=.", "--report-dir=out", "--no-video", "--no-interact", "--jobs=1", "--stdio", "--")
    command = [COMMAND, *options, *stdio_command(factory, folder=str(folder))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background job ignores Ctrl-C, and so would its children.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, env=clean_environment(), preexec_fn=hear_ctrl_c, **pipes) as process:

        def next_run():
            lines = []
            for line in process.stdout:
                if line.startswith("Watching"):
                    break
                lines.append(line)
            return "".join(lines)

        try:
            yield next_run
        finally:
            process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert (process.returncode, rest) == (0, "")


def test_an_edit_runs_again_failing_views_first_and_says_what_broke_and_was_mended(project):
    Path("views").mkdir()
    for name in ("steady", "edited"):
        Path(f"views/{name}.html").write_text(view())
    with watching(server_of, project) as next_run:
        first = next_run()
        Path("views/edited.html").write_text(view() + "<script>boom()</script>")
        broken = next_run()
        Path("views/edited.html").write_text(view())
        mended = next_run()
    assert "VERDICT: APP-OK" in first
    assert "edited.html changed" in broken
    assert "Newly broken:\n\nFAIL  no-crash  edited" in broken
    assert "[1/2] edited: no failure" in mended and "1 view was as before" in mended
    assert "Mended: no-crash  edited: " in mended and "Newly broken" not in mended


def test_a_file_that_the_server_writes_at_each_call_does_not_keep_it_running(project):
    with watching(server_with_a_log, project) as next_run:
        runs = [next_run() for _ in range(3)]
        Path("app.py").touch()
        after_the_edit = next_run()
    assert "calls.log changes during every run" in runs[2]
    assert "app.py changed" in after_the_edit


def test_a_path_that_is_not_there_is_refused(cli):
    result = cli("http://127.0.0.1:9/mcp", "--watch", "scr")
    assert (result.code, "--watch names scr" in result.err) == (2, True)
