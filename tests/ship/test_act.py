"""The real action.yml under `act`: one job that installs the package and gates three servers."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.ship.servers import broken_server
from tests.support.app_server import healthy_server, stdio_command
from tests.support.command import clean_environment
from tests.support.project import ACTION, copy_of_the_package, tool

pytestmark = [pytest.mark.corpus, pytest.mark.xdist_group("act"), pytest.mark.timeout(600)]

FIXTURES = Path(__file__).with_name("act")
TOKEN = "token-of-the-failing-server"


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    act = tool("act")
    folder = tmp_path_factory.mktemp("act")
    (upload,) = [step["uses"] for step in ACTION["runs"]["steps"] if "uses" in step]
    results = folder / "results"
    results.mkdir()
    broken = broken_server(token=TOKEN)
    with healthy_server().serving() as passing_url, broken.serving() as failing_url:
        finished = subprocess.run(
            [
                *(act, "push", "--json", "--workflows", FIXTURES / "workflow.yml"),
                *("--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-"),
                *("--action-offline-mode", "--no-cache-server", "--secret=GITHUB_TOKEN="),
                f"--local-repository=org/mcp-app-debug-action@v1={copy_of_the_package(folder / 'action')}",
                f"--local-repository={upload}={FIXTURES / 'upload-artifact'}",
                f"--action-cache-path={folder / 'cache'}",
                f"--env=RESULTS={results}",
                f"--env=PASSING_URL={passing_url}",
                f"--env=FAILING_URL={failing_url}",
                f"--env=STDIO_COMMAND={shlex.join(stdio_command())}",
            ],
            cwd=results,
            env=clean_environment(ACT_DISABLE_VERSION_CHECK="1", XDG_CONFIG_HOME=str(folder)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    events = [json.loads(line) for line in finished.stdout.splitlines() if line.startswith("{")]
    log = "\n".join(event["msg"].rstrip() for event in events)
    print(*(line for line in log.splitlines() if not re.search("get git|git repository", line)), sep="\n")
    return SimpleNamespace(
        exit_code=finished.returncode,
        events=events,
        log=log,
        steps=json.loads((results / "steps.json").read_text()),
        results=results,
        broken=broken,
    )


def result_of(step):
    return (step["outcome"], *(step["outputs"][name] for name in ("conclusion", "exit-code", "blocking")))


def commands(job, name, step):
    return [event for event in job.events if event.get("command") == name and event["stepID"][0] == step]


def test_a_url_alone_passes_under_every_profile_and_sets_the_outputs(job):
    outputs = job.steps["passing"]["outputs"]

    assert result_of(job.steps["passing"]) == ("success", "success", "0", "0")
    assert [name for name in ACTION["outputs"] if not outputs.get(name)] == ["lcov"]  # It has no source map.
    report = json.loads(Path(outputs["artifact-url"], "report.json").read_text())
    assert report["verdict"] == outputs["verdict"]
    assert {"spec", "claude-desktop", "claude-web", "chatgpt", "grok"} <= set(report["matrix"]["profiles"])
    assert int(outputs["passed"]) > 0


def test_a_stdio_server_passes_and_is_not_uploaded_when_told_so(job):
    assert result_of(job.steps["stdio"]) == ("success", "success", "0", "0")
    assert job.steps["stdio"]["outputs"]["verdict"] == "APP-OK"
    assert len(list((job.results / "artifacts").iterdir())) == 2


def test_a_failing_server_fails_the_job_after_the_report_is_uploaded(job):
    step = job.steps["failing"]

    assert result_of(step)[:3] == ("failure", "failure", "1")
    assert (step["outputs"]["verdict"], job.exit_code) == ("APP-FAULT", 1)
    uploaded = job.results / "artifacts/failing"
    assert {"report.html", "report.json", "junit.xml", "summary.md"} <= {
        file.name for file in uploaded.iterdir()
    }
    assert (uploaded / "retention-days").read_text() == "3"


def test_a_failure_is_annotated_and_summarised(job):
    assert "resource-uri" in commands(job, "error", "failing")[0]["msg"]
    assert "APP-FAULT" in commands(job, "summary", "failing")[0]["content"]
    assert commands(job, "error", "passing") == []


def test_headers_reach_the_server_and_their_values_reach_no_log_or_report(job):
    assert job.broken.requests[-1].headers["x-team"] == "views and tools"
    assert "A later step prints ***" in job.log
    assert TOKEN not in job.log
    uploaded = [file for file in (job.results / "artifacts").rglob("*") if file.is_file()]
    assert [file for file in uploaded if TOKEN.encode() in file.read_bytes()] == []


def test_the_path_of_the_job_is_left_alone(job):
    assert (job.results / "path-after").read_text() == (job.results / "path-before").read_text()
