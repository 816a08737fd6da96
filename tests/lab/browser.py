"""The system's Chromium, headless."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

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
