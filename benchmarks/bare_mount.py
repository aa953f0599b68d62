"""The floor: Playwright mounts, clicks and photographs a view, with no server, sandbox or check.

python benchmarks/bare_mount.py BROWSER VIEW.html
"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

browser, view = sys.argv[1:]
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=browser).new_page()
    page.goto((Path(__file__).resolve().parent / "web/bare_host.html").as_uri())
    page.evaluate("mount", Path(view).read_text())
    page.frame_locator("iframe").locator("button").first.click()
    page.evaluate("called")
    page.screenshot()
