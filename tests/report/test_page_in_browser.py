"""report.html, alone in a folder, in real Chromium with no network."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from mcp_app_debug.gather.browser.find_browser import find_browser
from mcp_app_debug.report.html import report_html
from mcp_app_debug.report.outputs import write_folder
from mcp_app_debug.run import (
    Comparison,
    Explored,
    ExploredScreen,
    FoundProblem,
    Overview,
    Sent,
    ToolSummary,
    Video,
)
from tests.report.plainness import AWKWARD
from tests.report.runs import (
    EVERY_HOST,
    MANY_CHECKS,
    TWO,
    app,
    failing,
    image,
    log_entry,
    mount,
    never_connects,
    run_of,
    saying,
    skipped,
    warning,
)

pytestmark = pytest.mark.xdist_group("report-page")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def page(browser):
    """Fails the test on any error in the page, and on any request that leaves the disk."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page, trouble = context.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
    yield page
    context.close()
    assert trouble == []


@pytest.fixture
def show(page, tmp_path):
    def show(run):
        (tmp_path / "alone.html").write_text(report_html(run), encoding="utf-8")
        page.goto((tmp_path / "alone.html").as_uri())

    return show


def cell(page, check, column):
    return page.locator("#matrix tbody tr", has_text=check).locator("td a").nth(column)


def wait_until_loaded(picture):
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("naturalWidth", 320)


def test_the_first_screen_says_what_blocks_and_leads_to_it(page, show):
    show(never_connects())
    expect(page.locator("h1")).to_have_text("Release blocked: the app needs a fix")
    blocker = page.get_by_label("What blocks the release").get_by_role("link")
    expect(blocker).to_be_in_viewport()
    blocker.click()
    expect(page.locator(":target")).to_contain_text("Also fails because of this: ui-ready.")


def test_a_cell_opens_its_own_finding_and_leads_on_to_the_cause_and_the_log(page, show):
    show(never_connects())
    dialog = page.get_by_role("dialog")
    cell(page, "resource-uri", 1).click()
    expect(dialog.locator(".seen:visible")).to_have_text("fine in 41 ms")
    page.keyboard.press("Escape")

    cell(page, "ui-ready", 1).click()
    dialog.get_by_role("link", name="ui-initialize").click()
    expect(dialog.get_by_text("mend ui-initialize.")).to_be_visible()
    expect(dialog.locator("pre:visible")).to_have_text("+5ms browser ui-initialize frame")
    specification = dialog.get_by_role("link", name="Specification")
    expect(specification).to_have_attribute("href", "https://spec.example/#ui-initialize")

    dialog.get_by_role("link", name="Protocol log under grok").click()
    expect(dialog).to_be_hidden()
    expect(page.locator(".log-row").first).to_contain_text('{"under":"grok"}')
    expect(page.locator(".log-row").first).to_be_in_viewport()


def test_every_cell_of_a_large_run_opens_the_evidence_of_its_own_host_and_view(page, show):
    def broken(name):
        return [
            found
            for host in EVERY_HOST
            for found in failing(
                "csp", [host], detail=f"{name} broke under {host}.", fix=f"Mend it for {host}.", frames=[host]
            )
        ]

    names = "abcdef"
    apps = [
        app(it, broken(it) if it in "be" else [], profiles=EVERY_HOST, checks=MANY_CHECKS) for it in names
    ]
    show(run_of(*apps))
    opened = page.locator("#matrix td a").evaluate_all("""links => links.map(link => {
        link.click();
        const host = link.closest("table").rows[0].cells[link.parentElement.cellIndex].textContent;
        const all = (what) => [...document.querySelectorAll(`dialog ${what}`)].map(it => it.textContent);
        return { host, seen: all(".seen"), fix: all(".fix span"), frames: all("pre"), logs: all(".under a") };
    })""")
    assert len(opened) == len(MANY_CHECKS) * len(EVERY_HOST)
    for number, shown in enumerate(opened):
        host, check = shown["host"], MANY_CHECKS[number // len(EVERY_HOST)]
        if check == "csp":
            assert shown["seen"] == [f"b broke under {host}.", f"e broke under {host}."]
            assert (shown["fix"], shown["frames"]) == ([f"Mend it for {host}."] * 2, [host] * 2)
        else:
            assert shown["seen"] == [f"fine in {40 + EVERY_HOST.index(host)} ms"] * len(names)
        assert set(shown["logs"]) == {f"Protocol log under {host}"}
    expect(cell(page, "csp", 0)).to_have_text("FAIL2")


def explored_crash():
    path = "Open A-1, then Refund"
    crash = FoundProblem(fingerprint="1", status="FAIL", seen="It threw.", action=path)
    probe = log_entry("console.error", "Blocked", direction="browser", level="error", is_aside=True)
    explore = mount("a", "spec", scenario="explore", picture=None, video=None, log=[log_entry("uncaught")])
    screens = [ExploredScreen(path=it) for it in ("", "Open A", "Open A-1")]
    return app(
        "a",
        failing("csp", scenario="explore", problems=[crash]),
        mounts=[mount("a", "spec", log=[probe]), explore],
        explored=Explored(found=3, used=3, paths=["Open A", "Open A-1", path], screens=screens),
    )


def test_an_explored_crash_marks_its_screen_and_leads_to_its_own_mount(page, show):
    show(run_of(explored_crash()))
    page.get_by_label("Debug lines").check()
    expect(page.locator(".log-row")).to_have_count(1)
    expect(page.locator(".log-row.fail")).to_have_count(0)
    expect(page.locator(".screens li")).to_have_text(
        ["The first screen", "Open A", "Open A-1 csp after Refund"]
    )
    page.locator(".screens").get_by_role("link", name="csp").click()
    expect(page.get_by_role("dialog").locator("img")).to_have_count(0)
    page.get_by_role("dialog").get_by_role("link", name="Protocol log under spec, explore").click()
    expect(page.locator(".log-row .label")).to_have_text(["uncaught"])


def compared():
    files = {side: f"media/{side}.png" for side in ("before", "after", "difference")}
    run = run_of(app("a", failing("csp", comparisons=[Comparison(caption="First screen", **files)])))
    for file, colour in zip(files.values(), ("red", "blue", "green"), strict=True):
        run.media[file] = image(colour, size=(720, 1400))
    return run


def test_each_side_of_the_slider_shows_the_release_that_it_names(page, show):
    show(compared())
    wipe = page.locator("#finding-1 .wipe")
    wipe.locator("b").first.scroll_into_view_if_needed()
    at_the_middle = """box => {
        const { x, y, width } = box.getBoundingClientRect();
        const hit = [10, 40].map(down => document.elementFromPoint(x + width / 2, y + down));
        return hit.map(it => it.alt ?? it.textContent);
    }"""
    for value, side in (("100", "Before"), ("0", "After")):
        wipe.get_by_role("slider").fill(value)
        wipe.evaluate("wipe => wipe.scrollIntoView()")
        expect(wipe.locator("img").first).to_have_js_property("naturalWidth", 720)
        assert wipe.locator(".wiped").evaluate(at_the_middle) == [side, side]


@pytest.mark.parametrize("width", [1280, 390])
def test_a_findings_picture_is_whole_and_enlarging_makes_it_larger(page, show, width):
    page.set_viewport_size({"width": width, "height": 800})
    show(compared())
    for place in ("#verdict .cover .shot", "#finding-1 .sides .shot >> nth=0"):
        shot = page.locator(place)
        shot.scroll_into_view_if_needed()
        expect(shot.locator("img")).to_have_js_property("naturalHeight", 1400)
        assert shot.locator("img").bounding_box()["height"] <= shot.bounding_box()["height"]
    shot.click()
    enlarged = page.get_by_role("dialog").get_by_role("img")
    expect(enlarged).to_have_js_property("clientWidth", 720)


def test_a_view_that_was_not_seen_under_a_host_gets_no_tick_there(page, show):
    undrawn = app("undrawn", warning("csp"), skipped("sizing", ["grok"]), profiles=TWO, drawn=False)
    twin = app("twin", profiles=TWO, tried_with="drawn", mounts=[mount("twin", "spec")])
    lenient = app("lenient", failing("paints"), profiles=TWO, checks=["paints"], drawn=False)
    show(run_of(lenient, undrawn, twin, app("drawn", profiles=TWO)))
    views = page.locator("details.view")
    marks = [
        view.locator(".strip i").evaluate_all("all => all.map(it => it.className)") for view in views.all()
    ]
    assert marks == [["fail", "pass"], ["warn", "skip"], ["pass", "skip"], ["pass", "pass"]]
    expect(views.nth(1).locator(".host figcaption")).to_have_text(["spec csp", "grok not drawn"])


def test_a_host_without_a_video_is_not_said_to_look_the_same(page, show):
    unfilmed = mount("a", "grok", video=None, filmed_under="spec")
    show(run_of(app("a", profiles=TWO, mounts=[mount("a", "spec"), unfilmed])))
    expect(page.locator(".host").last).to_contain_text("No video: it behaved as under spec")
    expect(page.locator(".host").last.get_by_role("img")).to_have_attribute("alt", "a under grok")


def test_after_back_the_logs_controls_and_rows_name_one_host(page, show, tmp_path):
    def assert_they_agree():
        host = page.get_by_label("Mount").evaluate("it => it.selectedOptions[0].text").split(" · ")[1]
        expect(page.locator(".log-row").first).to_contain_text(f'{{"under":"{host}"}}')

    show(never_connects())
    for host in page.locator(".gallery .host").all():
        host.get_by_role("link", name="Log").click()
    page.go_back()
    assert_they_agree()
    page.get_by_label("Mount").select_option(index=1)
    (tmp_path / "elsewhere.html").write_text("Elsewhere")
    page.goto((tmp_path / "elsewhere.html").as_uri())
    page.go_back()
    assert_they_agree()


def test_copying_moves_nothing(page, show):
    show(never_connects())
    cell(page, "ui-initialize", 0).click()
    buttons = page.get_by_role("dialog").locator("[data-copy]")
    buttons.first.scroll_into_view_if_needed()
    before = [button.bounding_box() for button in buttons.all()]
    buttons.first.click()
    expect(page.get_by_role("status").filter(has_text="Copied")).to_be_visible()
    assert [button.bounding_box() for button in buttons.all()] == before


@pytest.mark.parametrize("how", ["Escape", "Close", "Back"])
def test_closing_a_picture_leaves_the_finding_under_it(page, show, how):
    show(never_connects())
    finding, picture = page.get_by_label("A finding"), page.get_by_label("A picture")
    cell(page, "ui-initialize", 1).click()
    finding.get_by_role("button", name="Enlarge: stock under grok").click()
    for dialog in (picture, finding):
        expect(finding).to_be_visible()
        if how == "Escape":
            page.keyboard.press("Escape")
        elif how == "Close":
            dialog.get_by_role("button", name="Close").click()
        else:
            page.evaluate("history.back()")
        expect(dialog).to_be_hidden()
    expect(page.locator("h1")).to_contain_text("Release blocked")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_hosts_names_stay_in_sight_down_the_matrix_and_the_legend_has_every_status(page, show, width):
    page.set_viewport_size({"width": width, "height": 500})
    show(run_of(app(profiles=EVERY_HOST, checks=MANY_CHECKS)))
    page.locator("#matrix tbody tr").last.evaluate("row => row.scrollIntoView({block: 'end'})")
    expect(page.locator("#matrix tbody tr").first).not_to_be_in_viewport()
    for host in (EVERY_HOST[0], EVERY_HOST[-1]):
        expect(page.locator("#matrix").get_by_role("columnheader", name=host)).to_be_in_viewport(ratio=0.99)
    for status in ("FAIL", "WARN", "INFO", "SKIP", "passed"):
        expect(page.locator(".legend")).to_contain_text(status)


def test_all_that_was_sent_and_not_declared_read_only_is_listed(page, show):
    sent = [Sent(channel="tool", target=f"tool-{number}", count=1) for number in range(14)]
    sent += [Sent(channel="http", target="POST https://a.example/", count=2)]
    sent += [Sent(channel="socket", target="wss://a.example", count=3)]
    show(run_of(app(), sent=sent))
    rows = page.get_by_role("region", name="Sent, and not declared read-only").get_by_role("listitem")
    assert [" ".join(row.split()) for row in rows.all_text_contents()[13:]] == [
        "Tool tool-13 1 time",
        "Request POST https://a.example/ 2 times",
        "Socket wss://a.example 3 messages",
    ]


def test_the_keyboard_alone_reaches_any_finding(page, show):
    show(never_connects())
    page.get_by_role("link", name="Matrix", exact=True).press("Enter")
    page.keyboard.press("Tab")
    expect(cell(page, "ui-initialize", 0)).to_be_focused()
    for key in ("ArrowUp", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog").locator(".seen:visible")).to_have_text("csp broke.")
    page.keyboard.press("Escape")
    expect(cell(page, "csp", 1)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#matrix :focus")).to_have_count(0)


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_a_finding_is_copied_as_markdown(page, show, has_clipboard_api):
    show(never_connects())
    clipboard = page.evaluate_handle("navigator.clipboard")
    clipboard.evaluate("clipboard => clipboard.writeText('')")
    if not has_clipboard_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    cell(page, "ui-initialize", 0).click()
    page.get_by_role("dialog").get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Copied")
    copied = clipboard.evaluate("clipboard => clipboard.readText()")
    assert copied.startswith("### FAIL `ui-initialize`")
    for part in (
        "**Fix:** mend",
        "+5ms browser",
        "mcp-app-debug --profile spec --tool stock",
        "Chromium 156",
    ):
        assert part in copied


def test_the_log_filters_by_text_sender_and_level(page, show):
    show(never_connects())
    labels = page.locator(".log-row .label")
    expect(labels).to_have_text(["ui/initialize", "tools/call", "console.error"])
    page.get_by_label("Filter the log").fill("REFRESH")
    expect(labels).to_have_text(["tools/call"])
    labels.click()
    expect(page.locator(".log-row pre")).to_contain_text('"name": "refresh"')
    page.get_by_label("Filter the log").clear()
    page.get_by_label("Errors and warnings").check()
    expect(labels).to_have_text(["console.error"])
    page.get_by_label("Errors and warnings").uncheck()
    page.get_by_label("Sender").select_option("From the view")
    expect(labels).to_have_text(["ui/initialize"])


def test_a_call_is_tied_to_its_answer_and_keeps_its_numbers(page, show):
    answer = {"direction": "host>view", "kind": "response"}
    log = (
        log_entry("tools/call", '{"name":"first"}', id="1"),
        log_entry("tools/call", '{"name":"second"}', id="2"),
        log_entry("tools/call", '{"id":9007199254740993}', id="2", **answer),
        log_entry("tools/call", "{}", id="1", **answer),
        log_entry("console.debug", "Parsed message", direction="browser", kind="console", is_aside=True),
    )
    show(run_of(app(mounts=(mount("stock", "spec", log=log),))))
    rows = page.locator(".log-row")
    expect(rows).to_have_count(4)
    page.get_by_label("Debug lines").check()
    expect(rows).to_have_count(5)
    page.get_by_label("Filter the log").fill("second")
    expect(rows.locator(".label")).to_have_text(["tools/call #2"] * 2)
    rows.first.click()
    expect(rows.first.locator("pre").last).to_contain_text('"id": 9007199254740993')


def test_a_cells_command_is_for_its_own_host_and_back_only_closes_it(page, show):
    show(never_connects())
    cell(page, "ui-initialize", 1).click()
    expect(page.locator("dialog .command code:visible")).to_contain_text("--profile grok")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("h1")).to_contain_text("Release blocked")


@pytest.mark.parametrize("size", [(1280, 800), (390, 844)])
def test_a_failure_has_its_own_title_its_fix_on_the_first_screen_and_its_picture(page, show, size):
    run = run_of(app("a", failing("csp"), failing("sizing")))
    catalog = tuple(it.model_copy(update={"failing": f"{it.id} went wrong"}) for it in run.catalog)
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    show(run.model_copy(update={"catalog": catalog}))
    first = page.get_by_label("What blocks the release").get_by_role("listitem").first
    expect(first).to_contain_text("csp went wrong")
    expect(first.get_by_text("mend csp.")).to_be_in_viewport()
    expect(first.locator("img")).to_be_visible()
    expect(page.locator("#finding-1 img")).to_be_visible()
    expect(page.locator("#finding-1")).not_to_contain_text("[checks]")


def test_a_green_report_says_what_was_not_tested(page, show):
    listed = Overview(tools=[ToolSummary(name=name, has_view=True) for name in "abc"])
    show(run_of(app("a", skipped("csp"), untested=("we invented its arguments",)), overview=listed))
    for said in (
        "1 of 1",
        "2 more views were left out",
        "Could not run: csp",
        "we invented",
        "Only one host",
    ):
        expect(page.locator("#verdict")).to_contain_text(said)


def test_a_long_log_comes_in_pages_and_counts_what_is_missing(page, show):
    record = mount("a", "spec", log=[log_entry(f"m{n}") for n in range(400)], log_dropped=7)
    show(run_of(app("a", mounts=[record])))
    expect(page.locator("#log-count")).to_contain_text("300 of 400 entries shown. 7 more were past the limit")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".log-row")).to_have_count(400)


def test_video_and_frames_play_in_the_page(page, show):
    clip = bytes(page.evaluate(Path(__file__).with_name("record_clip.js").read_text()))
    frames = Video(frames=[(30, "1.jpg"), (30, "2.jpg")])
    run = run_of(app("a", profiles=TWO, mounts=[mount("a", "spec"), mount("a", "grok", video=frames)]))
    run.media.update(
        {"media/a/spec.webm": clip, "1.jpg": image("red", "JPEG"), "2.jpg": image("blue", "JPEG")}
    )
    show(run)
    page.get_by_role("button", name="Video").first.click()
    expect(page.locator("video")).to_be_visible()
    expect(page.locator("video")).to_have_js_property("ended", True)
    page.get_by_role("button", name="Video").last.click()
    wait_until_loaded(page.locator(".flipbook img").last)


def test_equal_pictures_are_stored_once_and_shown_under_every_host(page, show):
    run = never_connects()
    run.media["media/stock/grok.png"] = run.media["media/stock/spec.png"]
    assert report_html(run).count("data:image/png") == 1
    show(run)
    page.locator(".gallery").get_by_role("button", name="Enlarge: stock under grok").click()
    wait_until_loaded(page.get_by_role("dialog").get_by_role("img"))


def test_it_follows_the_systems_theme_and_can_be_switched(page, show):
    show(never_connects())
    light, dark = "rgb(246, 247, 249)", "rgb(14, 17, 22)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_label("Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.parametrize("build", [lambda: never_connects(EVERY_HOST), lambda: saying("unbroken" * 60)])
def test_nothing_pushes_a_phone_sideways(page, show, build):
    page.set_viewport_size({"width": 360, "height": 700})
    show(build())
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_untrusted_text_is_shown_and_never_run(page, show):
    show(saying(AWKWARD))
    page.locator(".log-row summary").click()
    for place in (".log-row pre", "#finding-1 .seen", "#server td.muted"):
        expect(page.locator(place)).to_contain_text("<img src=x onerror=")
        expect(page.locator(place)).to_contain_text("\\x1b[31mred")
    assert page.title() != "run"
    expect(page.locator('img[src="x"]')).to_have_count(0)


def test_without_scripts_a_cell_still_leads_to_its_finding(browser, tmp_path):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(write_folder(never_connects(), tmp_path)["report-html"].as_uri())
        cell(page, "ui-ready", 1).click()
        expect(page.locator(":target").get_by_text("mend ui-ready.")).to_be_visible()
        expect(page.locator(":target [data-log]")).to_have_text("Protocol log under grok")


@pytest.mark.corpus
def test_fifty_apps_under_every_profile_make_a_page_that_opens(page, tmp_path):
    log = [log_entry("tools/call", f"{n} {'x' * 500}") for n in range(100)]
    apps = [
        app(
            f"t{n}",
            failing("csp", ["grok"]) if n == 30 else [],
            profiles=EVERY_HOST,
            checks=MANY_CHECKS,
            mounts=[mount(f"t{n}", profile, log=log, window=None, video=None) for profile in EVERY_HOST],
        )
        for n in range(50)
    ]
    run = run_of(*apps)
    run.media.update({name: data + os.urandom(60_000) for name, data in run.media.items()})
    report = write_folder(run, tmp_path)["report-html"]
    assert report.stat().st_size < 24 * 1024 * 1024

    page.goto(report.as_uri())
    worst, last = page.locator("details.view").first, page.locator("details.view").last
    expect(worst.locator("summary b").first).to_have_text("t30")
    assert worst.locator("img").last.evaluate("picture => picture.src.slice(0, 5)") == "data:"
    last.locator("summary").first.click()
    expect(last.locator("img").last).to_have_attribute("src", f"media/t49/{EVERY_HOST[-1]}.png")
    wait_until_loaded(last.locator("img").last)
    expect(page.locator("#log-count")).to_contain_text("more are in report.json")
