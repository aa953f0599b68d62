"""The share of an app's own lines that ran, from real scans of scripts with maps made by hand."""

import json
import re

import ecma426
import pytest
from ecma426.model import Mapping

from mcp_app_debug.errors import SettingsError
from mcp_app_debug.report.digest import Digest
from mcp_app_debug.report.folder import read_report, write_folder
from mcp_app_debug.scanning.judge_again import judge_saved
from mcp_app_debug.scanning.shards import merge
from tests.end_to_end.outcome import MORE_MOUNTS_BUT_PAINTS, gate
from tests.end_to_end.test_step_kinds import scan as scan_with_steps
from tests.gather.sourcemaps.test_locating import inlined
from tests.support.app_server import AppServer, view
from tests.support.command import run_command
from tests.support.keys import STRIPE

pytestmark = pytest.mark.xdist_group("lines-run")

SHARED = """\
function greet(name) {
  if (name === "🌧") {
    window.said = "rain";
  } else if (name === "sun") {
    window.said = "sun";
  } else {
    window.said = "<b>neither</b>"; // The password is hunter2.
  }
}"""
LIBRARY = "function unused() {\n  window.never = true;\n}"
ON_CLICK = 'document.querySelector("button").addEventListener("click", () => {\n  greet("sun");\n});'


def bundle(files):
    """Each file on one line, and a map with a token at each word and bracket."""
    tokens, lines = [], []
    for name, text in files.items():
        script = ""
        for number, line in enumerate(text.split("\n")):
            code = line.partition(" //")[0]
            for word in re.finditer(r'"[^"]*"|\w+|[{}]', code):
                before, column = script + code[: word.start()], word.start()
                tokens.append(Mapping(len(lines), len(before.encode("utf-16-le")) // 2, name, number, column))
            script += code
        lines.append(script)
    source_map = ecma426.encode(tokens)
    return "\r\n".join(lines), source_map | {"sourcesContent": [files[it] for it in source_map["sources"]]}


def server_with(shared=SHARED):
    """One view has its script inline, one loads it, and one has no map."""
    server, common = AppServer(), {"../node_modules/big/index.js": LIBRARY, "../src/shared.js": shared}
    rain = inlined(*bundle(common | {"../src/rain.js": 'greet("🌧");'}))
    server.add_app("rain", view().replace("</script>", f"</script><script>{rain}</script>", 1))
    server.add_route("/sun.js", inlined(*bundle(common | {"../src/sun.js": ON_CLICK})), "text/javascript")
    server.add_app("plain")
    return server


def add_sun(server):
    html = f'{view()}<script src="{server.origin}/sun.js"></script>'
    server.add_app("sun", html, ui={"csp": {"resourceDomains": [server.origin]}})


def scan(**options):
    server = server_with()
    with server.serving() as url:
        add_sun(server)
        return gate(url, skip=MORE_MOUNTS_BUT_PAINTS, **options)


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return tmp_path_factory.mktemp("evidence")


@pytest.fixture(scope="module")
def run(evidence):
    return scan(save_evidence=evidence, profiles=("goose",))


def lines_of(run):
    return {file.file: (file.ran, file.not_run) for file in run.source_files}


def test_a_shared_file_counts_once_with_what_any_view_ran_and_libraries_do_not_count(run):
    assert lines_of(run) == {
        "src/rain.js": ((1,), ()),
        "src/shared.js": ((1, 2, 3, 4, 5), (6, 7)),
        "src/sun.js": ((1, 2), ()),
    }
    assert "80% of the app's own 10 lines ran, in the 2 views with a source map." in Digest(run).headline


def test_the_page_shows_what_did_not_run_as_text_and_without_its_comment(run, tmp_path):
    write_folder(run, tmp_path)
    page = (tmp_path / "report.html").read_text()

    assert "&lt;b&gt;neither&lt;/b&gt;" in page
    assert "hunter2" not in page + (tmp_path / "report.json").read_text()
    assert read_report(tmp_path).source_files == run.source_files


def test_lcov_is_written_and_goes_with_the_figure(run, tmp_path):
    assert write_folder(run, tmp_path)["lcov"].read_text().split("end_of_record\n")[1].split() == [
        *("TN:mcp_app_debug", "SF:src/shared.js", "DA:1,1", "DA:2,1", "DA:3,1", "DA:4,1", "DA:5,1"),
        *("DA:6,0", "DA:7,0", "LF:7", "LH:5"),
    ]
    without = run.model_copy(update={"source_files": ()})

    assert "lcov" not in write_folder(without, tmp_path)
    assert not (tmp_path / "views.lcov").exists()
    assert "%" not in Digest(without).headline


def test_an_lcov_file_of_the_users_is_not_replaced(run, tmp_path):
    (tmp_path / "views.lcov").write_text("TN:\nSF:mine.js\nend_of_record\n")
    with pytest.raises(SettingsError, match="did not write"):
        write_folder(run, tmp_path)
    assert "mine.js" in (tmp_path / "views.lcov").read_text()


def test_saved_evidence_keeps_the_figure(run, evidence):
    assert judge_saved(evidence).source_files == run.source_files


def test_shards_merge_into_the_same_lines_and_shapes_leaves_their_text_out(run):
    shards = [scan(shard=(index, 3), evidence="shapes") for index in (1, 2, 3)]
    merged = merge([("a shard", shard) for shard in shards])

    assert lines_of(merged) == lines_of(run) not in map(lines_of, shards)
    assert not any(file.code for file in merged.source_files)


@pytest.mark.parametrize("first", ["clicked", "plain"])
def test_the_view_that_a_step_opens_counts_and_so_does_the_first_one_after_it(first, tmp_path):
    server = server_with()
    clicked = inlined(*bundle({"../src/shared.js": SHARED, "../src/sun.js": ON_CLICK}))
    server.add_app("clicked", f"{view()}<script>{clicked}</script>")
    steps = '[{ do = "call", tool = "rain" }, { do = "click", selector = "button", view = 1 }]'
    with server.serving() as url:
        run = scan_with_steps(url, tmp_path, f"[[cases.{first}]]\nsteps = {steps}", tools=[first])

    expected = {"src/rain.js": ((1,), ()), "src/shared.js": ((1, 2, 3), (4, 5, 6, 7))}
    if first == "clicked":
        expected |= {"src/shared.js": ((1, 2, 3, 4, 5), (6, 7)), "src/sun.js": ((1, 2), ())}
    assert lines_of(run) == expected


def test_against_a_recording_the_changed_lines_that_never_ran_are_named(tmp_path):
    changed = SHARED.replace('"rain";', '"wet";\n    window.wet = true;').replace("neither", STRIPE)
    common = ("--tool", "rain", "--offline", "--no-video", "--explore", "0")
    with server_with().serving() as url:
        run_command(url, *common, "--record", "last", cwd=tmp_path)
    with server_with(changed).serving() as url:
        ran = run_command(url, *common, "--against", "last", "--report-dir", "out", cwd=tmp_path)
    report = (tmp_path / "out/report.json").read_text()

    assert "1 changed line never ran: src/shared.js:8." in " ".join(ran.stdout.split())
    assert [file["changed"] for file in json.loads(report)["sourceFiles"]] == [[], [3, 4, 8]]
    assert STRIPE not in report
