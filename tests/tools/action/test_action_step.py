"""The Action's decisions, with recording stand-ins for docker and uv. test_act.py runs it for real."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mcp_app_debug.tools.action import docker, programs
from mcp_app_debug.tools.action.job import Job
from tests.support.processes import is_alive, until
from tests.support.project import ROOT
from tests.tools.action.action_step import finish_step, run_step, start_step

URL = "http://localhost:3001/mcp"
SERVICE_URL = "http://server:3001/mcp"
SERVICES = {"toJSON(job.services)": json.dumps({"Server": {"id": "s1", "network": "job_network"}})}
NO_BROWSER = {"MCP_APP_DEBUG_BROWSER_PATH": "no-such-browser"}


class Runner:
    """A machine with docker, uv and a browser, and nothing else on its PATH."""

    def __init__(self, folder):
        self.folder = folder
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        on_path = folder / "bin"
        on_path.mkdir()
        source = Path(__file__).with_name("recording_program.py").read_text()
        for name in ("docker", "uv", "browser"):
            (on_path / name).write_text(f"#!{os.path.realpath(sys.executable)} -S\n{source}")
            (on_path / name).chmod(0o755)
        self.record = folder / "record"
        self.record.touch()
        self.env = {
            "PATH": str(on_path),
            "RECORD": str(self.record),
            "MCP_APP_DEBUG_BROWSER_PATH": "browser",
        }

    def run(self, inputs, env=None, **options):
        return run_step(self.folder, inputs, env=self.env | (env or {}), **options)

    @property
    def calls(self):
        return [json.loads(line) for line in self.record.read_text().splitlines()]

    @property
    def gate(self):
        """The last call, which is the gate's: `arguments` are the command's, `options` the runtime's."""
        call = self.calls[-1]
        start = next(at for at, word in enumerate(call["arguments"]) if word in ("scan", "merge"))
        return call | {"options": call["arguments"][:start], "arguments": call["arguments"][start:]}


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path.resolve())


def ours(environ):
    prefix = "MCP_APP_DEBUG_"
    return {name.removeprefix(prefix): value for name, value in environ.items() if name.startswith(prefix)}


def test_a_url_alone_runs_every_profile_and_waits_for_the_server(runner):
    step = runner.run({"url": URL})

    assert runner.gate["arguments"] == ["scan", "--report-dir", f"{runner.workspace}/mcp-app-debug-report"]
    expected = {"URL": URL, "DEFAULT_PROFILE": "all", "DEFAULT_WAIT": "60", "BROWSER_PATH": "browser"}
    assert ours(runner.gate["environ"]) == expected
    assert step.outputs["exit-code"] == "0"


def test_the_inputs_that_narrow_a_run_reach_the_command(runner):
    runner.run({"url": URL, "exclude-tool": "admin-*", "case": "storm", "deadline": "240", "explore": "0"})

    expected = {"EXCLUDE_TOOL": "admin-*", "CASE": "storm", "DEADLINE": "240", "EXPLORE": "0"}
    assert ours(runner.gate["environ"]).items() >= expected.items()


def test_the_directories_reach_the_command(runner):
    runner.run({"url": URL, "directory": "claude,openai"})

    assert ours(runner.gate["environ"])["DIRECTORY"] == "claude,openai"


@pytest.mark.parametrize(
    ("against", "from_a_fork", "stands_in"),
    [("last", True, "true"), ("last", False, None), ("https://mcp.example.com/mcp", True, None)],
)
def test_a_recording_stands_in_for_the_secrets_that_a_fork_lacks(runner, against, from_a_fork, stands_in):
    given = {"url": URL, "against": against, "against-headers": "X-Key: their-own-key", "record": "next"}
    step = runner.run(given, from_a_fork=from_a_fork)

    told = ours(runner.gate["environ"])
    assert (told["AGAINST"], told["RECORD"], told.get("NO_SECRETS")) == (against, "next", stands_in)
    assert told["AGAINST_HEADER"] == "X-Key: their-own-key"
    assert "::add-mask::their-own-key" in step.log


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_start_in_the_config_keeps_the_gate_out_of_the_image(runner, encoding):
    (runner.workspace / "mcp-app-debug.toml").write_text('[target]\nstart = "npm start"', encoding)

    assert "Runtime: native" in runner.run({"url": URL}, NO_BROWSER).log


def test_native_leaves_the_environment_of_the_server_alone_and_installs_once(runner):
    runner.run({"url": URL})
    runner.run({"url": URL})

    assert [call["program"] for call in runner.calls] == ["uv", "uv", "python", "python"]
    assert runner.gate["environ"]["PATH"] == runner.env["PATH"]
    assert [name for name in runner.gate["environ"] if name.startswith("INPUT_")] == []


def test_a_command_and_further_options_are_split_without_a_shell(runner):
    runner.run({"command": "node 'my server.js' $(id);x", "args": "--click 'Get time' \\\n --offline"})

    options, command = ["--click", "Get time", "--offline"], ["node", "my server.js", "$(id);x"]
    assert runner.gate["arguments"][3:] == [*options, "--stdio", "--", *command]


def test_a_json_object_in_args_is_the_arguments_of_the_tool(runner):
    runner.run({"url": URL, "args": '{"city": "Oslo"}'})

    assert runner.gate["arguments"][3:] == ["--args", '{"city": "Oslo"}']


def test_merge_takes_the_reports_that_a_glob_matches(runner):
    for shard in ("2", "1"):
        (runner.workspace / "shards" / shard).mkdir(parents=True)

    runner.run({"merge": "shards/*"})

    report_dir = f"{runner.workspace}/mcp-app-debug-report"
    assert runner.gate["arguments"] == ["merge", "--report-dir", report_dir, "shards/1", "shards/2"]


@pytest.mark.parametrize("runtime", ["native", "docker"])
def test_secrets_are_masked_first_and_are_on_no_command_line(runner, runtime):
    step = runner.run(
        {
            "url": "http://me:url-password@localhost:3001/mcp?key=query%2Fvalue&v=2",
            "headers": "Authorization: Bearer header-token\nAccept-Language: en\r\nX-Key: key:with:colons",
            "bearer": "bearer-token",
            "client-secret": "client-secret-1\nclient-secret-2",
            "runtime": runtime,
        }
    )

    masked = [
        *("bearer-token", "client-secret-1", "client-secret-2", "Bearer header-token", "header-token"),
        *("key:with:colons", "url-password", "query%252Fvalue", "query/value"),
    ]
    assert step.log.splitlines()[: len(masked)] == [f"::add-mask::{secret}" for secret in masked]
    assert step.log.count("::add-mask::") == len(masked)
    command_lines = json.dumps([call["arguments"] for call in runner.calls])
    assert [secret for secret in masked if secret in command_lines] == []
    assert ours(runner.gate["environ"])["BEARER"] == "bearer-token"


@pytest.mark.parametrize(
    ("inputs", "env", "context", "program"),
    [
        ({"url": URL}, {}, SERVICES, "python"),
        ({"url": URL}, NO_BROWSER, {}, "docker"),
        ({"url": URL}, NO_BROWSER | {"REFUSE": "version"}, {}, "python"),
        ({"url": URL, "image": "mine:1"}, {}, {}, "docker"),
        ({"url": URL, "start": "npm start"}, NO_BROWSER, {}, "python"),
        ({"url": URL, "token-command": "gcloud auth"}, NO_BROWSER, {}, "python"),
        ({"command": "node server.js"}, NO_BROWSER, {}, "python"),
        ({"url": SERVICE_URL}, {}, SERVICES, "docker"),
        ({"url": SERVICE_URL}, {}, SERVICES | {"job.container.id": "c1"}, "python"),
    ],
)
def test_auto_picks_what_will_work_and_start_soonest(runner, inputs, env, context, program):
    runner.run(inputs, env, context=context)

    assert runner.gate["program"] == program


@pytest.mark.parametrize(
    ("url", "context", "network"),
    [
        (URL, SERVICES, "host"),
        (SERVICE_URL, SERVICES, "job_network"),
        (URL, SERVICES | {"job.container.id": "c1"}, "container:c1"),
    ],
)
def test_docker_joins_the_network_where_the_url_means_the_server(runner, url, context, network):
    runner.run({"url": url, "runtime": "docker"}, context=context)

    assert runner.gate["options"][:4] == ["run", "--rm", "--network", network]


def test_docker_builds_the_dockerfile_of_the_action_unless_an_image_is_named(runner):
    runner.run({"url": URL, "runtime": "docker"})
    built = runner.gate["options"][-1]
    runner.run({"url": URL, "runtime": "docker", "image": "mine:1"})

    builds = [call["arguments"] for call in runner.calls if call["arguments"][0] == "build"]
    assert builds == [["build", "--tag", built, str(ROOT.resolve())]]
    assert runner.gate["options"][-1] == "mine:1"


def test_docker_gets_the_files_and_the_variables_that_the_run_needs_and_no_others(runner):
    (runner.workspace / "mcp-app-debug.toml").write_text('headers = { X-Key = "${WANTED}" }')
    reports = runner.folder / "reports"

    runner.run({"url": URL, "image": "mine:1", "report-dir": str(reports)}, {"WANTED": "1", "OTHER": "2"})

    options = runner.gate["options"]
    mounted = [runner.workspace, reports, runner.folder / "output", runner.folder / "summary"]
    assert [word for word in options if word.startswith("--volume")] == [f"--volume={p}:{p}" for p in mounted]
    assert {"--env=WANTED", "--env=MCP_APP_DEBUG_URL", "--env=GITHUB_OUTPUT"} <= set(options)
    assert not {"--env=OTHER", "--env=PATH", "--env=MCP_APP_DEBUG_BROWSER_PATH"} & set(options)
    assert options[options.index("--user") + 1] == f"{os.getuid()}:{os.getgid()}"


@pytest.mark.parametrize(
    ("info", "is_rootless"),
    [
        ({"SecurityOptions": ["name=seccomp,profile=builtin", "name=rootless"]}, True),
        ({"host": {"security": {"rootless": True}}}, True),
        ({"host": {"security": {"rootless": False}}}, False),
    ],
)
def test_a_rootless_engine_runs_the_image_as_its_root_who_owns_the_files(info, is_rootless, monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 1001)
    monkeypatch.setattr(os, "getgid", lambda: 118)
    monkeypatch.setattr(programs, "output_of", lambda *_: json.dumps(info))

    assert docker._user(Job.read({}, ROOT)) == ("0:0" if is_rootless else "1001:118")


def test_docker_gets_the_event_that_tells_whether_the_repository_is_public(runner):
    (event := runner.folder / "event.json").write_text("{}")
    runner.run({"url": URL, "image": "mine:1"}, {"GITHUB_EVENT_PATH": str(event)})
    assert {"--env=GITHUB_EVENT_PATH", f"--volume={event}:{event}:ro"} <= set(runner.gate["options"])


def test_under_docker_the_server_is_started_on_the_runner_and_stopped_with_its_children(runner):
    os.mkfifo(started := runner.folder / "started")
    start = f'{shutil.which("sleep")} 600 & echo "$! [$GITHUB_OUTPUT]" > {started}; wait'

    step = runner.run({"url": URL, "start": start, "image": "mine:1"}, {"AWAIT_PIPE": str(started)})

    assert "START" not in ours(runner.gate["environ"])
    child = int(re.search(r"read (\d+) \[\]", step.log)[1])
    until(lambda: not is_alive(child))


def test_under_docker_the_last_words_of_a_server_that_died_are_shown_as_text(runner):
    os.mkfifo(started := runner.folder / "started")
    start = f"exec 3> {started}; echo '::error::no such script'; exit 3"

    step = runner.run({"url": URL, "start": start, "image": "mine:1"}, {"AWAIT_PIPE": str(started)})

    assert "Last output of the start command\n:\\:error::no such script" in step.log


@pytest.mark.parametrize(
    "asked", [{"evidence": "shapes"}, {"args": "--evidence=shapes"}, {"config": "a.toml"}]
)
def test_under_docker_shapes_keeps_the_log_of_the_server_out(runner, asked):
    (runner.workspace / "a.toml").write_text('evidence = "shapes"')
    os.mkfifo(started := runner.folder / "started")
    inputs = {"url": URL, "start": f"echo real-data; echo up > {started}", "image": "mine:1", **asked}

    step = runner.run(inputs, {"AWAIT_PIPE": str(started)})

    assert ("read up" in step.log, "real-data" in step.log) == (True, False)


def test_under_docker_the_log_stays_out_where_the_command_chose_shapes_by_itself(runner):
    os.mkfifo(started := runner.folder / "started")
    inputs = {"url": URL, "start": f"echo real-data; echo up > {started}", "image": "mine:1"}
    report = {"WRITE": "mcp-app-debug-report/report.json", "WRITTEN": '{"evidenceLevel": "shapes"}'}

    step = runner.run(inputs, {"AWAIT_PIPE": str(started), **report})

    assert ("read up" in step.log, "real-data" in step.log) == (True, False)


@pytest.mark.parametrize(
    ("inputs", "env", "words"),
    [
        ({}, {}, "was given no server"),
        ({"url": URL, "command": "node x"}, {}, "url and command exclude each other"),
        ({"url": URL, "runtime": "dokcer"}, {}, 'Did you mean "docker"?'),
        ({"url": URL, "upload": "no"}, {}, "true, false"),
        ({"url": URL, "retention-days": "a week"}, {}, "whole number of days"),
        ({"url": URL, "report-dir": "."}, {}, "holds the whole project"),
        ({"url": URL, "runtime": "native", "image": "mine:1"}, {}, "has no use"),
        ({"command": "node 'x"}, {}, "no closing quotation"),
        ({"merge": "shards/*"}, {}, "matches nothing"),
        ({"url": SERVICE_URL, "runtime": "native"}, {}, "Publish its port"),
        ({"url": URL, "runtime": "docker"}, {"REFUSE": "version"}, "no working Docker engine"),
        ({"url": URL, "runtime": "docker"}, {"REFUSE": "build"}, "could not be built"),
        ({"url": URL, "runtime": "docker"}, {"REFUSE": "run"}, "code 125 before it reached a verdict"),
        ({"url": URL, "runtime": "docker", "report-dir": "../record/x"}, {}, "Not a directory"),
    ],
)
def test_a_run_that_cannot_start_is_an_error_with_a_summary_and_an_annotation(runner, inputs, env, words):
    step = runner.run(inputs, env, context=SERVICES)

    (annotation,) = [line for line in step.log.splitlines() if line.startswith("::error")]
    assert words in annotation
    assert words in step.summary.replace("\\", "")
    assert (step.outputs["conclusion"], step.outputs["exit-code"]) == ("error", "2")
    assert "report-dir" not in step.outputs


def test_a_bad_input_cannot_issue_a_workflow_command(runner):
    step = runner.run({"url": URL, "runtime": "x\n::warning::one ##[error]two"})

    assert len(step.log.splitlines()) == 1
    assert "##[" not in step.log


def test_a_gate_that_dies_after_it_wrote_success_has_not_passed(runner):
    step = runner.run({"url": URL}, {"EXIT_CODE": "137"})

    assert (step.outputs["conclusion"], step.outputs["exit-code"]) == ("error", "2")


def test_a_cancelled_job_reaches_the_gate_and_waits_for_it(runner):
    process = start_step(runner.folder, {"url": URL}, env=runner.env | {"AWAIT_SIGNAL": "1"})
    assert "waiting\n" in iter(process.stdout.readline, "")

    process.send_signal(signal.SIGTERM)

    assert finish_step(runner.folder, process).log == "received SIGTERM\n"


def test_only_what_the_run_wrote_is_uploaded(runner):
    for name in ("docs/salaries.md", "docs/media/own.png", "docs/report.html"):
        (runner.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (runner.workspace / name).write_text("earlier")

    step = runner.run({"url": URL, "report-dir": "docs"}, {"WRITE": "docs/report.html docs/media/view.png"})

    folder = Path(step.outputs["upload-dir"])
    uploaded = {str(it.relative_to(folder)): it.read_text() for it in folder.rglob("*") if it.is_file()}
    assert uploaded == {"report.html": "written", "media/view.png": "written"}


def test_artifact_names_do_not_collide_unless_one_is_given(runner):
    names = [
        runner.run({"url": URL, "artifact-name": name}).outputs["artifact-name"] for name in ("", "", "a")
    ]

    assert names[0] != names[1]
    assert (names[0].startswith("mcp-app-debug-gate-"), names[2]) == (True, "a")


def python_3_10():
    for python in [shutil.which("python3.10"), *Path.home().glob(".pyenv/versions/3.10.*/bin/python")]:
        if python and subprocess.run([python, "--version"], capture_output=True).returncode == 0:
            return python
    pytest.skip("Python 3.10 is not installed")


def test_an_older_python_runs_the_step_and_finds_a_newer_one_in_the_tool_cache(runner):
    cached = runner.folder / "cache/Python/3.12.0/x64/bin/python"
    cached.parent.mkdir(parents=True)
    cached.symlink_to(os.path.realpath(sys.executable))

    runner.run({"url": URL}, {"RUNNER_TOOL_CACHE": str(runner.folder / "cache")}, python=python_3_10())

    assert str(cached) in runner.calls[0]["arguments"]
    assert runner.gate["program"] == "python"
