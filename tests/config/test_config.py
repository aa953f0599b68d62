import codecs
import json
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_app_debug.config.cases import Answer, Case, Step
from mcp_app_debug.config.file import load_config
from mcp_app_debug.config.format import Config, TargetTable
from mcp_app_debug.config.resolve import settings_from
from mcp_app_debug.errors import SettingsError
from mcp_app_debug.tooldefs.case_text import case_text, toml_value

pytestmark = pytest.mark.usefixtures("project")

URL = "http://localhost:3001/mcp"
RESULT = {"content": [{"type": "text", "text": "Zürich costs ${5}"}]}
FULL = """version = 1
profiles = ["grok", "hosts/ours.json"]
baseline = "known.json"
report_dir = "out"

[target]
command = "node 'my server.js'"

[overrides.grok]
redeliversToolResult = true

[checks]
sizing = "warn"

[routes]
"https://cdn.example/" = "dist"

[[cases.forecast]]
name = "Zürich"
arguments = { day = 2030-01-02, note = '''two
lines''' }
second_arguments = "second.json"
result = "result.json"
answers = [{ tool = "refresh", result = "result.json" }]
steps = [{ do = "expect", text = "Zürich" }]
"""


def load(text, **environ):
    Path("c.toml").write_text(text, encoding="utf-8")
    return load_config(Path("c.toml"), environ)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "bom-crlf", "utf-16"],
)
def test_a_config_reads_the_same_however_it_was_saved_with_paths_from_its_folder(settings_of, project, saved):
    folder = Path("gate")
    folder.mkdir()
    (folder / "c.toml").write_bytes(saved(FULL))
    (folder / "result.json").write_bytes(saved(json.dumps(RESULT, indent=1, ensure_ascii=False)))
    (folder / "second.json").write_bytes(saved('{"day": null}'))

    settings = settings_of("--config", "gate/c.toml")

    assert (settings.target.command, settings.target.cwd) == (("node", "my server.js"), project / "gate")
    assert settings.profiles == ("grok", "gate/hosts/ours.json")
    assert (settings.baseline, settings.report_dir) == (folder / "known.json", folder / "out")
    assert settings.routes == (("https://cdn.example/", f"{project}/gate/dist"),)
    assert settings.overrides == {"grok": {"redeliversToolResult": True}}
    assert settings.levels == {"sizing": "warn"}
    assert settings.reproduce == ("--config", "gate/c.toml", "--report-dir", "gate/out-again")
    assert settings.cases["forecast"] == (
        Case(
            name="Zürich",
            arguments={"day": "2030-01-02", "note": "two\nlines"},
            second_arguments={"day": None},
            result=RESULT,
            answers=(Answer(tool="refresh", result=RESULT),),
            steps=(Step(do="expect", text="Zürich"),),
        ),
    )


def test_variables_are_filled_in_and_their_values_are_secrets():
    layer = load(
        'timeout = "${SECONDS:-4}"\nprofiles = ["${HOST}"]\n'
        '[target]\nurl = "${ORIGIN}/${KEY}/mcp"\nheaders.X-Key = "$${KEY} is ${KEY}"\n'
        '[[cases.a]]\narguments.account = "${ACCOUNT}"',
        HOST="claude-web",
        ORIGIN="https://apps.example",
        KEY="key-in-the-path",
        ACCOUNT="account-${KEY}",
    )
    settings = settings_from(layer)
    assert (settings.timeout, settings.profiles) == (4, ("claude-web",))
    assert settings.target.url == "https://apps.example/key-in-the-path/mcp"
    assert settings.target.headers == (("X-Key", "${KEY} is key-in-the-path"),)
    assert settings.cases["a"][0].arguments == {"account": "account-${KEY}"}
    assert settings.target.secrets == ("key-in-the-path", "account-${KEY}")


def test_a_fork_with_empty_secrets_sends_no_credentials():
    text = f'[target]\nurl = "{URL}"\nbearer = "${{A:-}}"\nheaders.Authorization = "Bearer ${{B}}"'
    target = settings_from(load(text, B="")).target
    assert (target.auth.bearer, target.headers) == (None, ())


@pytest.mark.parametrize(
    ("text", "cause", "next_step"),
    [
        ('profile = ["all"]', "unknown key, profile", 'Did you mean "profiles"?'),
        ('fail-on = "warn"', "unknown key, fail-on", 'Did you mean "fail_on"?'),
        ('target.publicUrl = "x"', "unknown key, target.publicUrl", 'Did you mean "public_url"?'),
        ("[[cases.a]]\nargumnts = {}", "cases.a[1].argumnts", 'Did you mean "arguments"?'),
        ('[[cases.a]]\nsteps = [{ do = "press", kye = "a" }]', "cases.a[1].steps[1].kye", '"key"'),
        ('[[cases.a]]\nanswers = [{ tool = "a", reslt = {} }]', "answers[1].reslt", '"result"'),
        ('url = "x"', "unknown key, url", "under [target]"),
        ('[target]\nprofiles = ["all"]', "target.profiles", "top level"),
        ("version = 2\nnovelty = 1", "format version 2", "Upgrade"),
        ('version = "1"', "should be 1, without quotes", "Correct"),
        ("```toml\ntimeout = 3\n```", "line 1, column 1", "code fence"),
        ("timeout = 3\n<<<<<<< HEAD", "line 2, column 1", "merge conflict"),
        ("budgets = { requests = 3, }", "line 1, column 27", "comma after the last item"),
        ("timeout = # seconds", "line 1, column 11", "Correct"),
        ("timeout =\u00a03", "line 1, column 10", "no-break space"),
        ("click = \u201cGo\u201d", "line 1, column 9", "left double quotation mark"),
        ('[[cases.a]]\nname = ""', "empty name", "Name it"),
        ('checks.csp = "off"', "checks.csp: input should be 'require', 'warn' or 'skip'", "Correct"),
        (r'report_dir = "build\reports"', r"has \re at report_dir, where TOML reads \r", "single quotes"),
        (r'baseline = "ci\new.json"', r"\ne at baseline", "single quotes"),
        (r'profiles = ["all", "hosts\team.json"]', r"\te at profiles[2]", "single quotes"),
        (r'routes."https://a.example/" = "web\build"', r"\bu at routes.", "single quotes"),
        (r'target.command = ["node", "dist\run.js"]', r"\ru at target.command[2]", "single quotes"),
        (r'cases.a = [{ answers = [{ result = "x\first.json" }] }]', "answers[1].result", "single quotes"),
        (r'report_dir = "build\out"', "not valid TOML", "single quotes"),
        (r'browser_path = "C:\Users\me"', "not valid TOML", "single quotes"),
        ("[[cases.a]]\nresult.structured_content = {}", "no tool result", 'Write "structuredContent"'),
        ("timeout = -1", "at timeout", "Correct"),
        ("budgets.requests = false", "at budgets.requests: it should be a number", "Correct"),
        ("timeout = true", "at timeout", "Correct"),
        ("[[cases.a]]\narguments.n = nan", "nan at cases.a[1].arguments.n", "finite"),
        ("[cases.a]\nname = 'x'", "cases.a: it should be a list", "[[cases.a]]"),
        ("[[cases.a]]\n[[cases.a]]", 'two cases of a named "default"', "own name"),
        ("[[cases.a]]\nresult = { celsius = 3 }", "no tool result", "structuredContent"),
        ('[[cases.a]]\nresult = "gone.json"', "gone.json cannot be read", "Check the path"),
        ('[[cases.a]]\nsteps = [{ do = "click" }]', 'steps[1]: a "click" step needs role', "Correct"),
        (
            '[[cases.a]]\nanswers = [{ tool = "a" }]',
            "an answer needs result, error, delay_ms or hold",
            "Correct",
        ),
        ('target.bearer = "${NOPE}"', "variable NOPE at target.bearer", "${NOPE:-}"),
        ('target.bearer = "${{ secrets.A }}"', "names no variable", "${NAME}"),
        ('target = { url = "x", command = ["y"] }', "both target.url and target.command", "Keep one"),
        ("\nprofiles = [all]", "line 2", "Correct"),
        ("a = " + "[" * 5000, "nested too deeply", "Correct"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_place_and_its_fix(text, cause, next_step):
    with pytest.raises(SettingsError) as raised:
        load(text)
    assert cause in raised.value.cause
    assert next_step in raised.value.next_step


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("result = { content = [], structured_content = {} }", 'Write "structuredContent"'),
        ("result = { content = [], structuredContnet = {} }", 'Write "structuredContent"'),
        ("result = { content = [], meta = {} }", 'Write "_meta"'),
        ('answers = [{ tool = "b", result = { content = [], is_error = true } }]', 'Write "isError"'),
        ('result.content = [{ type = "resource", resource.mime_type = "a/b" }]', 'Write "mimeType"'),
        ("[target]\n" r'start = "node build\test.js"', r"\te at target.start"),
    ],
)
def test_a_likely_slip_still_loads_and_is_noted_in_the_terminal_and_the_report(cli, text, said):
    Path("mcp-app-debug.toml").write_text(f"[[cases.a]]\n{text}")
    result = cli(URL, "--baseline", "gone.json", "--report-dir", "out")
    report = json.loads(Path("out/report.json").read_text())
    assert "gone.json" in report["error"]["cause"]
    (note,) = report["notes"]
    assert said in note
    assert note in result.err


def test_what_was_meant_gets_no_note():
    layer = load(r"""
report_dir = 'build\reports'
target.start = '''
npm run build
npm start'''
[[cases.a]]
arguments.result = "two\nlines"
result = { content = [], resultType = "complete", structuredContent.is_error = false }
""")
    assert (layer["notes"], layer["report_dir"]) == ((), Path(r"build\reports"))


def test_a_mangled_report_folder_is_never_made(cli, project):
    Path("mcp-app-debug.toml").write_text(r'report_dir = "build\reports"')
    assert cli(URL).code == 2
    assert [path.name for path in project.iterdir()] == ["mcp-app-debug.toml"]


def test_an_error_never_shows_a_variables_value():
    with pytest.raises(SettingsError) as raised:
        load('target.wait = "${KEY}"', KEY="a-long-secret")
    assert "a-long-secret" not in str(raised.value)


_SCALARS = st.booleans() | st.integers(-(2**62), 2**62) | st.floats(allow_nan=False, allow_infinity=False)
_TEXT = st.text(max_size=8) | st.text("${}:-A\\\"'\n\x7f", max_size=8)
_DATA = st.recursive(
    _SCALARS | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=8,
)
_KEYS = st.sampled_from([*Config.model_fields, *TargetTable.model_fields, *Case.model_fields, "a"])
_NEAR_CONFIGS = st.recursive(
    _SCALARS | _TEXT | st.sampled_from([URL, "warn", "/", "~nobody/x", "http://[", "a\0b"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=4,
)


@given(tool=_TEXT, arguments=st.dictionaries(_TEXT, _DATA | st.just("long " * 20), max_size=3))
def test_any_arguments_survive_being_written_to_a_config(tool, arguments):
    text = case_text({"name": tool}, arguments)
    assert len(text.splitlines()) in (2, 1 + len(arguments))
    assert load(text)["cases"][tool][0].arguments == arguments


def test_a_case_to_paste_is_short_and_holds_null():
    assert case_text({"name": "a.b"}, {"city": "Oslo"}) == '[[cases."a.b"]]\narguments = { city = "Oslo" }'
    text = case_text({"name": "a"}, {"city": "Oslo", "day": None})
    assert load(text)["cases"]["a"][0].arguments == {"city": "Oslo", "day": None}


@pytest.mark.parametrize("table", ["", "[target]", "[[cases.a]]"])
@given(settings=st.dictionaries(_KEYS, _NEAR_CONFIGS, min_size=1, max_size=2))
def test_any_toml_gives_settings_or_an_explanation(table, settings):
    text = "\n".join([table, *(f"{key} = {toml_value(value)}" for key, value in settings.items())])
    tomllib.loads(text)
    with suppress(SettingsError):
        assert settings_from({"url": URL} | load(text)).timeout > 0


@given(content=st.binary(max_size=40) | st.text(max_size=40).map(lambda text: text.encode("utf-16")))
def test_any_bytes_give_settings_or_an_explanation(content):
    Path("c.toml").write_bytes(content)
    with suppress(SettingsError):
        assert load_config(Path("c.toml"), {})["secrets"] == ()
