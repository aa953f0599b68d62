"""Work is spared under a host only where the view does just what it does under `spec`."""

import json

from tests.end_to_end.fixture import Fixture, serving
from tests.end_to_end.outcome import ONE_MOUNT
from tests.support.app_server import text_result
from tests.support.command import run_command


def test_only_a_host_that_differs_gets_its_own_video_and_second_instance(tmp_path):
    with serving([Fixture("worker", "csp/blob-worker")]) as (_, url):
        options = ("--profile", "grok,goose,claude-ios", "--jobs", 1, "--offline", *ONE_MOUNT)
        run_command(url, *options, "--report-dir", tmp_path)

    (app,) = json.loads((tmp_path / "report.json").read_text())["apps"]
    filmed = {
        mount["profile"]: "itself" if mount.get("video") else mount.get("filmedUnder")
        for mount in app["mounts"]
        if mount["scenario"] == "main"
    }
    assert filmed == {"spec": "itself", "grok": "spec", "goose": "itself", "claude-ios": "itself"}
    assert "No video: it behaved as under spec" in (tmp_path / "report.html").read_text()
    twice = {it["profile"]: it for it in app["findings"] if it["check"] == "multi-instance-isolation"}
    assert {it["status"] for it in twice.values()} == {"PASS"}
    assert "Tried under spec" not in twice["goose"]["detail"]


def test_a_host_under_which_the_view_freezes_before_any_picture_gets_a_video(tmp_path):
    with serving([Fixture("freezes", "freezes-under-chatgpt")]) as (_, url):
        run_command(url, "--profile", "chatgpt", "--offline", *ONE_MOUNT, "--report-dir", tmp_path)

    (app,) = json.loads((tmp_path / "report.json").read_text())["apps"]
    (mount,) = (it for it in app["mounts"] if (it["profile"], it["scenario"]) == ("chatgpt", "main"))
    assert mount.get("video")


def test_a_view_with_no_result_is_mounted_only_under_a_host_that_could_keep_it_from_starting(tmp_path):
    refused = {"result": text_result("No such city.", isError=True)}
    with serving([Fixture("waits", "csp/blob-worker", app=refused)]) as (_, url):
        options = ("--profile", "claude-desktop,goose", "--offline", "--no-video", *ONE_MOUNT)
        run_command(url, *options, "--report-dir", tmp_path)

    (app,) = json.loads((tmp_path / "report.json").read_text())["apps"]
    assert {mount["profile"] for mount in app["mounts"]} == {"spec", "goose"}
    csp = {it["profile"]: it["status"] for it in app["findings"] if it["check"] == "csp"}
    assert csp == {"spec": "PASS", "claude-desktop": "SKIP", "goose": "FAIL"}


def test_a_second_instance_is_tried_again_only_where_the_view_reaches_for_something_shared(tmp_path):
    page = "instances/leak-without-tool-info"
    fixtures = [Fixture("healthy", page, {"shares": "false"}), Fixture("shares", page, {"shares": "true"})]
    with serving(fixtures) as (_, url):
        options = ("--profile", "m365-copilot", "--jobs", 1, "--offline", "--no-video", *ONE_MOUNT)
        run_command(url, *options, "--report-dir", tmp_path)

    found = {
        (app["tool"], it["profile"]): it["detail"]
        for app in json.loads((tmp_path / "report.json").read_text())["apps"]
        for it in app["findings"]
        if it["check"] == "multi-instance-isolation"
    }
    assert found["healthy", "m365-copilot"].startswith("Tried under spec")
    assert found["shares", "spec"].startswith("Two handshakes")
    assert "through a BroadcastChannel" in found["shares", "m365-copilot"]


def test_a_second_instance_still_draws_if_the_view_reads_its_own_pixels(tmp_path):
    with serving([Fixture("self-test", "instances/tests-its-device")]) as (_, url):
        run_command(url, "--profile", "spec", "--offline", "--no-video", *ONE_MOUNT, "--report-dir", tmp_path)

    (app,) = json.loads((tmp_path / "report.json").read_text())["apps"]
    statuses = {it["check"]: it["status"] for it in app["findings"]}
    assert statuses["multi-instance-isolation"] == statuses["no-crash"] == statuses["paints"] == "PASS"
