from contextlib import ExitStack, closing

import pytest

from tests.fakes.faults import Faults
from tests.fakes.network import ApiStorage, FakeApi
from tests.integration.workers.api_server import serve
from tests.integration.workers.lab import Broker, Libvirtd
from vmq.model.tick import tick_image


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def libvirtds(folder):
    with ExitStack() as stack:
        yield [stack.enter_context(closing(Libvirtd(folder / "hosts" / name))) for name in "ab"]


@pytest.fixture(scope="module")
def broker(folder):
    with closing(Broker(folder)) as broker:
        yield broker


@pytest.fixture(scope="module")
def api_storage():
    return ApiStorage()


@pytest.fixture(scope="module")
def api(api_storage):
    return FakeApi(api_storage, Faults())


@pytest.fixture(scope="module")
def api_url(api):
    with serve(api) as url:
        yield url


@pytest.fixture(scope="module")
def tick(api_storage):
    return api_storage.add_image(tick_image())
