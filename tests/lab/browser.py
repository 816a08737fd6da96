"""The system's Chromium, headless."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.lab.waiting import wait_for

TIMEOUT_MS = 60_000

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    assert program, "Chromium is not on the PATH; install the package chromium"
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=_OFFLINE)) as browser,
    ):
        yield browser


def open_page(page, url, token, address):
    """Sign in to the dashboard, unless that token has, and wait until this page has loaded."""
    signed_in = "(token) => localStorage.getItem('vmq.token') === token"
    if not (page.url.startswith(url) and page.evaluate(signed_in, token)):
        page.goto(f"{url}/#token={token}")
        wait_for(lambda: page.evaluate(signed_in, token), "the page to sign in")
    page.goto(f"{url}/#/{address}")
    expect(page.locator("main > *").first).to_be_visible(timeout=TIMEOUT_MS)
    expect(page.get_by_text("Loading…")).to_have_count(0, timeout=TIMEOUT_MS)


@contextmanager
def strict_page(browser, url, **options):
    """It fails the test if a script throws, breaks the policy, or asks another server."""
    expect.set_options(timeout=TIMEOUT_MS)
    usual = {"locale": "en-GB", "viewport": {"width": 1280, "height": 720}}
    with closing(browser.new_page(**usual | options)) as page:
        page.set_default_timeout(TIMEOUT_MS)
        errors, messages, urls = [], [], []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda message: messages.append(message.text))
        page.on("request", lambda request: urls.append(request.url))
        page.on("websocket", lambda socket: urls.append(socket.url.replace("ws", "http", 1)))
        yield page
    assert errors == []
    assert [text for text in messages if "Content Security Policy" in text] == []
    assert [each for each in urls if not each.startswith(url) or "vmq_" in each] == []
