"""Has release 1.0.0 write the files in 1.0.0/, other than every-key/, which a user would write.

Run it at the root with that release's Python: `python -m tests.compatibility.record CHECKOUT_OF_1.0.0`.
The files are evidence of what the release did. Never edit one to make a test pass.
"""

import inspect
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

import mcp_app_debug
from mcp_app_debug.config.keywords import Options, ScanOptions
from tests.compatibility import released
from tests.compatibility.released import RELEASED
from tests.support.command import run_command


def save(name, value):
    (RELEASED / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def printed(*words, code, **options):
    finished = run_command(*words, "--json", **options)
    assert finished.returncode == code, finished.stdout + finished.stderr
    return json.loads(finished.stdout)


def record_runs(scratch):
    fields = {}
    with released.faulty_server().serving() as url:
        assert run_command("init", url, cwd=scratch).returncode == 0
        shutil.copy(scratch / "mcp-app-debug.toml", RELEASED / "init.toml")
        for name, options in released.BASELINE_RUNS.items():
            (RELEASED / name).unlink(missing_ok=True)
            run = printed(url, *options, "--baseline", RELEASED / name, "--update-baseline", code=0)
            fields[name] = sorted(released.json_fields(run))
        for name, options in (
            ("shard-1", ("--shard", "1/2")),
            ("shard-2", ("--shard", "2/2")),
            ("report", ()),
        ):
            tools = "healthy,crash" if options else "crash"
            run_command(
                url, "--offline", "--no-video", "--tool", tools, *options, "--report-dir", scratch / name
            )
            unwanted = shutil.ignore_patterns("*.html", "*.xml", "*.md")
            shutil.copytree(scratch / name, RELEASED / name, ignore=unwanted, dirs_exist_ok=True)
    save("merged.json", printed("merge", RELEASED / "shard-1", RELEASED / "shard-2", code=1))
    state = {"XDG_STATE_HOME": str(RELEASED / "state")}
    assert run_command("inspect", *released.STDIO, env=state | released.stdio_variables()).returncode == 0
    return fields


def record_meanings():
    os.chdir(RELEASED)
    os.environ.update(released.CONFIG_VARIABLES)
    configs = sorted(path.relative_to(RELEASED).as_posix() for path in RELEASED.rglob("*.toml"))
    save("settings.json", {config: released.settings_in(config) for config in configs})
    save("profile.json", printed("profiles", "every-key/portal.json", code=0)["profiles"][0])


def record_names(checkout, fields):
    action = yaml.safe_load((checkout / "action.yml").read_text())
    docs = "".join(path.read_text() for path in (checkout / "docs").glob("*.md"))
    models = (mcp_app_debug.Run, mcp_app_debug.Finding, mcp_app_debug.run.AppRun)
    names = {
        "command line": released.command_line(),
        "variables": sorted(set(re.findall(r"MCP_APP_DEBUG_[A-Z_]*[A-Z]\b", docs))),
        "action inputs": {name: entry.get("default") for name, entry in action["inputs"].items()},
        "action outputs": list(action["outputs"]),
        "checks": [check["id"] for check in printed("checks", code=0)["checks"]],
        "profiles": [profile["name"] for profile in printed("profiles", code=0)["profiles"]],
        "json fields": fields,
        "python names": mcp_app_debug.__all__,
        "python errors": [name for name in dir(mcp_app_debug.errors) if name.endswith("Error")],
        "python fields": {model.__name__: list(model.model_fields) for model in models},
        "python members": {
            name: list(inspect.signature(member).parameters)
            for name, member in vars(mcp_app_debug.MountedApp).items()
            if inspect.isfunction(member) and not name.startswith("_")
        },
        "scan keywords": sorted(ScanOptions.__optional_keys__),
        "mount_app keywords": sorted(Options.__optional_keys__),
    }
    save("names.json", names)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record_names(Path(sys.argv[1]).resolve(), record_runs(Path(folder)))
    record_meanings()
