import re
from pathlib import Path

import yaml

from mcp_app_debug.config.file import load_config
from tests.support.app_server import AppServer, healthy_server, stdio_command

CONFIG = Path("mcp-app-debug.toml")
WORKFLOW = Path(".github/workflows/mcp-app-debug.yml")
ACTION = Path(__file__).parents[2] / "action.yml"


def gate_step(workflow):
    return yaml.safe_load(workflow.read_text())["jobs"]["gate"]["steps"][-1]


def test_init_writes_a_config_whose_examples_load_and_calls_no_tool(cli):
    server = AppServer()
    server.add_app("forecast")
    hostile = 'save "it"\n[target]\nstart = "${X}"'
    server.add_app(hostile, uri="ui://save/view.html", annotations={"readOnlyHint": False})
    server.add_tool("plain")
    with server.serving() as url:
        result = cli("init", url)

    assert (result.code, server.calls) == (0, [])
    assert "Found 2 tools with a view" in result.out
    written = load_config(CONFIG, {})
    assert (written["url"], written["profiles"], "start" in written) == (url, ("all",), False)
    CONFIG.write_text(re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", CONFIG.read_text()))
    cases = load_config(CONFIG, {})["cases"]
    assert list(cases) == ["forecast", hostile]
    assert cases["forecast"][0].arguments == {"city": "Tokyo"}
    assert cases[hostile][0].result is not None
    assert gate_step(WORKFLOW)["with"].keys() <= yaml.safe_load(ACTION.read_text())["inputs"].keys()


def test_init_puts_variables_in_place_of_secrets(cli):
    with healthy_server(token="a-long-token").serving() as url:
        result = cli(
            "init", f"{url}?key=key-in-the-url", "--bearer", "a-long-token", "--header", "X-Key: k3y"
        )
    assert not re.search(
        "a-long-token|key-in-the-url|k3y", CONFIG.read_text() + WORKFLOW.read_text() + result.out
    )
    variables = gate_step(WORKFLOW)["env"]
    assert variables == {name: f"${{{{ secrets.{name} }}}}" for name in ("MCP_URL", "MCP_X_KEY", "MCP_TOKEN")}
    written = load_config(CONFIG, {name: name.lower() for name in variables})
    assert (written["url"], written["bearer"]) == ("mcp_url", "mcp_token")


def test_init_overwrites_nothing(cli):
    CONFIG.write_text("mine")
    result = cli("init", "--stdio", "--", *stdio_command())
    assert (result.code, CONFIG.read_text()) == (0, "mine")
    assert f"Kept {CONFIG}" in result.out
    assert f"Wrote {WORKFLOW}" in result.out


def test_in_a_subfolder_the_workflow_goes_where_github_finds_it(cli, project, monkeypatch):
    (project / ".git").mkdir()
    (project / "apps").mkdir()
    monkeypatch.chdir("apps")
    cli("init", "--stdio", "--", *stdio_command())
    assert load_config(CONFIG, {})["command"] == stdio_command()
    assert gate_step(project / WORKFLOW)["with"]["working-directory"] == "apps"


def test_init_writes_nothing_for_a_server_that_it_cannot_read(cli, project):
    with healthy_server(token="a-long-token").serving() as url:
        result = cli("init", url)
    assert (result.code, list(project.iterdir())) == (2, [])
    assert "401" in result.err
