import pytest
from playwright.sync_api import expect

from tests.lab.browser import chromium
from tests.lab.served_cluster import ServedCluster

_TIMEOUT_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=_TIMEOUT_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path, 2, settings={"flower": {"url": "http://127.0.0.1:5555"}}) as made:
        yield made


@pytest.fixture
def page(browser, cluster):
    """It fails the test if a script throws, breaks the policy, or asks another server."""
    page = browser.new_page(locale="en-GB", viewport={"width": 1280, "height": 720})
    page.set_default_timeout(_TIMEOUT_MS)
    errors, messages, urls = [], [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: messages.append(message.text))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert errors == []
    assert [text for text in messages if "Content Security Policy" in text] == []
    assert [url for url in urls if not url.startswith(cluster.url) or "vmq_" in url] == []


@pytest.fixture
def visit(page, cluster):
    def visit(path, user="admin"):
        page.goto(f"{cluster.url}/#token={cluster.tokens[user]}")
        page.get_by_role("button", name="Sign out").wait_for()
        page.goto(f"{cluster.url}/#/{path}")

    return visit
