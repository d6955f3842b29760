"""Chromium, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.processes import program

PHONE, DESKTOP = 360, 1200


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@contextmanager
def visit(browser, url, width=PHONE, scheme="light", **options):
    """The page at `url`, which must ask for nothing else and log no error."""
    size = {"width": width, "height": 740}
    with browser.new_context(viewport=size, color_scheme=scheme, **options) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(url)
        yield page
        assert [asked for asked in requests if not asked.startswith("data:")] == [url]
        assert errors == []
