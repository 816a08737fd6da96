"""The dashboard in headless Chromium, over the real API and simulated hosts."""

import pytest

from tests.lab.browser import chromium, open_page, strict_page
from tests.lab.served_cluster import ServedCluster


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path, 2, settings={"flower": {"url": "http://127.0.0.1:5555"}}) as made:
        yield made


@pytest.fixture
def page(browser, cluster):
    """Its zone is not the API's, and has a change of clocks."""
    with strict_page(browser, cluster.url, timezone_id="Europe/Berlin") as page:
        yield page


@pytest.fixture
def visit(page, cluster):
    return lambda address, user="admin": open_page(page, cluster.url, cluster.tokens[user], address)
