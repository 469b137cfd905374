"""The system's Chromium, headless, and able to reach nothing but loopback."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import require

# No name resolves, and the rule covers literal addresses too. Unlike a route, it holds for every
# context and for the browser's own requests.
LOOPBACK_ONLY = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
)


@contextmanager
def chromium():
    """A Playwright browser. A thread can have only one of these open at a time."""
    path = require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)
        try:
            yield browser
        finally:
            browser.close()
